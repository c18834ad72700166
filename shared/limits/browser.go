package limits

import "time"

const (
	// BrowserStart is how long Chromium may take to start.
	BrowserStart = 25 * time.Second
	// BrowserAnswer is how long a page may leave a question unanswered before it counts as hung.
	BrowserAnswer = 8 * time.Second
	// BrowserNavigation is how long an action waits for a page to arrive and be parsed.
	BrowserNavigation = 20 * time.Second
	// BrowserRequests is how long an action waits for the requests and downloads that it began.
	BrowserRequests = 2 * time.Second
	// BrowserTimers is how long an action waits for the animations, and timers of up to 500 ms, that it began.
	BrowserTimers = 600 * time.Millisecond
	// BrowserUsable is how long an action waits for its target to appear, be enabled or be uncovered.
	BrowserUsable = 500 * time.Millisecond
	// BrowserWait is how long the browser's `wait` waits for a condition when no time is given.
	BrowserWait = 10 * time.Second
	// BrowserScript is how long a script given to `evaluate` may run.
	BrowserScript = 20 * time.Second
	// BrowserValueBytes is the largest value that `evaluate` returns whole.
	BrowserValueBytes = 24_000
	// BrowserTextBytes is the longest text, script or address in one browser action.
	BrowserTextBytes = 1 << 20
	// BrowserElements is how many elements of one frame an outline covers.
	BrowserElements = 300_000
	// BrowserFrames is how many frames of one page an outline covers.
	BrowserFrames = 100
)
