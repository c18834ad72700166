package reader

import (
	"context"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// typeSecret puts a secret into the field that has the keyboard, if that is of the secret's site or application.
func (r *Reader) typeSecret(ctx context.Context, secret *wire.Secret, replace bool) (held bool, err error) {
	active, ok := window.Active(r.desktop.X)
	if !ok {
		return false, secret.Refuse("no window has the keyboard")
	}
	if active.PID == r.browser.PID() {
		if field := r.browser.Field(ctx, active); field != nil {
			return field.TypeSecret(ctx, secret, replace)
		}
		return false, secret.Refuse("the keyboard is in the browser, but not in a page's text field")
	}
	r.desktop.Deeds.Note(deed.InApplication(wire.DeedSecret, active.App, ""))
	if err := secret.ForApp(active.App); err != nil {
		return false, err
	}
	tree, _ := r.Native.Read(ctx, window.Layer{Window: active}) // A window without a tree has no field to be sure of.
	for _, e := range tree.Elements {
		if key, ok := e.Key.(a11y.Key); ok && e.States&(element.Focused|element.ReadOnly) == element.Focused && (e.Role == "textbox" || e.Role == "spinbutton") {
			return r.Native.Insert(ctx, active.PID, key, secret.Value, replace)
		}
	}
	return false, secret.Refuse("no text field of " + active.App + " has the keyboard")
}
