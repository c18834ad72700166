package window

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// focusTime is how long the window manager gets to bring a window to the front.
const focusTime = 3 * time.Second

// Find returns the one window that name means: its id, its whole title, a part of its title, or its application,
// in that order and in any letter case. If there is none, or several, the error lists the candidates.
func Find(windows []wire.Window, name string) (wire.Window, error) {
	wanted := strings.ToLower(strings.TrimSpace(name))
	for _, matches := range []func(wire.Window) bool{
		func(w wire.Window) bool { return strconv.Itoa(int(w.ID)) == wanted },
		func(w wire.Window) bool { return strings.ToLower(w.Title) == wanted },
		func(w wire.Window) bool { return strings.Contains(strings.ToLower(w.Title), wanted) },
		func(w wire.Window) bool { return strings.Contains(strings.ToLower(w.App), wanted) },
	} {
		found := slices.DeleteFunc(slices.Clone(windows), func(w wire.Window) bool { return !matches(w) })
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 {
			return wire.Window{}, fault.New(fault.Ambiguous, "%.100q matches %d windows: %s", name, len(found), describe(found)).
				Try("Give more of the title, or the id.")
		}
	}
	if len(windows) == 0 {
		return wire.Window{}, fault.New(fault.NotFound, "no window matches %.100q: none is open", name).Try("Start the program with open_application.")
	}
	return wire.Window{}, fault.New(fault.NotFound, "no window matches %.100q; open are: %s", name, describe(windows)).
		Try("Give part of one of these titles, or its id.")
}

func describe(windows []wire.Window) string {
	const most = 12
	var names []string
	for _, w := range windows[:min(len(windows), most)] {
		names = append(names, fmt.Sprintf("%.80q (id %d)", w.Title, w.ID))
	}
	if len(windows) > most {
		names = append(names, fmt.Sprintf("and %d more", len(windows)-most))
	}
	return strings.Join(names, ", ")
}

// Focus restores a window, raises it and gives it the keyboard. It returns the window that then has the keyboard,
// which is the window's own dialog if that is modal.
func Focus(ctx context.Context, x *x11.Conn, target wire.Window) (wire.Window, error) {
	changed := make(chan struct{}, 1)
	defer x.Listen(func(event xgb.Event) {
		if _, ok := event.(xproto.PropertyNotifyEvent); ok && len(changed) == 0 {
			changed <- struct{}{}
		}
	})()
	const fromPager = 2 // Window managers do not second-guess a request that says it comes from the user.
	id := xproto.Window(target.ID)
	x.Tell(x.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, id, "_NET_ACTIVE_WINDOW", [5]uint32{fromPager})
	deadline := time.After(focusTime)
	for {
		active, ok := Active(x)
		if ok && (active.ID == target.ID || modalFor(x, active, target)) {
			return active, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return wire.Window{}, ctx.Err()
		case <-deadline:
			return wire.Window{}, fault.New(fault.NotVerified, "the window %q did not take the keyboard", target.Title).
				Try("Take a screenshot: it may have closed, or a menu may be open.")
		}
	}
}

func modalFor(x *x11.Conn, dialog, parent wire.Window) bool {
	return dialog.PID == parent.PID &&
		slices.Contains(x.Property(xproto.Window(dialog.ID), "_NET_WM_STATE").Words(), uint32(x.Atom("_NET_WM_STATE_MODAL")))
}
