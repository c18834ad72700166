// Package cursor follows the pointer, which a capture of the screen leaves out: where it is,
// what it looks like, and where an agent last clicked. It does no work while nobody watches.
package cursor

import (
	"image"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Tracker is safe for concurrent use.
type Tracker struct {
	x *x11.Conn

	mu      sync.Mutex
	changed chan struct{}
	click   *wire.Point
}

// State is the pointer at one moment, in screen pixels.
type State struct {
	At wire.Point
	// Shape has the pixel that points at (0, 0). Serial changes with it.
	Shape  *image.RGBA
	Serial uint32
	// Click is a new value for each click by an agent, and nil before the first.
	Click *wire.Point
	// Changed is closed once any of this may be out of date.
	Changed <-chan struct{}
}

// Track starts to follow the display's pointer. X announces a new shape but no motion, so whoever moves it calls Moved.
func Track(x *x11.Conn) *Tracker {
	t := &Tracker{x: x}
	x.Listen(func(event xgb.Event) {
		if _, ok := event.(xfixes.CursorNotifyEvent); ok {
			t.Moved()
		}
	})
	xfixes.SelectCursorInput(x.Conn, x.Root, xfixes.CursorNotifyMaskDisplayCursor)
	return t
}

// Moved wakes the watchers.
func (t *Tracker) Moved() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}

// Clicked notes an agent's click.
func (t *Tracker) Clicked(at wire.Point) {
	t.mu.Lock()
	t.click = &at
	t.mu.Unlock()
	t.Moved()
}

// Read returns the pointer as it is now.
func (t *Tracker) Read() (State, error) {
	t.mu.Lock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	state := State{Click: t.click, Changed: t.changed, Shape: new(image.RGBA)}
	t.mu.Unlock()
	reply, err := xfixes.GetCursorImage(t.x.Conn).Reply()
	if reply == nil {
		// The server refuses while the cursor's program has just gone. The next shape is announced.
		if t.x.Flush() != nil {
			return state, x11.Failed(err)
		}
		return state, nil
	}
	state.At, state.Serial = wire.Point{X: int(reply.X), Y: int(reply.Y)}, reply.CursorSerial
	if max(reply.Width, reply.Height) > limits.CursorEdge {
		return state, nil
	}
	hot := image.Pt(int(min(reply.Xhot, reply.Width-1)), int(min(reply.Yhot, reply.Height-1)))
	state.Shape = image.NewRGBA(image.Rect(0, 0, int(reply.Width), int(reply.Height)).Sub(hot))
	for i, argb := range reply.CursorImage {
		copy(state.Shape.Pix[4*i:], []byte{byte(argb >> 16), byte(argb >> 8), byte(argb), byte(argb >> 24)})
	}
	return state, nil
}
