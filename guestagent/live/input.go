package live

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// copyTime is how long a program gets to copy. A browser lets a page write the clipboard for 5 s after a key.
	copyTime = 3 * time.Second
	// mostNotches bounds one turn of the wheel.
	mostNotches = 50
)

var buttons = [...]input.Button{input.Left, input.Middle, input.Right, input.Back, input.Forward}

// takeInput is the one path of the owner's input.
func (v *View) takeInput(ctx context.Context, _ link.None, s *link.Stream) error {
	for {
		var event wire.InputEvent
		if err := s.Recv(&event); err != nil {
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return errors.Join(err, v.Desktop.Release())
		}
		send, err := v.prepare(ctx, event, s)
		if err == nil {
			err = v.Desktop.InTurn(ctx, func() error {
				for _, observe := range v.Observers {
					observe(ctx, event)
				}
				if ctx.Err() != nil {
					return ctx.Err()
				}
				return send()
			})
		}
		if err != nil {
			_ = s.Send(wire.InputReply{Problem: err.Error()}) // If this fails, so does the next Recv.
		}
	}
}

// prepare checks an event, and returns what sends it.
func (v *View) prepare(ctx context.Context, e wire.InputEvent, s *link.Stream) (send func() error, err error) {
	device := v.Desktop.Input
	held, err := input.ParseModifiers(e.Modifiers)
	if err != nil {
		return nil, err
	}
	switch e.Kind {
	case wire.InputMove, wire.InputButtonDown, wire.InputButtonUp, wire.InputWheel:
		if size := v.Desktop.Screen.View.Screen; e.X < 0 || e.Y < 0 || e.X >= size.Width || e.Y >= size.Height || e.Button < 0 || e.Button >= len(buttons) {
			return nil, fault.New(fault.InvalidArgument, "there is no button %d at (%d, %d)", e.Button, e.X, e.Y)
		}
		return func() error { return v.point(e, held) }, nil
	case wire.InputKeyDown, wire.InputKeyUp:
		sym, ok := input.Key(e.Key)
		switch {
		case !ok:
			return nil, fault.New(fault.InvalidArgument, "the computer has no key named %.40q", e.Key)
		case e.Kind == wire.InputKeyUp:
			return func() error { return device.Lift(sym, held) }, nil
		}
		return func() error { return device.Press(ctx, sym, held) }, nil
	case wire.InputModifiers:
		return func() error { return device.SetModifiers(held) }, nil
	case wire.InputText:
		return func() error {
			if err := device.Release(); err != nil {
				return err
			}
			_, err := device.Type(ctx, []rune(e.Text))
			return err
		}, input.CheckText(e.Text)
	case wire.InputRelease:
		return device.Release, nil
	case wire.InputSetClipboard:
		return func() error { return v.Desktop.Clipboard.Write(e.Text) }, nil
	case wire.InputGetClipboard:
		return func() error { go v.sendClipboard(ctx, s); return nil }, nil
	case wire.InputAwaitCopy:
		return func() error { v.awaitCopy(ctx, s); return nil }, nil
	}
	return nil, fault.New(fault.InvalidArgument, "%.40q is not a kind of input", e.Kind)
}

func (v *View) point(e wire.InputEvent, held input.Chord) error {
	device := v.Desktop.Input
	device.Move(e.Point)
	if e.Kind == wire.InputMove {
		return nil
	}
	if err := device.SetModifiers(held); err != nil {
		return err
	}
	if e.Kind != wire.InputWheel {
		device.SetButton(buttons[e.Button], e.Kind == wire.InputButtonDown)
		return nil
	}
	device.Click(input.WheelDown, min(e.Down, mostNotches))
	device.Click(input.WheelUp, min(-e.Down, mostNotches))
	device.Click(input.WheelRight, min(e.Right, mostNotches))
	device.Click(input.WheelLeft, min(-e.Right, mostNotches))
	return nil
}

// awaitCopy sends the clipboard if it changes soon. Ctrl+C in a terminal copies nothing, and must not replace the owner's.
func (v *View) awaitCopy(ctx context.Context, s *link.Stream) {
	x := v.Desktop.X
	copied := make(chan struct{}, 1)
	stop := x.Listen(func(event xgb.Event) {
		if _, ok := event.(xfixes.SelectionNotifyEvent); ok && len(copied) == 0 {
			copied <- struct{}{}
		}
	})
	xfixes.SelectSelectionInput(x.Conn, x.Root, x.Atom("CLIPBOARD"), xfixes.SelectionEventMaskSetSelectionOwner)
	go func() {
		defer stop()
		select {
		case <-copied:
			v.sendClipboard(ctx, s)
		case <-time.After(copyTime):
		case <-ctx.Done():
		}
	}()
}

func (v *View) sendClipboard(ctx context.Context, s *link.Stream) {
	text, ok, err := v.Desktop.Clipboard.Read(ctx)
	reply := wire.InputReply{Clipboard: &text}
	switch {
	case err != nil:
		reply = wire.InputReply{Problem: err.Error()}
	case !ok:
		reply = wire.InputReply{Problem: "the computer's clipboard holds no text"}
	case len(text) > limits.ViewerTextBytes:
		reply = wire.InputReply{Problem: "the copied text is too long for your clipboard; save it as a file and download that"}
	}
	_ = s.Send(reply) // The owner may have left.
}
