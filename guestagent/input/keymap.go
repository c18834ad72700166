package input

import (
	"slices"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// borrowedProperty, on the root window, lists each borrowed key's code and two keysyms, oldest first.
// Borrowed keys are never emptied again, since a program may read the keymap long after a key press;
// the property is how this process, and the next, tells them from the layout's own.
const borrowedProperty = "_COMPUTER_BORROWED_KEYS"

// stroke is how to get a keysym: a key, with or without Shift.
type stroke struct {
	code    byte
	shifted bool
}

// spare is a key that the layout leaves empty, and the keysyms that it has been lent.
type spare struct {
	code byte
	syms [2]Keysym
}

// keymap is the keyboard's layout at the start of one action.
type keymap struct {
	x      *x11.Conn
	layout map[Keysym]stroke
	spares []spare // in the order in which to reuse them
}

func readKeymap(x *x11.Conn) (*keymap, error) {
	setup := xproto.Setup(x.Conn)
	property := x.Property(x.Root, borrowedProperty)
	reply, err := xproto.GetKeyboardMapping(x.Conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, x11.Failed(err)
	}
	var borrowed []spare
	for words := property.Words(); len(words) >= 3; words = words[3:] {
		borrowed = append(borrowed, spare{byte(words[0]), [2]Keysym{Keysym(words[1]), Keysym(words[2])}})
	}
	m := &keymap{x: x, layout: make(map[Keysym]stroke, 512)}
	code, intact := byte(setup.MinKeycode), map[spare]bool{}
	for syms := range slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)) {
		key := spare{code, [2]Keysym{Keysym(syms[0]), Keysym(syms[min(1, len(syms)-1)])}}
		switch {
		case slices.Max(syms) == 0:
			if usable(code) {
				m.spares = append(m.spares, key)
			}
		case slices.Contains(borrowed, key):
			intact[key] = true
		default:
			for level, sym := range key.syms {
				if _, known := m.layout[sym]; !known && sym != 0 {
					m.layout[sym] = stroke{code: code, shifted: level == 1}
				}
			}
		}
		code++
	}
	m.spares = append(m.spares, slices.DeleteFunc(borrowed, func(s spare) bool { return !intact[s] })...)
	return m, nil
}

// usable leaves out the one code that has no key behind it in the kernel's numbering, which Chromium ignores.
func usable(code byte) bool { return code != 8 }

func (m *keymap) find(sym Keysym) (stroke, bool) {
	if s, ok := m.layout[sym]; ok {
		return s, true
	}
	for level := range 2 {
		for _, key := range m.spares {
			if key.syms[level] == sym {
				return stroke{code: key.code, shifted: level == 1}, true
			}
		}
	}
	return stroke{}, false
}

// plan finds the longest start of syms that one arrangement of the spare keys can type, at perKey keysyms on each.
// It returns that length, and the keys to change.
func (m *keymap) plan(syms []Keysym, perKey int) (n int, changes []spare) {
	var missing []Keysym
	kept := map[byte]bool{}
	for ; n < len(syms); n++ {
		if _, ok := m.layout[syms[n]]; ok || slices.Contains(missing, syms[n]) {
			continue
		}
		free := len(m.spares) - len(kept)
		s, lent := m.find(syms[n])
		lent = lent && (perKey == 2 || !s.shifted)
		if lent && (kept[s.code] || len(missing) <= perKey*(free-1)) {
			kept[s.code] = true
		} else if len(missing) < perKey*free {
			missing = append(missing, syms[n])
		} else {
			break
		}
	}
	for _, key := range m.spares {
		if !kept[key.code] && len(missing) > 0 {
			// Both levels are always given: the server would take a lone capital for a lower-case letter.
			taken := min(perKey, len(missing))
			changes = append(changes, spare{key.code, [2]Keysym{missing[0], missing[taken-1]}})
			missing = missing[taken:]
		}
	}
	return n, changes
}

// evicts reports whether the changes take away keysyms that key presses on their way may still need.
func (m *keymap) evicts(changes []spare) bool {
	return slices.ContainsFunc(m.spares, func(key spare) bool {
		return key.syms[0] != 0 && slices.ContainsFunc(changes, func(c spare) bool { return c.code == key.code })
	})
}

func (m *keymap) record(changes []spare) {
	for _, change := range changes {
		m.spares = slices.DeleteFunc(m.spares, func(key spare) bool { return key.code == change.code })
		m.spares = append(m.spares, change)
	}
}

func (m *keymap) lend(changes []spare) {
	m.record(changes)
	var words []uint32
	for _, key := range m.spares {
		words = append(words, uint32(key.code), uint32(key.syms[0]), uint32(key.syms[1]))
	}
	// Every program reads the keymap again after a change. The grab lets them see all the changes at once.
	xproto.GrabServer(m.x.Conn)
	defer xproto.UngrabServer(m.x.Conn)
	m.x.SetWords(m.x.Root, m.x.Atom(borrowedProperty), xproto.AtomCardinal, words...)
	for _, key := range changes {
		xproto.ChangeKeyboardMapping(m.x.Conn, 1, xproto.Keycode(key.code), 2, []xproto.Keysym{xproto.Keysym(key.syms[0]), xproto.Keysym(key.syms[1])})
	}
}
