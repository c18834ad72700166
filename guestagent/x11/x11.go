// Package x11 is the agent's connection to the X server, which every desktop capability shares.
package x11

import (
	"fmt"
	"io"
	"log"
	"slices"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Conn is a connection with the extensions that the agent uses. It is safe for concurrent use.
type Conn struct {
	*xgb.Conn
	Root xproto.Window

	atoms sync.Map
	done  chan struct{}

	mu        sync.Mutex
	listeners []*func(xgb.Event)
}

// Dial connects to a display such as ":0"; the empty name means $DISPLAY.
func Dial(display string) (*Conn, error) {
	xgb.Logger = log.New(io.Discard, "", 0) // It complains of every display that needs no authority file.
	raw, err := xgb.NewConnDisplay(display)
	if err != nil {
		return nil, fmt.Errorf("connect to the X server: %w", err)
	}
	for _, extension := range []func(*xgb.Conn) error{xtest.Init, xfixes.Init, damage.Init, res.Init} {
		if err := extension(raw); err != nil {
			raw.Close()
			return nil, fmt.Errorf("the X server lacks an extension: %w", err)
		}
	}
	// These two refuse every request until they have been told a version.
	xfixes.QueryVersion(raw, 4, 0)
	damage.QueryVersion(raw, 1, 1)
	c := &Conn{Conn: raw, Root: xproto.Setup(raw).DefaultScreen(raw).Root, done: make(chan struct{})}
	xproto.ChangeWindowAttributes(raw, c.Root, xproto.CwEventMask,
		[]uint32{xproto.EventMaskSubstructureNotify | xproto.EventMaskPropertyChange})
	go c.dispatch()
	return c, nil
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.done }

func (c *Conn) dispatch() {
	defer close(c.done)
	for {
		// Errors here answer unchecked requests, which fail only when a window has just closed.
		event, err := c.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		c.mu.Lock()
		listeners := c.listeners
		c.mu.Unlock()
		for _, listener := range listeners {
			(*listener)(event)
		}
	}
}

// Listen calls fn with each event until stop is called. Events wait for fn, so it must be brief.
func (c *Conn) Listen(fn func(xgb.Event)) (stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listeners = append(slices.Clip(c.listeners), &fn)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.listeners = slices.DeleteFunc(slices.Clone(c.listeners), func(l *func(xgb.Event)) bool { return l == &fn })
	}
}

// Flush returns once the server has carried out every earlier request.
func (c *Conn) Flush() error {
	reply, err := xproto.GetInputFocus(c.Conn).Reply()
	if reply == nil {
		return Failed(err)
	}
	return nil
}

// Failed is the error of a request that the server did not answer.
func Failed(cause error) error {
	return fault.New(fault.Unavailable, "the display did not answer: %v", cause).Try("Take a screenshot in a moment: the desktop restarts by itself.")
}

// Atom returns the server's number for a name, or zero if the connection has ended.
func (c *Conn) Atom(name string) xproto.Atom {
	if atom, ok := c.atoms.Load(name); ok {
		return atom.(xproto.Atom)
	}
	reply, _ := xproto.InternAtom(c.Conn, false, uint16(len(name)), name).Reply()
	if reply == nil {
		return xproto.AtomNone
	}
	c.atoms.Store(name, reply.Atom)
	return reply.Atom
}

// Tell sends a client message about a window to the clients that select mask on the destination.
func (c *Conn) Tell(destination xproto.Window, mask uint32, about xproto.Window, kind string, data [5]uint32) {
	event := xproto.ClientMessageEvent{Format: 32, Window: about, Type: c.Atom(kind), Data: xproto.ClientMessageDataUnionData32New(data[:])}
	xproto.SendEvent(c.Conn, false, destination, mask, string(event.Bytes()))
}
