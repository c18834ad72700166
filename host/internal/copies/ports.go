package copies

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// forward listens for each of the copy's ports, on the host's port that it had before if that is free.
// A stopped copy keeps its listeners, so that nothing else takes their ports.
func (all *Copies) forward(ctx context.Context, c *computer.Computer) error {
	k := c.Checkout()
	hostPorts, err := all.listen(c, k)
	if maps.Equal(hostPorts, k.HostPorts) {
		return err
	}
	return errors.Join(err, c.SetCheckout(ctx, func(k *computer.Checkout) { k.HostPorts = hostPorts }))
}

func (all *Copies) listen(c *computer.Computer, k *computer.Checkout) (hostPorts map[uint16]uint16, _ error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.listeners[c] == nil {
		all.listeners[c] = map[uint16]net.Listener{}
	}
	listeners, hostPorts := all.listeners[c], map[uint16]uint16{}
	for port, l := range listeners {
		if !slices.Contains(k.App.Ports, port) {
			_ = l.Close()
			delete(listeners, port)
		}
	}
	for _, port := range k.App.Ports {
		if listeners[port] == nil {
			l, err := listenFree(k.HostPorts[port])
			if err != nil {
				return hostPorts, fault.New(fault.Unavailable, "the host has no free port for port %d: %v", port, err).Try("Delete a copy with `computer-mcp down`.")
			}
			listeners[port] = l
			go serve(l, c, port)
		}
		hostPorts[port] = portOf(listeners[port])
	}
	return hostPorts, nil
}

func portOf(l net.Listener) uint16 { return l.Addr().(*net.TCPAddr).AddrPort().Port() }

// listenFree takes any port if it cannot have the preferred one, but never a console's.
func listenFree(preferred uint16) (net.Listener, error) {
	l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", preferred))
	if err != nil && preferred != 0 {
		return listenFree(0)
	}
	if err == nil && policy.IsConsolePort(portOf(l)) {
		defer l.Close() // Held until then, so that it is not offered again.
		return listenFree(0)
	}
	return l, err
}

func (all *Copies) unforward(c *computer.Computer) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, l := range all.listeners[c] {
		_ = l.Close()
	}
	delete(all.listeners, c)
}

func serve(l net.Listener, c *computer.Computer, port uint16) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for open := make(chan struct{}, limits.Connections); ; {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // Out of descriptors.
			continue
		}
		select {
		case open <- struct{}{}:
			go func() {
				defer func() { <-open }()
				carry(ctx, duplex.Socket{Conn: conn}, c, port)
			}()
		default:
			duplex.Socket{Conn: conn}.Reset()
		}
	}
}

// carry resets a connection that nothing in the copy takes.
func carry(ctx context.Context, outside duplex.Socket, c *computer.Computer, port uint16) {
	defer outside.Close()
	inside, err := c.Connect(ctx, port)
	if err != nil {
		outside.Reset()
		return
	}
	defer inside.Close()
	duplex.Join(ctx, outside, inside)
}
