// Package input drives the pointer and the keyboard through XTEST. It types any character under any layout,
// and knows what it holds down, so that nothing stays stuck. Its coordinates are screen pixels.
package input

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Button is X's number for a pointer button. A notch of the wheel is a click of one.
type Button byte

// The buttons.
const (
	Left Button = iota + 1
	Middle
	Right
	WheelUp
	WheelDown
	WheelLeft
	WheelRight
	Back
	Forward
)

// Device is the display's pointer and keyboard. Callers take turns, except that Release and Pointer may be called at any time.
type Device struct {
	// Moved, if set before first use, is called after each move of the pointer.
	Moved func()
	// MayType, if set before first use, is asked before each key that is typed or held, other than modifiers.
	MayType func() error

	x     *x11.Conn
	locks locks
	pings atomic.Uint32

	mu   sync.Mutex
	held map[control]bool
	// placed is where Move put the pointer, until it is found elsewhere.
	placed *wire.Point
}

// control is a key or a button: the event that presses it, and its number.
type control struct{ press, code byte }

// Open prepares the device and releases whatever an earlier process left held.
func Open(x *x11.Conn) (*Device, error) {
	locks, err := openLocks(x)
	if err != nil {
		return nil, err
	}
	d := &Device{x: x, locks: locks, held: map[control]bool{}}
	keys, err := xproto.QueryKeymap(x.Conn).Reply()
	if err != nil {
		return nil, x11.Failed(err)
	}
	for code := range 256 {
		d.held[control{xproto.KeyPress, byte(code)}] = keys.Keys[code/8]&(1<<(code%8)) != 0
	}
	for _, button := range []Button{Left, Middle, Right} {
		d.held[control{xproto.ButtonPress, byte(button)}] = true // The server drops the release of one that is up.
	}
	return d, d.Release()
}

func (d *Device) set(c control, down bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.send(c, down)
}

func (d *Device) send(c control, down bool) {
	event := c.press
	if !down {
		event++ // Each release event follows its press event in number.
	}
	d.held[c] = down
	xtest.FakeInput(d.x.Conn, event, c.code, 0, d.x.Root, 0, 0, 0)
}

// Release lets go of every key and button that is held.
func (d *Device) Release() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c, down := range d.held {
		if down {
			d.send(c, false)
		}
	}
	clear(d.held)
	return d.x.Flush()
}

// Pointer returns where the pointer is.
func (d *Device) Pointer() (wire.Point, error) {
	reply, err := xproto.QueryPointer(d.x.Conn, d.x.Root).Reply()
	if err != nil {
		return wire.Point{}, x11.Failed(err)
	}
	return wire.Point{X: int(reply.RootX), Y: int(reply.RootY)}, nil
}

// Move puts the pointer at a point.
func (d *Device) Move(to wire.Point) {
	d.mu.Lock()
	d.placed = &to
	xtest.FakeInput(d.x.Conn, xproto.MotionNotify, 0, 0, d.x.Root, int16(to.X), int16(to.Y), 0)
	d.mu.Unlock()
	if d.Moved != nil {
		d.Moved()
	}
}

// SetButton presses or releases a button.
func (d *Device) SetButton(button Button, down bool) {
	d.set(control{xproto.ButtonPress, byte(button)}, down)
}

// Click presses and releases a button some number of times.
func (d *Device) Click(button Button, times int) {
	for i := range times {
		// Chromium takes two presses with one timestamp for the same press, and would see no double click.
		if i > 0 && button <= Right && d.x.Flush() == nil {
			time.Sleep(2 * time.Millisecond)
		}
		d.SetButton(button, true)
		d.SetButton(button, false)
	}
}

// Drag holds a button while the pointer travels from where it is to a point. Toolkits start a drag only
// after some motion, and drop only on a target that has answered, so it moves in steps that they can follow.
func (d *Device) Drag(ctx context.Context, button Button, to wire.Point) error {
	const steps, stepTime = 8, 16 * time.Millisecond
	from, err := d.Pointer()
	if err != nil {
		return err
	}
	d.SetButton(button, true)
	defer d.SetButton(button, false)
	for i := range steps + 3 {
		// It lingers at both ends.
		step := min(i, steps)
		d.Move(wire.Point{X: from.X + (to.X-from.X)*step/steps, Y: from.Y + (to.Y-from.Y)*step/steps})
		if err := Pause(ctx, stepTime); err != nil {
			return err
		}
		if err := d.catchUp(ctx, 3*stepTime); err != nil {
			return err
		}
	}
	return nil
}

// Pause waits for a time, or until ctx ends.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
