package scene

import (
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The values of TaughtStep.Expect.
const (
	Dialog  = "dialog"
	Opened  = "window"
	Closed  = "closed"
	Login   = "login"
	NewPage = "page"
	Change  = "change"
)

// Effect names the largest thing that happened between two readings, or nothing.
func Effect(before, after *Scene) string {
	for _, effect := range []string{Dialog, Closed, Opened, NewPage, Login, Change} {
		if Caused(effect, before, after) {
			return effect
		}
	}
	return ""
}

// Caused reports whether an effect came about between two readings.
func Caused(effect string, before, after *Scene) bool {
	switch effect {
	case Dialog:
		return after.Dialog() != nil
	case Opened:
		return NewWindow(before, after) != nil
	case Closed:
		return before.Window.ID != 0 && !has(after.Windows, before.Window.ID)
	case NewPage:
		return moved(before, after) && !after.AsksPassword()
	case Login:
		return moved(before, after) || AskedToSignIn(before, after)
	case Change:
		if after.Err != nil || AskedToSignIn(before, after) || rejected(before, after) {
			return false
		}
		return before.Window.ID != after.Window.ID || before.Title != after.Title ||
			before.Page != nil && after.Page != nil && (!before.Page.SameDocument(after.Page) || before.Page.URL != after.Page.URL) ||
			!slices.EqualFunc(before.Elements, after.Elements, sameContent)
	}
	return true
}

// AskedToSignIn reports whether a page came to ask for a password between two readings.
func AskedToSignIn(before, after *Scene) bool {
	return after.Page != nil && after.AsksPassword() && !before.AsksPassword()
}

// rejected reports whether a field was marked as invalid. The message beside it is then no sign of success.
func rejected(before, after *Scene) bool {
	return slices.ContainsFunc(after.Elements, func(e element.Element) bool {
		if e.States&element.Invalid == 0 {
			return false
		}
		i := before.IndexOf(e.Handle)
		return i >= 0 && before.Elements[i].States&element.Invalid == 0
	})
}

func moved(before, after *Scene) bool {
	if before.Page == nil || after.Page == nil || after.Err != nil {
		return false
	}
	return before.Page.Tab != after.Page.Tab || Address(before.Page.URL) != Address(after.Page.URL) ||
		before.Title != after.Title && !before.Page.SameDocument(after.Page)
}

func sameContent(a, b element.Element) bool {
	const incidental = element.Focused | element.Invalid | element.Clickable
	return a.Role == b.Role && a.Name == b.Name && a.Value == b.Value && a.States&^incidental == b.States&^incidental
}

// Narrowed reports whether anything but the content of fields differs, as when a list was filtered.
func Narrowed(before, after *Scene) bool {
	return !slices.EqualFunc(before.Elements, after.Elements, func(a, b element.Element) bool { return a.Role == b.Role && a.Name == b.Name })
}

// NewWindow returns a window that opened between two readings, or nil.
func NewWindow(before, after *Scene) *wire.Window {
	if i := slices.IndexFunc(after.Windows, func(w wire.Window) bool { return !has(before.Windows, w.ID) }); i >= 0 {
		return &after.Windows[i]
	}
	return nil
}

func has(windows []wire.Window, id uint32) bool {
	return slices.ContainsFunc(windows, func(w wire.Window) bool { return w.ID == id })
}
