package live

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Port shares the console's TCP port with WebRTC, so that video needs no other port and goes wherever
// the console is forwarded. It is the listener for the console's HTTP server.
type Port struct {
	net.Listener
	calls  chan net.Conn
	closed chan struct{}
	close  func() error
	// mux is made when the first viewer asks for video. Until then nobody answers a call.
	mux       func() *ice.TCPMuxDefault
	answering atomic.Bool
}

// Share wraps the console's listener.
func Share(console net.Listener) *Port {
	p := &Port{Listener: console, calls: make(chan net.Conn), closed: make(chan struct{})}
	p.close = sync.OnceValue(func() error {
		close(p.closed)
		return console.Close()
	})
	p.mux = sync.OnceValue(func() *ice.TCPMuxDefault {
		p.answering.Store(true)
		// With no write buffer a slow viewer holds up its own encoder, which then skips frames.
		return ice.NewTCPMuxDefault(ice.TCPMuxParams{Listener: callListener{p}, Logger: quiet().NewLogger("ice"), ReadBufferSize: 8})
	})
	return p
}

func quiet() logging.LoggerFactory { return &logging.DefaultLoggerFactory{Writer: io.Discard} }

// Accept returns a connection that ends at its first Read if it turns out to be WebRTC's.
func (p *Port) Accept() (net.Conn, error) {
	conn, err := p.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &unsortedConn{TCPConn: tcp, port: p}, nil
	}
	return conn, err
}

// Close stops both kinds of connection from arriving.
func (p *Port) Close() error { return p.close() }

type unsortedConn struct {
	*net.TCPConn
	port           *Port
	sorted, passed atomic.Bool
}

func (c *unsortedConn) Read(p []byte) (int, error) {
	if c.passed.Load() {
		return 0, io.EOF
	}
	n, err := c.TCPConn.Read(p)
	// HTTP starts with a letter, and ICE over TCP with the 16-bit length of a short packet (RFC 4571).
	if n == 0 || c.sorted.Swap(true) || p[0] > 1 || !c.port.answering.Load() {
		return n, err
	}
	_ = c.SetDeadline(time.Time{})
	// A small buffer keeps a slow viewer from falling far behind.
	_ = c.SetWriteBuffer(128 << 10)
	select {
	case c.port.calls <- &callConn{Conn: c.TCPConn, unread: append([]byte(nil), p[:n]...)}:
		c.passed.Store(true)
	case <-c.port.closed:
	}
	return 0, io.EOF
}

func (c *unsortedConn) Close() error {
	if c.passed.Load() {
		return nil
	}
	return c.TCPConn.Close()
}

// callConn is a WebRTC connection whose first bytes have been read already.
type callConn struct {
	net.Conn
	unread []byte
}

func (c *callConn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(p)
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// Write gives up on a viewer that has stopped reading, which would otherwise keep its encoder for good.
func (c *callConn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(limits.ViewerSilence))
	n, err := c.Conn.Write(p)
	if err != nil {
		_ = c.Close()
	}
	return n, err
}

type callListener struct{ *Port }

func (l callListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.calls:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
