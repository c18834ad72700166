// Package attach joins the standard input and output of an engine's exec to a link.
package attach

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	// socketWait covers the moment between a container's start and PID 1's socket.
	socketWait = 10 * time.Second
	// bufferBytes lets a screenshot pass in a few writes.
	bufferBytes = 256 << 10
)

// Relay copies between the standard streams and the socket until either side ends.
func Relay(socket string) error {
	conn, err := net.Dial("unix", socket)
	for deadline := time.Now().Add(socketWait); err != nil; conn, err = net.Dial("unix", socket) {
		if time.Now().After(deadline) {
			return fmt.Errorf("reach the worker: %w", err)
		}
		time.Sleep(2 * time.Millisecond)
	}
	defer conn.Close()
	return relay(conn)
}

// Serve answers one link on the standard streams.
func Serve(ctx context.Context, mux *link.Mux) error {
	inner, outer := net.Pipe()
	go func() {
		defer outer.Close()
		_ = relay(outer)
	}()
	return mux.Serve(ctx, inner)
}

func relay(conn net.Conn) error {
	ended := make(chan error, 2)
	pump := func(w io.Writer, r io.Reader) {
		// The wrappers hide ReadFrom and WriteTo, which would ignore the buffer.
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, bufferBytes))
		ended <- err
	}
	go pump(conn, os.Stdin)
	go pump(os.Stdout, conn)
	return <-ended
}
