package limits

import "time"

const (
	// SettleAnimation is how long an action waits for a screen that keeps moving, such as a spinner or a video.
	SettleAnimation = 500 * time.Millisecond
	// SettleWork is how long an action waits for an application that is working without drawing, or for its requests.
	SettleWork = 5 * time.Second
	// WaitFor is how long an action waits for the text of `waitFor`, unless `ms` says otherwise.
	WaitFor = 10 * time.Second
	// ActionTime is how long an action may wait, hold a key or type. It leaves time to answer within a call.
	ActionTime = 50 * time.Second
	// TypeCharacters is the longest text that one action types. Longer text belongs on the clipboard or in a file.
	TypeCharacters = 100_000
	// ClipboardBytes is the most text that can be put on the clipboard or read from it.
	ClipboardBytes = 16 << 20
	// ClipboardShownBytes is the most clipboard text in a tool result. The rest is cut, and marked as cut.
	ClipboardShownBytes = 100_000
	// BatchActions is the most actions in one batch.
	BatchActions = 100
	// SavedScreenshots is the most screenshots that a computer may have saved on the host.
	SavedScreenshots = 5000
	// Zoom is the greatest magnification of a screenshot's region.
	Zoom = 8
	// WindowsListed is the most windows that are reported, starting with the frontmost.
	WindowsListed = 100
	// WindowTitleLength is the longest title that is reported, in characters.
	WindowTitleLength = 200
)
