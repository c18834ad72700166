package link

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/gorilla/websocket"
	"github.com/hashicorp/yamux"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Client is the dialing end of a link.
type Client struct{ session *yamux.Session }

// Dial opens a link over conn, which it then owns. The path and header are those of the websocket request.
func Dial(ctx context.Context, conn net.Conn, path string, header http.Header) (*Client, error) {
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	bounded := &handshakeConn{Conn: conn, reader: io.LimitReader(conn, handshakeBytes)}
	dialer := websocket.Dialer{
		NetDial:        func(string, string) (net.Conn, error) { return bounded, nil },
		Subprotocols:   []string{Protocol},
		ReadBufferSize: socketBuffer, WriteBufferSize: socketBuffer,
	}
	ws, reply, err := dialer.Dial("ws://localhost"+path, header)
	if reply != nil {
		defer reply.Body.Close()
	}
	if err != nil {
		refusal := new(fault.Error)
		if reply != nil && json.NewDecoder(reply.Body).Decode(refusal) == nil && refusal.Code != "" {
			return nil, refusal
		}
		return nil, fmt.Errorf("open the link: %w", errors.Join(context.Cause(ctx), err))
	}
	if ws.Subprotocol() != Protocol {
		_ = ws.Close()
		return nil, fault.New(fault.Unavailable, "the other end of the link is another version of computer-mcp").Try("Run `computer-mcp restart`.")
	}
	bounded.reader = conn
	session, err := yamux.Client(newSocket(ws), sessionConfig())
	if err != nil {
		return nil, err
	}
	go func() {
		// The other end only answers, so a stream from it ends the link.
		_, _ = session.Accept()
		_ = session.Close()
	}()
	return &Client{session: session}, nil
}

// handshakeConn keeps an endless HTTP header from filling memory.
type handshakeConn struct {
	net.Conn
	reader io.Reader
}

func (c *handshakeConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

// Done is closed when the link has ended.
func (c *Client) Done() <-chan struct{} { return c.session.CloseChan() }

// Closed reports whether the link has ended.
func (c *Client) Closed() bool { return c.session.IsClosed() }

// Streams counts those that either end has yet to close.
func (c *Client) Streams() int { return c.session.NumStreams() }

// Close ends the link and cancels every handler at the other end.
func (c *Client) Close() error { return c.session.Close() }

// ErrNotSent is the error of a call that never left, and so is safe to repeat.
var ErrNotSent = fault.New(fault.Unavailable, "the link is down, and nothing was sent").Try("Try again.")

func (c *Client) open(ctx context.Context, method string, request any) (*Stream, error) {
	first, err := encode(kindValue, request)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// Opening blocks while the other end is stalled, and takes no context.
	opened := make(chan net.Conn)
	go func() {
		conn, err := c.session.Open()
		if err != nil {
			close(opened)
			return
		}
		select {
		case opened <- conn:
		case <-ctx.Done():
			_ = conn.Close()
		}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case conn, ok := <-opened:
		if !ok {
			return nil, ErrNotSent
		}
		s := newStream(ctx, conn)
		if err := s.send(frame{kind: kindOpen, blob: []byte(method)}, first); err != nil {
			_ = s.Close()
			return nil, err
		}
		return s, nil
	}
}
