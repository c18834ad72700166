package duplex

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"
)

// joined returns the far ends of two loopback connections whose near ends are joined.
func joined(ctx context.Context, t *testing.T) (client, server Socket) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	pair := func() (near, far Socket) {
		var dialed, accepted error
		far.Conn, dialed = net.Dial("tcp", listener.Addr().String())
		near.Conn, accepted = listener.Accept()
		if err := errors.Join(dialed, accepted); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = near.Close(), far.Close() })
		return near, far
	}
	a, client := pair()
	b, server := pair()
	go Join(ctx, a, b)
	return client, server
}

func TestAnAnswerFollowsAHalfClose(t *testing.T) {
	client, server := joined(t.Context(), t)
	for _, turn := range [][2]Socket{{client, server}, {server, client}} {
		_, _ = io.WriteString(turn[0], "all of it")
		_ = turn[0].CloseWrite()
		if got, err := io.ReadAll(turn[1]); err != nil || string(got) != "all of it" {
			t.Fatalf("%q, %v", got, err)
		}
	}
}

func TestACutIsNeverAnEnd(t *testing.T) {
	client, server := joined(t.Context(), t)
	server.Reset()
	if _, err := io.ReadAll(client); err == nil {
		t.Error("a reset arrived as a clean end")
	}
	ctx, cancel := context.WithCancel(t.Context())
	client, server = joined(ctx, t)
	cancel()
	for _, end := range []Socket{client, server} {
		if _, err := io.ReadAll(end); err == nil {
			t.Error("a cancellation arrived as a clean end")
		}
	}
}
