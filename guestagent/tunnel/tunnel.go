// Package tunnel is the guest's end of the network. It hands packets and connections to the host, and decides nothing.
package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// System does what needs root.
type System interface {
	// OpenInterface makes the interface, which lasts until the file is closed.
	OpenInterface() (*os.File, error)
	// Trust makes these the only certificates that are trusted besides the image's.
	Trust(certificates [][]byte) error
}

type tunnel struct {
	system  System
	log     io.Writer
	proxied bool
	calls   switchboard
	// attached is held while there is an interface, so that a new link waits for the old one's to go.
	attached sync.Mutex

	mu      sync.Mutex
	ports   map[uint16][]net.Listener
	summary string
}

// Serve makes mux answer the network's methods until ctx ends. A proxy listener stands in for the interface where none can be had.
func Serve(ctx context.Context, mux *link.Mux, system System, proxy net.Listener, log io.Writer) {
	t := &tunnel{system: system, log: log, proxied: proxy != nil, ports: map[uint16][]net.Listener{}}
	t.calls.log, t.calls.waiting = t.note, map[uint64]chan answer{}
	wire.NetworkApply.Handle(mux, t.apply)
	wire.NetworkPackets.Handle(mux, t.carryPackets)
	wire.NetworkCalls.Handle(mux, t.calls.serve)
	wire.NetworkAnswer.Handle(mux, t.calls.answer)
	if t.proxied {
		go t.serveProxy(ctx, proxy)
	}
	context.AfterFunc(ctx, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.listen(nil)
	})
}

func (t *tunnel) note(text string) {
	_, _ = fmt.Fprintln(t.log, time.Now().Format(time.TimeOnly), text)
}

func (t *tunnel) apply(_ context.Context, settings wire.NetworkSettings) ([]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.summary != settings.Summary {
		t.summary = settings.Summary
		t.note(t.summary)
	}
	problems := t.listen(settings.HostPorts)
	if err := t.system.Trust(settings.Certificates); err != nil {
		problems = append(problems, fmt.Sprintf("Its certificates could not be changed: %v.", err))
	}
	return problems, nil
}

func (t *tunnel) carryPackets(_ context.Context, _ link.None, s *link.Stream) error {
	if t.proxied {
		return s.Send(wire.Tunnel{Proxied: true})
	}
	t.attached.Lock()
	defer t.attached.Unlock()
	orphans := listOrphans()
	device, err := t.system.OpenInterface()
	if err != nil {
		return err
	}
	defer device.Close()
	if err := s.Send(wire.Tunnel{Orphans: orphans}); err != nil {
		return err
	}
	go func() {
		packet := make([]byte, wire.TunnelMTU)
		for {
			n, err := device.Read(packet)
			if err == nil {
				_, err = s.Write(packet[:n])
			}
			if err != nil {
				return
			}
		}
	}()
	packet := make([]byte, wire.TunnelMTU)
	for {
		n, err := s.Read(packet)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = device.Write(packet[:n]) // A packet may be lost.
	}
}
