package wire

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Video sends the screen as VideoFrame messages, at the size of a screenshot: up to 30 a second while it
// changes, and one a second while it does not. When the caller finishes sending, one last frame follows.
const Video link.Channel[VideoRequest] = "video.stream"

// VideoRequest chooses how to encode.
type VideoRequest struct {
	// Kbps is the bitrate to aim for while the screen moves.
	Kbps int `json:"kbps"`
	// Recording draws the cursor in, and adds the key frames that seeking needs.
	Recording bool `json:"recording,omitempty"`
}

// VideoFrame is one frame of VP8.
type VideoFrame struct {
	link.Blob
	// At is when it was captured, counted from the first.
	At time.Duration `json:"at"`
	// Moving is whether a good part of the screen changed, rather than a caret or a clock.
	Moving bool `json:"moving,omitempty"`
}
