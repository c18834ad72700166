// Package desktop performs a model's actions on the display and answers with what they caused.
// It joins capture, input, windows, the clipboard and settling, and takes from the readers
// what needs knowledge of an application: refs, text on screen, and the focused field.
package desktop

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/computer-mcp/computer-mcp/guestagent/clipboard"
	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/guestagent/settle"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Desktop is one display. Set its function fields before serving.
type Desktop struct {
	X         *x11.Conn
	Screen    *screen.Screen
	Settler   *settle.Settler
	Input     *input.Device
	Clipboard *clipboard.Clipboard
	Deeds     deed.Journal

	// Locate returns a point, in screen pixels, at which the pointer hits the element. It brings the
	// element into view first, and fails if it is stale, covered or disabled.
	Locate func(ctx context.Context, ref string) (wire.Point, error)
	// Shows reports whether the text is on the screen now. It is asked again after each change.
	Shows func(ctx context.Context, text string) (bool, error)
	// Fields are asked in turn for the editable field that has the keyboard in the active window. Nil means not theirs.
	Fields []func(ctx context.Context, active wire.Window) *Field
	// TypeSecret puts a secret into the field that has the keyboard, if it may go there, and reports whether the field holds it.
	TypeSecret func(ctx context.Context, secret *wire.Secret, replace bool) (bool, error)
	// Observers see each valid action before any of its input is sent, with its coordinates in screen pixels.
	Observers []func(ctx context.Context, action wire.Action)
	// Stepwise says whether observers need to see the click, each line and each Tab of a type action on its own.
	Stepwise func() bool

	// Guard is set on the owner's own desktop.
	Guard Guard

	// turn is held by the action that is sending input.
	turn chan struct{}
	// seen is the frame that was last returned as an image.
	seen     atomic.Pointer[screen.Frame]
	monitors func() []wire.Box
}

// Field is an editable field that has the keyboard. Either function may be nil.
type Field struct {
	// Insert puts text at the caret at once, as an input method does. It never gets a line break or a tab.
	// It returns false if it did nothing, and the text is then typed key by key.
	Insert func(ctx context.Context, text string) (bool, error)
	// Value reads the whole field back. It returns false if it cannot, as for a masked password.
	Value func(ctx context.Context) (string, bool)
}

// Open takes charge of the display behind x.
func Open(x *x11.Conn) (*Desktop, error) {
	s, err := screen.Open(x)
	if err != nil {
		return nil, err
	}
	d := &Desktop{X: x, Screen: s, Settler: settle.New(x, s), turn: make(chan struct{}, 1), monitors: sync.OnceValue(screen.Monitors)}
	if d.Input, err = input.Open(x); err != nil {
		return nil, err
	}
	if d.Clipboard, err = clipboard.Open(x); err != nil {
		return nil, err
	}
	return d, nil
}

// Serve makes mux answer the desktop's methods.
func (d *Desktop) Serve(mux *link.Mux) {
	wire.Screenshot.Handle(mux, d.screenshot)
	wire.Describe.Handle(mux, d.describe)
	wire.Act.Handle(mux, func(ctx context.Context, step wire.Step) (wire.Outcome, error) {
		return deed.Watch(&d.Deeds, step.Action.Looks(), func() (wire.Outcome, error) { return d.Act(ctx, step) })
	})
	d.Deeds.Serve(mux)
	wire.CheckActions.Handle(mux, d.checkAll)
	wire.ReleaseInput.Handle(mux, func(context.Context, link.None) (link.None, error) { return link.None{}, d.endTurn() })
}

// Release lets go of every key and button that is held.
func (d *Desktop) Release() error { return d.Input.Release() }

func (d *Desktop) screenshot(_ context.Context, request wire.ScreenshotRequest) (wire.Image, error) {
	frame, err := d.Screen.Capture()
	if err != nil {
		return wire.Image{}, err
	}
	if request.Region != nil {
		return d.Screen.Zoom(frame, *request.Region)
	}
	d.seen.Store(frame)
	return d.Screen.Shot(frame)
}

func (d *Desktop) describe(context.Context, link.None) (wire.Desktop, error) {
	pointer, err := d.Input.Pointer()
	if err != nil {
		return wire.Desktop{}, err
	}
	view := d.Screen.View
	state := wire.Desktop{View: view, Windows: window.List(d.X), Pointer: view.ToShot(pointer)}
	for i, w := range state.Windows {
		state.Windows[i].Box = view.BoxToShot(w.Box)
	}
	if monitors := d.monitors(); len(monitors) > 1 {
		for _, monitor := range monitors {
			state.Monitors = append(state.Monitors, view.BoxToShot(monitor))
		}
	}
	return state, nil
}
