package app

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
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

// awaitPorts returns when all ports answer, or with the reason why it stopped waiting.
func awaitPorts(ctx context.Context, ports []uint16, failed <-chan string) (problems []string) {
	patience := time.NewTimer(limits.AppReady)
	defer patience.Stop()
	// With no port to wait for, a command still gets a moment in which to fail.
	pause := 5 * time.Millisecond
	if len(ports) == 0 {
		pause = 200 * time.Millisecond
	}
	for silent := slices.Clone(ports); ; pause = min(pause+time.Millisecond, 100*time.Millisecond) {
		select {
		case problem := <-failed:
			return []string{problem}
		case <-patience.C:
			return []string{fmt.Sprintf("Nothing listens on the ports %v yet. The commands' log channels may say why.", silent)}
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		before := len(silent)
		if silent = slices.DeleteFunc(silent, answers); len(silent) == 0 {
			return nil
		} else if len(silent) < before {
			patience.Reset(limits.NextPort)
		}
	}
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
