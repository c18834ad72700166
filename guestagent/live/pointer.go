package live

import (
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/cursor"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	pointerPause = time.Second / 30
	// pointerPoll catches a program that moves the pointer by itself.
	pointerPoll = 2 * time.Second
)

func (v *View) noteClick(_ context.Context, action wire.Action) {
	switch aimed := action.X != nil && action.Y != nil; action.Action {
	case wire.ActionClick, wire.ActionMouseDown, wire.ActionDrag, wire.ActionType:
		if aimed {
			v.Cursor.Clicked(wire.Point{X: *action.X, Y: *action.Y})
		} else if action.Action != wire.ActionType {
			if at, err := v.Desktop.Input.Pointer(); err == nil {
				v.Cursor.Clicked(at)
			}
		}
	}
}

func (v *View) watchPointer(ctx context.Context, _ link.None, s *link.Stream) error {
	var told *cursor.State
	for {
		now, err := v.Cursor.Read()
		if err != nil {
			return err
		}
		news := wire.PointerNews{At: now.At}
		if bounds := now.Shape.Rect; !bounds.Empty() && (told == nil || told.Serial != now.Serial) {
			news.Data, news.Cursor = now.Shape.Pix, &wire.Box{X: -bounds.Min.X, Y: -bounds.Min.Y, Width: bounds.Dx(), Height: bounds.Dy()}
		}
		if told != nil && told.Click != now.Click {
			news.Click = now.Click
		}
		if told == nil || told.At != now.At || news.Cursor != nil || news.Click != nil {
			if err := s.Send(news); err != nil {
				return err
			}
		}
		told = &now
		if err := input.Pause(ctx, pointerPause); err != nil {
			return err
		}
		select {
		case <-now.Changed:
		case <-time.After(pointerPoll):
		case <-ctx.Done():
		}
	}
}
