package tunnel

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/duplex"
)

// listen makes these the host ports. The caller holds t.mu.
func (t *tunnel) listen(ports []uint16) (problems []string) {
	for port, listeners := range t.ports {
		if !slices.Contains(ports, port) {
			closeAll(listeners)
			delete(t.ports, port)
		}
	}
	for _, port := range ports {
		if t.ports[port] != nil {
			continue
		}
		listeners, err := listenLoopback(port)
		if err != nil {
			problems = append(problems, fmt.Sprintf("Host port %d is not connected, because the computer cannot listen on it (%v). "+
				"End the program that uses it there, then run `computer-mcp configure` again.", port, err))
			continue
		}
		t.ports[port] = listeners
		for _, l := range listeners {
			go t.accept(l, port)
		}
	}
	return problems
}

func listenLoopback(port uint16) (listeners []net.Listener, err error) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		l, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(int(port))))
		switch {
		case err == nil:
			listeners = append(listeners, l)
		case listeners == nil || errors.Is(err, syscall.EADDRINUSE): // Anything else means that there is no IPv6.
			closeAll(listeners)
			return nil, err
		}
	}
	return listeners, nil
}

func closeAll(listeners []net.Listener) {
	for _, l := range listeners {
		_ = l.Close()
	}
}

func (t *tunnel) accept(l net.Listener, port uint16) {
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // Out of descriptors.
			continue
		}
		go func() {
			defer conn.Close()
			local := duplex.Socket{Conn: conn}
			if a := t.calls.call("localhost", port); a.err != nil {
				local.Reset()
			} else {
				a.join(local)
			}
		}()
	}
}
