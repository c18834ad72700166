package window

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Layer is a window as it covers the screen.
type Layer struct {
	wire.Window
	// Frame is the window with its title bar and borders.
	Frame wire.Box
	// Popup marks a menu, a tooltip or a drop-down list, which the window manager does not manage.
	Popup bool
}

// Stack returns the open pop-ups and then the windows of List, frontmost first.
func Stack(x *x11.Conn) []Layer {
	layers := popups(x)
	windows := List(x)
	extents := make([]x11.Property, len(windows))
	for i, w := range windows {
		extents[i] = x.Property(xproto.Window(w.ID), "_NET_FRAME_EXTENTS")
	}
	for i, w := range windows {
		frame := w.Box
		if e := extents[i].Words(); len(e) == 4 {
			left, right, top, bottom := int(e[0]), int(e[1]), int(e[2]), int(e[3])
			frame = wire.Box{X: frame.X - left, Y: frame.Y - top, Width: frame.Width + left + right, Height: frame.Height + top + bottom}
		}
		layers = append(layers, Layer{Window: w, Frame: frame})
	}
	return layers
}

func popups(x *x11.Conn) []Layer {
	tree, _ := xproto.QueryTree(x.Conn, x.Root).Reply()
	if tree == nil {
		return nil
	}
	slices.Reverse(tree.Children)
	attributes := make([]xproto.GetWindowAttributesCookie, len(tree.Children))
	for i, id := range tree.Children {
		attributes[i] = xproto.GetWindowAttributes(x.Conn, id)
	}
	var layers []Layer
	for i, id := range tree.Children {
		a, _ := attributes[i].Reply()
		if a == nil || !a.OverrideRedirect || a.MapState != xproto.MapStateViewable || a.Class != xproto.WindowClassInputOutput {
			continue
		}
		// Toolkits keep tiny helper windows mapped off the screen.
		if w, ok := ask(x, id).answer(x); ok && w.Box.X+w.Box.Width > 1 && w.Box.Y+w.Box.Height > 1 {
			layers = append(layers, Layer{Window: w, Frame: w.Box, Popup: true})
		}
	}
	return layers
}
