package a11y

import (
	"context"

	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// CommandAt returns the name of the button or menu item at a screen point of a window, or "" if there is none.
// It follows one path down the tree, which costs far less than Read.
func (c *Client) CommandAt(ctx context.Context, w window.Layer, at wire.Point) (name string) {
	_ = c.with(ctx, w.PID, func(root object) error { // A window without a tree names nothing.
		top, _, ok := findTop(root, w)
		if !ok {
			return ErrNoTree
		}
		if root.origin == fromWindow {
			at = wire.Point{X: at.X - w.Box.X, Y: at.Y - w.Box.Y}
		}
		o := root.at(top.address)
		for range deepest {
			inner := o.at(call[address](o, "Component.GetAccessibleAtPoint", int32(at.X), int32(at.Y), o.origin))
			if !inner.exists() || inner.address == o.address {
				break
			}
			o = inner
			if aria := o.role().info().aria; aria == "button" || aria == "menuitem" || aria == "link" {
				if name = o.name(); name == "" {
					name = o.hint()
				}
				break
			}
		}
		return nil
	})
	return name
}
