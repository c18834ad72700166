package network

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/dialer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// pipes is a system whose every connection stays open and leads nowhere.
type pipes struct{ dialed atomic.Int64 }

func (*pipes) Lookup(context.Context, string) ([]netip.Addr, error) { return nil, nil }
func (*pipes) Networks() ([]netip.Prefix, error)                    { return nil, nil }

func (p *pipes) Dial(context.Context, string, string) (net.Conn, error) {
	p.dialed.Add(1)
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	return near, nil
}

// face serves a guest that has only the host port 3000, and returns its end of the calls.
func face(t *testing.T, answer func(context.Context, uint64, *link.Stream) error) (calls *link.Stream, system *pipes, j *job) {
	system, mux, opened := new(pipes), link.NewMux(), make(chan *link.Stream, 1)
	wire.NetworkAnswer.Handle(mux, answer)
	wire.NetworkCalls.Handle(mux, func(ctx context.Context, _ link.None, s *link.Stream) error {
		opened <- s
		_ = s.Send(wire.NetworkCall{})
		<-ctx.Done()
		return nil
	})
	guest := linktest.Dial(t, mux)
	out := &outlet{journal: journal.New("dev", func(apitype.NetworkDetail, error) error { return nil }, func(string) {})}
	out.dialer = dialer.New(system, out.journal)
	out.dialer.Set(t.Context(), policy.New(apitype.Config{HostPorts: []uint16{3000}}), nil)
	j, _, err := start(t.Context(), guest, wire.NetworkCalls, func(ctx context.Context, s *link.Stream, _ wire.NetworkCall) { out.serveCalls(ctx, guest, s) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.stop)
	return <-opened, system, j
}

func TestAGuestGetsOnlyItsPortAndOnlySoOften(t *testing.T) {
	answered := make(chan uint64, limits.Connections+10)
	calls, system, _ := face(t, func(ctx context.Context, id uint64, _ *link.Stream) error {
		answered <- id
		<-ctx.Done()
		return nil
	})
	refused := func(host string, port uint16, why string) {
		t.Helper()
		var note wire.NetworkNote
		_ = calls.Send(wire.NetworkCall{ID: 1, Host: host, Port: port})
		if err := calls.Recv(&note); err != nil || !note.Forbidden || !strings.Contains(note.Text, why) {
			t.Fatalf("%s:%d gave %+v, %v", host, port, note, err)
		}
	}
	refused("localhost", 22, "--host-port 22")
	refused("localhost", limits.FirstConsolePort, "console")
	refused("example.com", 3000, "--allow-host example.com:3000")
	for range limits.Connections {
		_ = calls.Send(wire.NetworkCall{ID: 2, Host: "localhost", Port: 3000})
		<-answered
	}
	before := system.dialed.Load()
	refused("localhost", 3000, "at its limit")
	if system.dialed.Load() != before {
		t.Error("a connection past the limit was dialed")
	}
}

func TestALargeMessageEndsItsStream(t *testing.T) {
	ended := make(chan error, 1)
	calls, _, j := face(t, func(_ context.Context, _ uint64, s *link.Stream) error {
		_ = s.Send(link.Blob{Data: make([]byte, messageBytes+1)})
		_, err := io.ReadAll(s)
		ended <- err
		return nil
	})
	_ = calls.Send(wire.NetworkCall{ID: 1, Host: "localhost", Port: 3000})
	if <-ended == nil {
		t.Error("the connection ended cleanly")
	}
	_ = calls.Send(wire.NetworkCall{ID: 2, Host: strings.Repeat("a", callBytes)})
	<-j.done
}
