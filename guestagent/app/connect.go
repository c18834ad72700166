package app

import (
	"context"
	"net"
	"net/netip"

	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// dial tries both families, since a server that listens on "localhost" takes only one.
func dial(port uint16) (conn net.Conn, err error) {
	for _, loopback := range []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()} {
		if conn, err = net.Dial("tcp", netip.AddrPortFrom(loopback, port).String()); err == nil {
			return conn, nil
		}
	}
	return nil, fault.New(fault.Unavailable, "nothing listens on port %d", port)
}

func answers(port uint16) bool {
	conn, err := dial(port)
	return err == nil && conn.Close() == nil
}

func connect(_ context.Context, port uint16, s *link.Stream) error {
	conn, err := dial(port)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := s.Send(link.None{}); err != nil {
		return err
	}
	// The stream's context ends as soon as the host has finished, when its last bytes may still be unread.
	duplex.Join(context.Background(), duplex.Socket{Conn: conn}, duplex.Stream{Stream: s})
	return nil
}
