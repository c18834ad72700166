// Package live serves the owner's view of the desktop: its pixels as they change, its pointer,
// and the owner's own input. Each viewer has its own streams and goes at its own pace;
// they share the captures and the encoded strips.
package live

import (
	"context"

	"github.com/computer-mcp/computer-mcp/guestagent/cursor"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// View serves one desktop. Set its fields before serving.
type View struct {
	Desktop *desktop.Desktop
	Cursor  *cursor.Tracker
	// Observers see each valid event of the owner's before it is sent. No other input is sent meanwhile.
	Observers []func(ctx context.Context, event wire.InputEvent)
}

// Serve makes mux answer the live view's methods.
func (v *View) Serve(mux *link.Mux) {
	v.Desktop.Input.Moved = v.Cursor.Moved
	v.Desktop.Observers = append(v.Desktop.Observers, v.noteClick)
	wire.WatchScreen.Handle(mux, v.watchScreen)
	wire.WatchPointer.Handle(mux, v.watchPointer)
	wire.OwnerInput.Handle(mux, v.takeInput)
	wire.Thumbnail.Handle(mux, v.thumbnail)
}

func (v *View) thumbnail(_ context.Context, width int) (link.Blob, error) {
	frame, err := v.Desktop.Screen.Capture()
	if err != nil {
		return link.Blob{}, err
	}
	return link.Blob{Data: frame.Thumbnail(max(1, width))}, nil
}
