package limits

import "time"

const (
	// Viewers is how many browsers may watch one computer's screen at once.
	Viewers = 16
	// VideoViewers is how many of them may watch as video, which takes one encoder each.
	VideoViewers = 4
	// ViewerSilence is how long a viewer may fail to answer before it is dropped, and its control with it.
	ViewerSilence = 30 * time.Second
	// ViewerTextBytes is the most text that crosses between the console's clipboard and a computer's at once.
	ViewerTextBytes = 512 << 10
	// PatchBytes is the largest piece of a live picture. A larger change comes in several.
	PatchBytes = 1 << 20
	// CursorEdge is the longest edge of a cursor that the live view shows, in pixels.
	CursorEdge = 128
	// VideoFrameBytes is the largest frame of video.
	VideoFrameBytes = 8 << 20
	// RecordingTime is how long a screen recording runs before it ends by itself.
	RecordingTime = 2 * time.Hour
	// RecordingBytes is the size at which a screen recording ends by itself.
	RecordingBytes = 1 << 30
	// RecordingsBytes is the size of one computer's recordings from which no new one starts until some are deleted.
	RecordingsBytes = 10 << 30
)
