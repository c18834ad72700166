package reader

import (
	"context"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// namingTime is how long a click waits to learn what it is on. A frozen application must not hold it up.
const namingTime = 500 * time.Millisecond

// noteDeletion looks at what an action is about to do in a native application. Pages tell of their own.
func (r *Reader) noteDeletion(ctx context.Context, a wire.Action) {
	switch a.Action {
	case wire.ActionClick, wire.ActionMouseUp:
		if a.Button == "" || a.Button == "left" {
			r.noteClick(ctx, a)
		}
	case wire.ActionKey, wire.ActionHoldKey:
		const keyDelete, keypadDelete = 0xffff, 0xff9f
		chords, _ := input.ParseKeys(a.Key) // The action was checked.
		if keys := slices.Concat(chords...); !slices.Contains(keys, keyDelete) && !slices.Contains(keys, keypadDelete) {
			return
		}
		fileManagers := []string{"pcmanfm", "pcmanfm-qt", "thunar", "org.gnome.nautilus", "nautilus", "nemo", "caja", "dolphin"}
		if active, _ := window.Active(r.desktop.X); slices.Contains(fileManagers, strings.ToLower(active.App)) && r.field(ctx, active) == nil {
			r.desktop.Deeds.Note(deed.InApplication(wire.DeedDeletion, active.App, "the Delete key in the file manager"))
		}
	}
}

func (r *Reader) noteClick(ctx context.Context, a wire.Action) {
	var at wire.Point
	if a.X != nil {
		at = wire.Point{X: *a.X, Y: *a.Y}
	} else {
		at, _ = r.desktop.Input.Pointer() // If X is gone, so is the click.
	}
	stack := window.Stack(r.desktop.X)
	i := slices.IndexFunc(stack, func(w window.Layer) bool { return !w.Minimized && image.Point(at).In(w.Frame.Rectangle()) })
	if i < 0 || stack[i].PID == r.browser.PID() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, namingTime)
	defer cancel()
	// A menu has no class of its own.
	owner := stack[max(i, slices.IndexFunc(stack, func(w window.Layer) bool { return w.PID == stack[i].PID && !w.Popup }))]
	name := r.Native.CommandAt(ctx, stack[i], at)
	if name == "" && stack[i].Popup {
		// A menu that hangs from a menu bar is described as part of that bar's window.
		tree, _ := r.Native.Read(ctx, owner)
		for _, e := range tree.Elements {
			if e.Role == "menuitem" && image.Point(at).In(e.Box.Rectangle()) {
				name = e.Name
			}
		}
	}
	if how, deletes := deed.DeletingClick(name); deletes {
		r.desktop.Deeds.Note(deed.InApplication(wire.DeedDeletion, owner.App, how))
	}
}
