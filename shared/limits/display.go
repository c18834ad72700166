package limits

const (
	// WindowPatterns is the most entries in each list of windows that are guarded on the owner's own desktop.
	WindowPatterns = 500
	// CornerPixels is how near to a corner of the owner's screen the pointer must come to stop agents.
	CornerPixels = 2
	// KeptClipboardBytes is the most that is kept of the owner's clipboard, in all its formats, while an agent acts.
	KeptClipboardBytes = 64 << 20
)
