// Package video turns the screen into VP8, for the live view and for recordings. Each stream has its own
// encoder, and captures only when its last frame has been sent, so a slow receiver gets fewer frames.
package video

import (
	"context"
	"image"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/cursor"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	framesPerSecond = 30
	// stillTime is the longest gap between frames. A browser takes a longer one for loss, and a recording that is
	// cut off is short by no more than this.
	stillTime = time.Second
	// sharpeningFrames follow motion, which the encoder blurs to keep its bitrate.
	sharpeningFrames = 8
	// movingRows is how much of the screen must change for it to count as motion.
	movingRows = 6 * screen.StripRows
)

// Serve makes mux answer wire.Video.
func Serve(mux *link.Mux, display *screen.Screen, pointer *cursor.Tracker) {
	wire.Video.Handle(mux, func(ctx context.Context, request wire.VideoRequest, s *link.Stream) error {
		e, err := startEncoder(ctx, display.View.Shot, request)
		if err != nil {
			return err
		}
		defer e.close()
		c := camera{display: display, picture: newPicture(display.View.Shot)}
		if request.Recording {
			c.pointer = pointer
		}
		return c.film(ctx, e, s)
	})
}

// camera keeps a picture up to date with the screen.
type camera struct {
	display *screen.Screen
	// pointer is nil if the cursor is left out.
	pointer *cursor.Tracker
	picture *picture

	frame  *screen.Frame
	cursor cursor.State
}

func (c *camera) film(ctx context.Context, e *encoder, s *link.Stream) error {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		_ = s.Recv(&link.None{}) // The caller sends nothing but its end.
	}()
	var first, sent time.Time
	for sharpening, last := 0, false; ; {
		now := time.Now()
		rows, err := c.look()
		if err != nil {
			return err
		}
		if rows > 0 || sharpening > 0 || last || now.Sub(sent) >= stillTime {
			frame := wire.VideoFrame{Moving: rows >= movingRows}
			if frame.Data, err = e.encode(c.picture.planes); err != nil {
				return err
			}
			if first.IsZero() {
				first = now
			}
			sent, frame.At, sharpening = now, now.Sub(first), max(0, sharpening-1)
			if err := s.Send(frame); err != nil || last {
				return err
			}
			if frame.Moving {
				sharpening = sharpeningFrames
			}
		}
		if err := input.Pause(ctx, time.Second/framesPerSecond-time.Since(now)); err != nil {
			return err
		}
		wait := stillTime - time.Since(sent)
		if sharpening > 0 {
			wait = 0
		}
		select {
		case <-c.frame.Stale():
		case <-c.cursor.Changed:
		case <-time.After(wait):
		case <-finished:
		}
		select {
		case <-finished:
			last = true
		default:
		}
	}
}

// look brings the picture up to date, and returns about how many rows changed.
func (c *camera) look() (rows int, err error) {
	if c.frame, err = c.display.Capture(); err != nil {
		return 0, err
	}
	var (
		shape *image.RGBA
		at    wire.Point
		moved bool
	)
	if c.pointer != nil {
		before := c.cursor
		if c.cursor, err = c.pointer.Read(); err != nil {
			return 0, err
		}
		shape, at = c.cursor.Shape, c.display.View.ToShot(c.cursor.At)
		moved = before.At != c.cursor.At || before.Serial != c.cursor.Serial
	}
	rows = c.picture.update(c.display.Shrunk(c.frame), shape, image.Pt(at.X, at.Y))
	if moved {
		rows++
	}
	return rows, nil
}
