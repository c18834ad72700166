package input

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// burst is how many keys are sent before waiting for the program to read them,
// and so the most that still arrive after typing was stopped.
const burst = 64

// How long to wait for a program that never goes to sleep. A lent key that is reused too early types
// the wrong character, whereas going on with the next burst is harmless.
const (
	reusePatience = 2 * time.Second
	burstPatience = 100 * time.Millisecond
)

func (d *Device) setKey(code byte, down bool) { d.set(control{xproto.KeyPress, code}, down) }

// arrange makes a start of syms available on the keyboard, and returns its length.
func (d *Device) arrange(ctx context.Context, m *keymap, syms []Keysym, perKey int) (int, error) {
	n, changes := m.plan(syms, perKey)
	if n == 0 {
		return 0, fault.New(fault.Unavailable, "the keyboard layout has no such key, and no spare key to lend").
			Try("Put the text on the clipboard with clipboard_write, and paste it.")
	}
	if m.evicts(changes) {
		if err := d.catchUp(ctx, reusePatience); err != nil {
			return 0, err
		}
	}
	if len(changes) == 0 {
		return n, nil
	}
	m.lend(changes)
	// The server does not send this notice to Chromium, which without it gives pages the old key in their keydown events.
	// It takes the notice's range for the whole keyboard's.
	setup := xproto.Setup(d.x.Conn)
	notice := xproto.MappingNotifyEvent{Request: xproto.MappingKeyboard, FirstKeycode: setup.MinKeycode, Count: byte(setup.MaxKeycode - setup.MinKeycode + 1)}
	if active := d.active(); active != 0 {
		xproto.SendEvent(d.x.Conn, false, active, xproto.EventMaskNoEvent, string(notice.Bytes()))
	}
	// Chromium learns of the change on a second connection, which a key could overtake.
	// The first answer shows that the server has told it, and the second that it has read that.
	for range 2 {
		if err := d.catchUp(ctx, 0); err != nil {
			return 0, err
		}
	}
	return n, nil
}

// Type types text that CheckText has passed, whatever the layout and Caps Lock. It returns how many characters it sent.
func (d *Device) Type(ctx context.Context, text []rune) (typed int, err error) {
	syms := make([]Keysym, len(text))
	for i, r := range text {
		syms[i], _ = KeysymOf(r)
	}
	m, err := readKeymap(d.x)
	if err != nil {
		return 0, err
	}
	restore, err := d.locks.suspend()
	if err != nil {
		return 0, err
	}
	defer restore()
	shift := m.layout[keyShift].code
	for arranged := 0; typed < len(syms); typed++ {
		if typed == arranged {
			n, err := d.arrange(ctx, m, syms[typed:], 2)
			if err != nil {
				return typed, err
			}
			arranged += n
		} else if typed%burst == 0 {
			if err := d.catchUp(ctx, burstPatience); err != nil {
				return typed, err
			}
		}
		if ctx.Err() != nil {
			return typed, ctx.Err()
		}
		if err := d.mayType(); err != nil {
			return typed, err
		}
		key, _ := m.find(syms[typed])
		if key.shifted {
			d.setKey(shift, true)
		}
		d.setKey(key.code, true)
		d.setKey(key.code, false)
		if key.shifted {
			d.setKey(shift, false)
		}
	}
	if typed > burst {
		// A program that is still drawing the text would otherwise pass for an animation.
		return typed, d.catchUp(ctx, burstPatience)
	}
	return typed, nil
}

// CheckText fails if the text has a character that no key types.
func CheckText(text string) error {
	for i, r := range []rune(text) {
		if _, ok := KeysymOf(r); !ok {
			return fault.New(fault.InvalidArgument, "character %d of the text is the control character %U, which cannot be typed", i+1, r).
				Try("Remove it, or press keys such as backspace and escape with the action key.")
		}
	}
	return nil
}

// Hold presses a chord's keys and keeps them down until release is called.
func (d *Device) Hold(ctx context.Context, chord Chord) (release func(), err error) {
	if len(chord) == 0 {
		return func() {}, nil
	}
	m, err := readKeymap(d.x)
	if err != nil {
		return nil, err
	}
	// One keysym on each lent key: a Shift that the caller did not ask for would make another shortcut.
	n, err := d.arrange(ctx, m, chord, 1)
	if err != nil {
		return nil, err
	}
	if n < len(chord) {
		return nil, fault.New(fault.InvalidArgument, "the chord has more unusual keys than can be held at once").Try("Press fewer keys together.")
	}
	if !chord.onlyModifiers() {
		if err := d.mayType(); err != nil {
			return nil, err
		}
	}
	restore := func() {}
	if !slices.Contains(chord, keyCapsLock) {
		if restore, err = d.locks.suspend(); err != nil {
			return nil, err
		}
	}
	var codes []byte
	press := func(code byte) {
		if !slices.Contains(codes, code) {
			codes = append(codes, code)
			d.setKey(code, true)
		}
	}
	for _, sym := range chord {
		key, _ := m.find(sym)
		if key.shifted {
			press(m.layout[keyShift].code)
		}
		press(key.code)
	}
	return func() {
		for _, code := range slices.Backward(codes) {
			d.setKey(code, false)
		}
		restore()
	}, nil
}
