package limits

import "time"

const (
	// TaskTextLength is the longest goal, expected result, summary, question or answer, in characters.
	TaskTextLength = 20_000
	// TaskConsent is how long a task stands in for the owner's consent, from its first start.
	TaskConsent = 4 * time.Hour
	// Question is how long a question waits for the owner.
	Question = time.Hour
	// OpenQuestions is how many questions one connection may have waiting.
	OpenQuestions = 5
	// ConsentWindow is how long `allow` lets agents act if it is given no time.
	ConsentWindow = 10 * time.Minute
	// LongestConsentWindow is the most that `allow --for` takes. Beyond it, trust a connection until revoked.
	LongestConsentWindow = 7 * 24 * time.Hour
)
