package netstack

import (
	"context"
	"time"

	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/udp"
	"gvisor.dev/gvisor/pkg/waiter"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (s *netstack) target(protocol string, id stack.TransportEndpointID) (journal.Target, bool) {
	host, ok := s.names.host(toAddr(id.LocalAddress))
	return journal.Target{Protocol: protocol, Host: host, Port: id.LocalPort}, ok
}

// forwardTCP answers a SYN only once the destination has, so that a refusal is a refused connection.
func (s *netstack) forwardTCP(request *tcp.ForwarderRequest) {
	target, ok := s.target(journal.TCP, request.ID())
	if !ok || s.dialer.Serve(s.ctx, target, func(ctx context.Context, out duplex.Conn) { carry(ctx, request, out) }) != nil {
		request.Complete(true)
	}
}

func carry(ctx context.Context, request *tcp.ForwarderRequest, out duplex.Conn) {
	var events waiter.Queue
	closing, closed := waiter.NewChannelEntry(waiter.EventHUp)
	events.EventRegister(&closing)
	endpoint, err := request.CreateEndpoint(&events)
	request.Complete(err != nil)
	if err != nil {
		return
	}
	// A guest forgets a half-closed connection without a word.
	endpoint.SocketOptions().SetKeepAlive(true)
	_ = endpoint.SetSockOpt(new(tcpip.KeepaliveIdleOption(time.Minute)))
	in := guestConn{gonet.NewTCPConn(&events, endpoint), endpoint}
	defer in.Close()
	defer in.Reset()
	duplex.Join(ctx, in, out)
	// The connection counts against the limit until the guest has taken its last bytes.
	select {
	case <-closed:
	case <-ctx.Done():
	}
}

type guestConn struct {
	*gonet.TCPConn
	endpoint tcpip.Endpoint
}

func (c guestConn) Reset() { c.endpoint.Abort() }

// forwardUDP takes the first packet of a flow. If it returns false, the stack answers that the port is unreachable.
func (s *netstack) forwardUDP(id stack.TransportEndpointID, packet *stack.PacketBuffer) bool {
	target, ok := s.target(journal.UDP, id)
	if _, refused := s.unreachable.Load(id); refused || !ok || !s.takeDatagram() {
		return false
	}
	view := packet.ToView()
	var events waiter.Queue
	var endpoint tcpip.Endpoint
	udp.NewForwarder(s.Stack, func(request *udp.ForwarderRequest) { endpoint, _ = request.CreateEndpoint(&events) }).HandlePacket(id, packet)
	go func() {
		defer func() { <-s.datagrams }()
		defer view.Release()
		if endpoint == nil {
			return
		}
		in := gonet.NewUDPConn(&events, endpoint)
		err := s.dialer.Serve(s.ctx, target, func(ctx context.Context, out duplex.Conn) { relay(ctx, duplex.Socket{Conn: in}, out) })
		_ = in.Close()
		if err != nil {
			s.unreachable.Store(id, true)
			s.receive(view.AsSlice())
			s.unreachable.Delete(id)
		}
	}()
	return true
}

func (s *netstack) takeDatagram() bool {
	select {
	case s.datagrams <- struct{}{}:
		return true
	default:
		return false
	}
}

// relay passes datagrams both ways until the flow falls silent.
func relay(ctx context.Context, in, out duplex.Conn) {
	ctx, end := context.WithCancel(ctx)
	idle := time.AfterFunc(limits.DatagramIdle, end)
	defer idle.Stop()
	pass := func(to, from duplex.Conn) {
		defer end()
		datagram := make([]byte, wire.TunnelMTU)
		for {
			n, err := from.Read(datagram)
			if err != nil {
				return
			}
			idle.Reset(limits.DatagramIdle)
			_, _ = to.Write(datagram[:n]) // A datagram may be lost.
		}
	}
	go pass(in, out)
	go pass(out, in)
	<-ctx.Done()
}
