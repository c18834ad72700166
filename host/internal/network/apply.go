package network

import (
	"context"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/audit"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/netstack"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// messageBytes is the largest message of a guest's on any of the network's streams.
	messageBytes = 128 << 10
	// farewell is how long a guest may take to see that connections, or its interface, have ended.
	farewell = 2 * time.Second
)

// network is one computer's.
type network struct {
	computer *computer.Computer
	audit    *audit.Log
	out      atomic.Pointer[outlet]
	problems atomic.Pointer[[]string]

	// The computer's turn guards what follows.
	guest          *link.Client
	calls, packets *job
}

// job serves one stream in the background.
type job struct {
	stream *link.Stream
	cancel func()
	done   chan struct{}
}

// start opens a channel and reads the guest's first message. The stream outlives ctx.
func start[First any](ctx context.Context, guest *link.Client, channel link.Channel[link.None], serve func(context.Context, *link.Stream, First)) (_ *job, first First, err error) {
	life, end := context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, end)()
	stream, err := channel.Open(life, guest, link.None{})
	if err == nil {
		stream.Limit(messageBytes)
		err = stream.Recv(&first)
	}
	if err != nil {
		end()
		return nil, first, err
	}
	serving, cancel := context.WithCancel(life)
	j := &job{stream: stream, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(j.done)
		defer end()
		serve(serving, stream, first)
	}()
	return j, first, nil
}

func (j *job) runs() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

func (j *job) stop() {
	if j == nil {
		return
	}
	j.cancel()
	select {
	case <-j.done:
	case <-time.After(farewell):
		_ = j.stream.Close()
	}
}

// apply brings the network in line with the settings. The policy holds at once, whatever the guest
// then does; what the guest fails to do becomes a warning, since a desktop without a network is still of use.
func (n *network) apply(ctx context.Context, guest *link.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.Connect)
	defer cancel()
	config := n.computer.Config()
	if config.Network == apitype.HostNetwork {
		return
	}
	p := policy.New(config)
	routed := p.Routed() || meshed(n.computer)
	connected := routed || len(p.HostPorts()) > 0
	if connected && guest != nil && n.out.Load() == nil {
		n.out.Store(newOutlet(n.computer, n.audit))
	}
	out := n.out.Load()
	if out != nil {
		closing, cancel := context.WithTimeout(ctx, farewell)
		defer cancel()
		out.dialer.Set(closing, p, n.computer.Env())
	}
	if guest != n.guest || !routed {
		n.packets.stop()
	}
	if guest != n.guest || !connected {
		n.calls.stop()
	}
	if n.guest = guest; guest == nil {
		return
	}
	var problems []string
	fail := func(err error) {
		if err != nil {
			log.Printf("the network of %s: %.500q", n.computer.Name, err)
			problems = append(problems, fmt.Sprintf("Its network is not set up: %.300s. Run `computer-mcp restart`.", err))
		}
	}
	var err error
	if connected && !n.calls.runs() {
		n.calls, _, err = start(ctx, guest, wire.NetworkCalls, func(ctx context.Context, s *link.Stream, _ wire.NetworkCall) { out.serveCalls(ctx, guest, s) })
		fail(err)
	}
	if routed && !n.packets.runs() {
		var tunnel wire.Tunnel
		n.packets, tunnel, err = start(ctx, guest, wire.NetworkPackets, out.servePackets)
		if fail(err); tunnel.Proxied {
			problems = append(problems, "This host gives the computer no TUN device, so its programs reach the outside by a proxy on its loopback. "+
				"Chromium, curl, git and ssh use it; a program that ignores http_proxy has no network.")
		}
	}
	settings := wire.NetworkSettings{HostPorts: p.HostPorts(), Summary: "network: " + config.NetworkSummary()}
	if !routed {
		settings.Summary += fmt.Sprintf(". Anything else fails inside the computer, and is not listed here. "+
			"The owner can admit a host with `computer-mcp configure --name %s --allow-host HOST`.", n.computer.Name)
	}
	for _, c := range config.CACerts {
		settings.Certificates = append(settings.Certificates, c.DER)
	}
	reported, err := wire.NetworkApply.Call(ctx, guest, settings)
	if connected || len(config.CACerts) > 0 {
		fail(err)
	}
	for _, problem := range reported[:min(len(reported), limits.HostPorts+1)] {
		problems = append(problems, fmt.Sprintf("%.500s", problem))
	}
	n.problems.Store(&problems)
}

func (out *outlet) servePackets(ctx context.Context, s *link.Stream, tunnel wire.Tunnel) {
	if !tunnel.Proxied {
		_ = netstack.Run(ctx, duplex.Stream{Stream: s}, out.dialer, tunnel.Orphans) // It ends with the link, which is replaced.
	}
}

func (n *network) warnings() []string {
	if problems := n.problems.Load(); problems != nil {
		return *problems
	}
	return nil
}

func (n *network) flush() {
	if out := n.out.Load(); out != nil {
		out.journal.Flush()
	}
}
