package x11

import (
	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// propertyWords bounds what is read of a property, in units of four bytes.
const propertyWords = 4096

// Property is a value that has been asked for. Asking for several before reading any costs one round trip.
// A property that is missing, or whose window has closed, is empty.
type Property struct{ cookie xproto.GetPropertyCookie }

// Property asks for a window's property.
func (c *Conn) Property(window xproto.Window, name string) Property {
	return Property{xproto.GetProperty(c.Conn, false, window, c.Atom(name), xproto.GetPropertyTypeAny, 0, propertyWords)}
}

// Bytes waits for the value. Only one of a Property's methods may be called, once.
func (p Property) Bytes() []byte {
	reply, _ := p.cookie.Reply()
	if reply == nil {
		return nil
	}
	return reply.Value
}

// Words waits for a list of numbers, atoms or windows.
func (p Property) Words() []uint32 {
	value := p.Bytes()
	words := make([]uint32, len(value)/4)
	for i := range words {
		words[i] = xgb.Get32(value[4*i:])
	}
	return words
}

// Word waits for a single number, atom or window.
func (p Property) Word() uint32 {
	if words := p.Words(); len(words) > 0 {
		return words[0]
	}
	return 0
}

// SetWords replaces a window's property with a list of the given type.
func (c *Conn) SetWords(window xproto.Window, property, kind xproto.Atom, words ...uint32) {
	value := make([]byte, 4*len(words))
	for i, word := range words {
		xgb.Put32(value[4*i:], word)
	}
	xproto.ChangeProperty(c.Conn, xproto.PropModeReplace, window, property, kind, 32, uint32(len(words)), value)
}
