package input

import (
	"errors"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

// locks reads and sets Caps Lock and the chosen layout group without pressing a key.
// That takes three requests of the XKEYBOARD extension, which xgb does not cover.
type locks struct {
	x      *x11.Conn
	opcode byte
}

const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
)

func openLocks(x *x11.Conn) (locks, error) {
	const name = "XKEYBOARD"
	extension, err := xproto.QueryExtension(x.Conn, uint16(len(name)), name).Reply()
	if err != nil || !extension.Present {
		return locks{}, errors.Join(errors.New("the X server lacks the "+name+" extension"), err)
	}
	l := locks{x: x, opcode: extension.MajorOpcode}
	_, err = l.request(xkbUseExtension, true, 1, 0, 0, 0).Reply() // version 1.0
	return l, err
}

func (l locks) request(minor byte, hasReply bool, body ...byte) *xgb.Cookie {
	cookie := l.x.NewCookie(hasReply, hasReply)
	l.x.NewRequest(append([]byte{l.opcode, minor, byte(1 + len(body)/4), 0}, body...), cookie)
	return cookie
}

// suspend turns off Caps Lock and selects the first group, until restore is called.
func (l locks) suspend() (restore func(), err error) {
	const keyboardLow, keyboardHigh = 0x00, 0x01 // the core keyboard
	state, err := l.request(xkbGetState, true, keyboardLow, keyboardHigh, 0, 0).Reply()
	if err != nil {
		return nil, x11.Failed(err)
	}
	const affected = xproto.ModMaskLock | xproto.ModMaskShift
	modifiers, group := state[11]&affected, state[13]
	if modifiers == 0 && group == 0 {
		return func() {}, nil
	}
	lock := func(modifiers, group byte) {
		l.request(xkbLatchLockState, false, keyboardLow, keyboardHigh, affected, modifiers, 1, group, 0, 0, 0, 0, 0, 0)
	}
	lock(0, 0)
	return func() { lock(modifiers, group) }, nil
}
