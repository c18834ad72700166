// Package guard keeps an agent's input away from the windows of the owner's own desktop that would give it a shell,
// the owner's code or its own consent, and stops it when the owner pushes the pointer into a corner.
package guard

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/keeper"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Guard is a desktop.Guard.
type Guard struct {
	desktop  *desktop.Desktop
	settings wire.DisplaySettings
	keeper   *keeper.Client
	windows  windows

	// acting is held from Begin until its end.
	acting sync.Mutex
	// heard is set while the host would hear of a push into a corner, and knows of the last.
	heard atomic.Bool
	// pushed is set from such a push until the next action.
	pushed atomic.Bool
}

// Install puts a guard on all that the desktop does.
func Install(d *desktop.Desktop, settings wire.DisplaySettings, k *keeper.Client) *Guard {
	g := &Guard{desktop: d, settings: settings, keeper: k, windows: windows{x: d.X}}
	d.Guard, d.Input.MayType = g, g.mayTypeOn
	return g
}

// Begin refuses all input while a blocked window has the keyboard, and otherwise has the owner's clipboard kept.
func (g *Guard) Begin(action string) (end func(), err error) {
	g.acting.Lock()
	g.pushed.Store(false)
	end = func() {
		g.keeper.EndAction()
		g.acting.Unlock()
	}
	saved, err := g.keeper.BeginAction()
	if err == nil {
		err = g.mayAct(g.windows.focused())
	}
	if err == nil && !saved && action == wire.ActionClipboardWrite {
		err = fault.New(fault.Conflict, "what the owner has on the clipboard could not be saved, so it is not replaced").Try("Type the text instead.")
	}
	if err != nil {
		end()
		return nil, err
	}
	return end, nil
}

// Rest gives the owner's clipboard and keymap back.
func (g *Guard) Rest() error {
	g.acting.Lock()
	defer g.acting.Unlock()
	return g.keeper.EndTurn()
}

// Check refuses an action by where its input would land.
func (g *Guard) Check(action string, at, to *wire.Point, chords []input.Chord) error {
	if slices.ContainsFunc(chords, input.Chord.ForDesktop) {
		return fault.New(fault.Forbidden, "shortcuts with Super, with Ctrl and Alt, or with Alt and space or a function key are not sent to the owner's own desktop, where they open terminals and launchers").
			Try("Use focus_window, open_application or the application's menus.")
	}
	switch action {
	case wire.ActionFocusWindow, wire.ActionClipboardWrite:
		return nil
	case wire.ActionMove:
		// What is dragged onto a window is dropped there, whatever then releases the button.
		if !g.desktop.Input.Dragging() {
			return nil
		}
	case wire.ActionKey, wire.ActionHoldKey, wire.ActionType:
		// A launcher takes the keyboard by a grab, without the focus.
		if err := g.refuse(g.windows.popups(), "is open and may have the keyboard"); err != nil {
			return err
		}
		if at == nil {
			return g.mayType()
		}
	}
	if at == nil {
		pointer, err := g.desktop.Input.Pointer()
		if err != nil {
			return err
		}
		at = &pointer
	}
	under := g.windows.at(*at)
	if to != nil {
		under = append(under, g.windows.at(*to)...)
	}
	return g.refuse(under, "is at that point")
}

func (g *Guard) mayAct(focused []identity) error {
	if g.pushed.Load() || !g.heard.Load() {
		return fault.New(fault.ConsentRequired, "the owner stopped all input by pushing the pointer into a corner").
			Try("Do not go on until the owner runs `computer-mcp allow --name %s`.", g.settings.Computer)
	}
	if w, pattern, found := match(focused, g.settings.Blocked); found {
		return fault.New(fault.Forbidden, "no input is sent while %v has the keyboard", w).
			Try("Ask the owner to switch to another window. The owner lifts this with `computer-mcp configure --name %s --unblock '%s'`.", g.settings.Computer, pattern)
	}
	return nil
}

// mayTypeOn is asked before each key of an action that has begun. Its code is not forbidden, which says that nothing was sent.
func (g *Guard) mayTypeOn() error {
	err := g.mayType()
	if fault.Is(err, fault.Forbidden) {
		return fault.New(fault.Conflict, "the action was cut short: %v", err).Try("%s", fault.From(err).Hint)
	}
	return err
}

func (g *Guard) mayType() error {
	focused := g.windows.focused()
	if err := g.mayAct(focused); err != nil {
		return err
	}
	return g.refuse(focused, "has the keyboard")
}

func (g *Guard) refuse(windows []identity, where string) error {
	flag := "unblock"
	w, pattern, found := match(windows, g.settings.Blocked)
	if !found {
		flag = "unguard"
		w, pattern, found = match(windows, g.settings.Guarded)
	}
	if !found {
		return nil
	}
	return fault.New(fault.Forbidden, "%v %s, and on the owner's own desktop it gets no keys and no clicks", w, where).
		Try("Work in another window: focus_window brings one forward. The owner lifts this with `computer-mcp configure --name %s --%s '%s'`.", g.settings.Computer, flag, pattern)
}
