// Package duplex joins two connections so that each end sees what the other did: its bytes, its half-close, or its failure.
package duplex

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	// chunkBytes is the most that one write carries.
	chunkBytes = 64 << 10
	// lastWords is how long the answer of an end that has stopped listening may take to pass.
	lastWords = 2 * time.Second
)

// Conn is one end.
type Conn interface {
	io.ReadWriter
	CloseWrite() error
	// Reset ends the connection so that its peer cannot take a part for the whole. It wakes Read and Write.
	Reset()
}

// Join copies both ways until both have finished. If an end fails or ctx ends, it resets both. The caller closes them.
func Join(ctx context.Context, a, b Conn) {
	reset := sync.OnceFunc(func() {
		a.Reset()
		b.Reset()
	})
	defer context.AfterFunc(ctx, reset)()
	deaf := make(chan bool, 2)
	go func() { deaf <- pass(a, b, reset) }()
	go func() { deaf <- pass(b, a, reset) }()
	first := <-deaf
	if first {
		defer time.AfterFunc(lastWords, reset).Stop()
	}
	if second := <-deaf; first || second {
		reset()
	}
}

// pass copies one way, and reports whether the receiver stopped listening.
func pass(to, from Conn, reset func()) (deaf bool) {
	buffer := make([]byte, 4<<10)
	for {
		n, err := from.Read(buffer)
		if n > 0 {
			if _, err := to.Write(buffer[:n]); err != nil {
				return true
			}
		}
		switch {
		case errors.Is(err, io.EOF):
			return to.CloseWrite() != nil
		case err != nil:
			reset()
			return false
		case n == len(buffer) && n < chunkBytes:
			// Most connections never need more than the first buffer.
			buffer = make([]byte, chunkBytes)
		}
	}
}

// Socket is a net.Conn as an end.
type Socket struct{ net.Conn }

// CloseWrite half-closes the connection, if its kind can.
func (s Socket) CloseWrite() error {
	if half, ok := s.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// Reset implements Conn.
func (s Socket) Reset() {
	if tcp, ok := s.Conn.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
	_ = s.Close()
}

// Stream is a link's stream as an end.
type Stream struct{ *link.Stream }

// CloseWrite implements Conn.
func (s Stream) CloseWrite() error { return s.CloseSend() }

// Reset implements Conn.
func (s Stream) Reset() { _ = s.Close() }
