// Package cdp speaks the Chrome DevTools Protocol over a pair of pipes. Callers name methods and give their own
// small structs, which keeps the protocol's generated bindings out of the binary.
package cdp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"sync"
	"time"
)

// ErrGone means that the browser, or the session's target, went away before it answered.
var ErrGone = errors.New("the browser or its tab has gone")

// writeTimeout ends a connection whose browser has stopped reading.
const writeTimeout = 10 * time.Second

// Error is the browser's refusal of a call.
type Error struct {
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Params are a call's parameters.
type Params map[string]any

// Event is something that the browser reports unasked.
type Event struct {
	Session Session
	Method  string
	Params  json.RawMessage
}

// Conn is a connection to one browser.
type Conn struct {
	in, out *os.File

	mu      sync.Mutex
	lastID  int
	pending map[int]*Call // nil once the connection has ended
}

// Session addresses one target. The one with an empty ID is the browser itself.
type Session struct {
	conn *Conn
	ID   string
}

// Call is a request that has been sent.
type Call struct {
	session string
	done    chan struct{}
	result  json.RawMessage
	err     error
}

// New returns a connection that reads from in and writes to out. Nothing is read until Listen.
func New(in, out *os.File) *Conn { return &Conn{in: in, out: out, pending: map[int]*Call{}} }

// Session returns the session with the id.
func (c *Conn) Session(id string) Session { return Session{c, id} }

// Close ends the connection, which Chromium takes as a request to quit.
func (c *Conn) Close() {
	_ = c.out.Close()
	_ = c.in.Close()
}

// Listen delivers replies and events, in the order sent, until the connection ends.
// The handler may start calls, but must not wait for them.
func (c *Conn) Listen(handle func(Event)) {
	reader := bufio.NewReaderSize(c.in, 256<<10)
	for {
		frame, err := reader.ReadBytes(0)
		if err != nil {
			break
		}
		var m struct {
			ID                int
			SessionID, Method string
			Params, Result    json.RawMessage
			Error             *Error
		}
		switch err := json.Unmarshal(frame[:len(frame)-1], &m); {
		case err != nil:
		case m.Method != "":
			handle(Event{c.Session(m.SessionID), m.Method, m.Params})
		case m.Error != nil:
			c.finish(m.ID, nil, m.Error)
		default:
			c.finish(m.ID, m.Result, nil)
		}
	}
	c.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, call := range c.pending {
		call.end(nil, ErrGone)
	}
	c.pending = nil
}

func (c *Conn) finish(id int, result json.RawMessage, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call, ok := c.pending[id]; ok {
		delete(c.pending, id)
		call.end(result, err)
	}
}

func (c *Call) end(result json.RawMessage, err error) {
	c.result, c.err = result, err
	close(c.done)
}

// Abandon fails the session's unanswered calls. The browser leaves them so when a target detaches.
func (s Session) Abandon() {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	for id, call := range s.conn.pending {
		if call.session == s.ID {
			delete(s.conn.pending, id)
			call.end(nil, ErrGone)
		}
	}
}

// Start sends a call without waiting for it. The browser takes a session's calls in the order sent.
func (s Session) Start(method string, params Params) *Call {
	c, call := s.conn, &Call{session: s.ID, done: make(chan struct{})}
	c.mu.Lock()
	if c.pending == nil {
		c.mu.Unlock()
		call.end(nil, ErrGone)
		return call
	}
	c.lastID++
	id := c.lastID
	c.pending[id] = call
	c.mu.Unlock()
	frame, err := json.Marshal(struct {
		ID        int    `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    Params `json:"params,omitempty"`
	}{id, s.ID, method, params})
	if err != nil {
		c.finish(id, nil, err)
		return call
	}
	_ = c.out.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := c.out.Write(append(frame, 0)); err != nil {
		c.Close() // Half a frame may have been written.
	}
	return call
}

// Call sends a call and decodes its reply into result, which may be nil.
func (s Session) Call(ctx context.Context, method string, params Params, result any) error {
	return s.Start(method, params).Wait(ctx, result)
}

// Wait decodes the reply into result, which may be nil. If ctx ends first, it returns the cause.
func (c *Call) Wait(ctx context.Context, result any) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.done:
	}
	if c.err != nil || result == nil {
		return c.err
	}
	return json.Unmarshal(c.result, result)
}
