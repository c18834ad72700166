// Package clipboard reads and writes the text on the X clipboard. X stores nothing itself: a paste asks
// the owner, so after Write this process answers for the text until another program copies something.
package clipboard

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	// requestBytes fits in one X request.
	requestBytes = 200 << 10
	// answerTime is how long another program gets for each step of a transfer.
	answerTime = 5 * time.Second
)

// Clipboard is safe for concurrent use.
type Clipboard struct {
	x       *x11.Conn
	window  xproto.Window
	text    atomic.Pointer[string]
	reading sync.Mutex
}

// Open makes the hidden window through which the clipboard is used.
func Open(x *x11.Conn) (*Clipboard, error) {
	id, err := xproto.NewWindowId(x.Conn)
	if err != nil {
		return nil, x11.Failed(err)
	}
	xproto.CreateWindow(x.Conn, 0, id, x.Root, -1, -1, 1, 1, 0, xproto.WindowClassInputOnly, 0,
		xproto.CwEventMask, []uint32{xproto.EventMaskPropertyChange})
	c := &Clipboard{x: x, window: id}
	x.Listen(func(event xgb.Event) {
		if request, ok := event.(xproto.SelectionRequestEvent); ok && request.Owner == id {
			go c.answer(request, *c.text.Load())
		}
	})
	return c, nil
}

// Window is the hidden window, to which the process can send itself events.
func (c *Clipboard) Window() xproto.Window { return c.window }

func errTooLarge() error {
	return fault.New(fault.TooLarge, "the clipboard's text is over the limit of %d bytes", limits.ClipboardBytes).Try("Use a file for it.")
}

// Write puts text on the clipboard.
func (c *Clipboard) Write(text string) error {
	if len(text) > limits.ClipboardBytes {
		return errTooLarge()
	}
	c.text.Store(&text)
	xproto.SetSelectionOwner(c.x.Conn, c.window, c.x.Atom("CLIPBOARD"), xproto.TimeCurrentTime)
	return c.x.Flush()
}

func (c *Clipboard) answer(request xproto.SelectionRequestEvent, text string) {
	utf8 := c.x.Atom("UTF8_STRING")
	targets := []uint32{
		uint32(c.x.Atom("TARGETS")), uint32(utf8), uint32(c.x.Atom("text/plain;charset=utf-8")), uint32(c.x.Atom("TEXT")), xproto.AtomString,
	}
	property := request.Property
	switch request.Target {
	case c.x.Atom("TARGETS"):
		c.x.SetWords(request.Requestor, request.Property, xproto.AtomAtom, targets...)
	case xproto.AtomString:
		latin1, _ := encoding.ReplaceUnsupported(charmap.ISO8859_1.NewEncoder()).String(text) // It replaces what would fail.
		c.store(request, xproto.AtomString, latin1)
	case c.x.Atom("TEXT"):
		c.store(request, utf8, text)
	default:
		if slices.Contains(targets, uint32(request.Target)) {
			c.store(request, request.Target, text)
		} else {
			property = xproto.AtomNone
		}
	}
	c.notify(request, property)
}

// store builds the requestor's property piece by piece. A property can be far larger than a request.
func (c *Clipboard) store(request xproto.SelectionRequestEvent, kind xproto.Atom, text string) {
	for mode := byte(xproto.PropModeReplace); mode == xproto.PropModeReplace || text != ""; mode = xproto.PropModeAppend {
		n := min(len(text), requestBytes)
		xproto.ChangeProperty(c.x.Conn, mode, request.Requestor, request.Property, kind, 8, uint32(n), []byte(text[:n]))
		text = text[n:]
	}
}

// Read returns the clipboard's text, and false if it is empty or holds something else, such as an image.
func (c *Clipboard) Read(ctx context.Context) (string, bool, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if text, ok, err := c.convert(ctx, c.x.Atom("UTF8_STRING")); ok || err != nil {
		return strings.ToValidUTF8(string(text), "\uFFFD"), ok, err
	}
	text, ok, err := c.convert(ctx, xproto.AtomString)
	text, _ = charmap.ISO8859_1.NewDecoder().Bytes(text) // Every byte is a Latin-1 character.
	return string(text), ok, err
}

// convert asks the owner for the clipboard in one form. A large text arrives in parts, each sent once the last is deleted.
func (c *Clipboard) convert(ctx context.Context, target xproto.Atom) (text []byte, ok bool, err error) {
	property := c.x.Atom("_COMPUTER_CLIPBOARD")
	notices, parts := make(chan xproto.Atom, 1), make(chan xproto.Atom, 1)
	defer c.x.Listen(func(event xgb.Event) {
		if e, ok := event.(xproto.SelectionNotifyEvent); ok && e.Requestor == c.window && e.Target == target && len(notices) == 0 {
			notices <- e.Property
		}
		if e, ok := event.(xproto.PropertyNotifyEvent); ok && e.Window == c.window && e.State == xproto.PropertyNewValue && len(parts) == 0 {
			parts <- property
		}
	})()
	xproto.ConvertSelection(c.x.Conn, c.window, c.x.Atom("CLIPBOARD"), target, property, xproto.TimeCurrentTime)
	for next := notices; ; {
		select {
		case where := <-next:
			if where == xproto.AtomNone {
				return nil, false, nil
			}
		case <-ctx.Done():
			return nil, false, ctx.Err()
		case <-time.After(answerTime):
			return nil, false, fault.New(fault.Timeout, "the program that owns the clipboard did not hand it over").Try("Copy again, then read it.")
		}
		part, err := xproto.GetProperty(c.x.Conn, true, c.window, property, xproto.GetPropertyTypeAny, 0, limits.ClipboardBytes/4).Reply()
		switch {
		case err != nil:
			return nil, false, x11.Failed(err)
		case part.BytesAfter > 0 || len(text)+len(part.Value) > limits.ClipboardBytes:
			return nil, false, errTooLarge()
		case part.Type == c.x.Atom("INCR"):
			next = parts
		case next == notices:
			return part.Value, true, nil
		case part.Type == xproto.AtomNone: // The notice was for a part already taken.
		case len(part.Value) == 0:
			return text, true, nil
		default:
			text = append(text, part.Value...)
		}
	}
}
