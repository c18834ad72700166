package input

import (
	"context"
	"slices"

	"github.com/jezek/xgb/xproto"
)

// This file serves a person at a keyboard, whose keys go down and come up one event at a time.

func (d *Device) keyHeld(code byte) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.held[control{xproto.KeyPress, code}]
}

func (d *Device) keepKey(code byte, down bool) {
	if code != 0 && d.keyHeld(code) != down {
		d.setKey(code, down)
	}
}

func (d *Device) keepModifiers(m *keymap, held Chord) {
	for _, sym := range []Keysym{keyControl, keyShift, keyAlt, keySuper} {
		d.keepKey(m.layout[sym].code, slices.Contains(held, sym))
	}
}

// SetModifiers holds these modifiers and no others.
func (d *Device) SetModifiers(held Chord) error {
	m, err := readKeymap(d.x)
	if err == nil {
		d.keepModifiers(m, held)
	}
	return err
}

// isCharacter reports whether Shift chooses the keysym, rather than going along with it as with an arrow or a space.
func (k Keysym) isCharacter() bool {
	return k > ' ' && k <= 0xff || k > unicodeKeys && k < 2*unicodeKeys
}

// Press holds a key down among these modifiers. A character comes out as itself even if the person's layout
// and the display's differ on its Shift. Such a key is tapped instead, since the server would repeat it wrongly.
func (d *Device) Press(ctx context.Context, sym Keysym, held Chord) error {
	m, err := readKeymap(d.x)
	if err != nil {
		return err
	}
	if _, err := d.arrange(ctx, m, []Keysym{sym}, 2); err != nil {
		return err
	}
	restore, err := d.locks.suspend()
	if err != nil {
		return err
	}
	defer restore()
	d.keepModifiers(m, held)
	key, _ := m.find(sym)
	if !sym.isCharacter() || key.shifted == slices.Contains(held, keyShift) {
		d.keepKey(key.code, true)
		return nil
	}
	shift := m.layout[keyShift].code
	d.keepKey(key.code, false)
	d.setKey(shift, key.shifted)
	d.setKey(key.code, true)
	d.setKey(key.code, false)
	d.setKey(shift, !key.shifted)
	return nil
}

// Lift releases a key if Press left it down, and then holds these modifiers.
func (d *Device) Lift(sym Keysym, held Chord) error {
	m, err := readKeymap(d.x)
	if err == nil {
		key, _ := m.find(sym)
		d.keepKey(key.code, false)
		d.keepModifiers(m, held)
	}
	return err
}

// Key returns the keysym of one character or one key's name.
func Key(name string) (Keysym, bool) { return lookUp(name) }
