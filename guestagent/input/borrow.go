package input

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// This file serves a display whose keyboard and pointer are a person's too.

// ReturnKeys empties the keys that this process or an earlier one borrowed.
func ReturnKeys(x *x11.Conn) error {
	m, err := readKeymap(x)
	if err != nil {
		return err
	}
	for _, key := range m.spares {
		if key.syms[0] != 0 {
			xproto.ChangeKeyboardMapping(x.Conn, 1, xproto.Keycode(key.code), 2, []xproto.Keysym{0, 0})
		}
	}
	xproto.DeleteProperty(x.Conn, x.Root, x.Atom(borrowedProperty))
	return x.Flush()
}

// NoteLocks returns a function that puts back Caps Lock and the layout group, which typing turns off for a while.
func NoteLocks(x *x11.Conn) (restore func(), err error) {
	l, err := openLocks(x)
	if err == nil {
		restore, err = l.suspend()
	}
	if err != nil {
		return func() {}, err
	}
	restore()
	return restore, nil
}

// Locate returns where the pointer is, and whether it has stayed there since Move put it there.
func (d *Device) Locate() (at wire.Point, ours bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if at, err = d.Pointer(); d.placed != nil && *d.placed != at {
		d.placed = nil
	}
	return at, d.placed != nil, err
}

// Dragging reports whether the device holds a button down.
func (d *Device) Dragging() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c, down := range d.held {
		if down && c.press == xproto.ButtonPress {
			return true
		}
	}
	return false
}

func (d *Device) mayType() error {
	if d.MayType == nil {
		return nil
	}
	return d.MayType()
}

// ForDesktop reports whether desktops commonly keep the chord for themselves, whatever window has the keyboard:
// any with Super, with Ctrl and Alt, or with Alt and space or a function key other than F4, which closes a window.
func (c Chord) ForDesktop() bool {
	holds := func(left Keysym) bool { return slices.Contains(c, left) || slices.Contains(c, left+1) }
	opensLauncher := func(k Keysym) bool { return k == ' ' || k >= keyF1 && k < keyShift && k != keyF1+3 }
	return holds(keySuper) || holds(keyAlt) && (holds(keyControl) || slices.ContainsFunc(c, opensLauncher))
}

func (c Chord) onlyModifiers() bool {
	return !slices.ContainsFunc(c, func(k Keysym) bool { return !k.isModifier() })
}
