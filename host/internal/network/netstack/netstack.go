// Package netstack ends a guest's IP packets in gVisor's network stack, and hands each flow to the dialer.
// No packet of a guest's ever reaches a real interface.
package netstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"sync"

	"gvisor.dev/gvisor/pkg/buffer"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/header"
	"gvisor.dev/gvisor/pkg/tcpip/link/channel"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv6"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
	"gvisor.dev/gvisor/pkg/tcpip/transport/udp"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	nic = 1
	// queuedPackets is how many may wait for the link.
	queuedPackets = 4096
	// windowBytes is what one connection may hold in each direction.
	windowBytes = 256 << 10
)

// Dialer is the way out.
type Dialer interface {
	Peer(name string) (netip.Addr, bool)
	Resolve(ctx context.Context, name string) error
	Serve(ctx context.Context, t journal.Target, use func(context.Context, duplex.Conn)) error
}

type netstack struct {
	*stack.Stack
	ctx    context.Context
	link   *channel.Endpoint
	dialer Dialer
	names  names
	// datagrams bounds the UDP flows and queries that are being handled.
	datagrams chan struct{}
	// unreachable holds the UDP flows whose packet is being replayed in order to be refused.
	unreachable sync.Map
}

// Run serves the packets of a guest, one in each Read and Write, until it stops sending. Once ctx ends,
// Run sends what is queued and half-closes, so that the guest learns of connections that were reset.
func Run(ctx context.Context, guest duplex.Conn, dialer Dialer, orphans []wire.Flow) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &netstack{
		ctx: ctx, dialer: dialer, link: channel.New(queuedPackets, wire.TunnelMTU, ""), datagrams: make(chan struct{}, 2*limits.Connections),
		Stack: stack.New(stack.Options{
			NetworkProtocols:   []stack.NetworkProtocolFactory{ipv4.NewProtocol, ipv6.NewProtocol},
			TransportProtocols: []stack.TransportProtocolFactory{tcp.NewProtocol, udp.NewProtocol},
		}),
	}
	defer s.link.Close()
	defer s.Destroy()
	if err := s.configure(); err != nil {
		return err
	}
	resolver, err := s.listenDNS()
	if err != nil {
		return err
	}
	defer resolver.Close()
	for _, flow := range orphans[:min(len(orphans), limits.Connections)] {
		s.provoke(flow)
	}
	go s.send(guest)
	defer cancel()
	packet := make([]byte, wire.TunnelMTU)
	for {
		n, err := guest.Read(packet)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		s.receive(packet[:n])
	}
}

func (s *netstack) configure() error {
	s.link.LinkEPCapabilities = stack.CapabilityRXChecksumOffload
	s.SetTransportProtocolHandler(tcp.ProtocolNumber, tcp.NewForwarder(s.Stack, windowBytes, 2*limits.Connections, s.forwardTCP).HandlePacket)
	s.SetTransportProtocolHandler(udp.ProtocolNumber, s.forwardUDP)
	s.SetRouteTable([]tcpip.Route{{Destination: header.IPv4EmptySubnet, NIC: nic}, {Destination: header.IPv6EmptySubnet, NIC: nic}})
	for _, err := range []tcpip.Error{
		s.SetTransportProtocolOption(tcp.ProtocolNumber, &tcpip.TCPSendBufferSizeRangeOption{Min: windowBytes, Default: windowBytes, Max: windowBytes}),
		s.SetTransportProtocolOption(tcp.ProtocolNumber, &tcpip.TCPReceiveBufferSizeRangeOption{Min: windowBytes, Default: windowBytes, Max: windowBytes}),
		// The link neither delays nor repeats packets, and a closed connection must hold nothing.
		s.SetTransportProtocolOption(tcp.ProtocolNumber, new(tcpip.TCPTimeWaitTimeoutOption(0))),
		s.CreateNIC(nic, s.link), s.SetPromiscuousMode(nic, true), s.SetSpoofing(nic, true),
	} {
		if err != nil {
			return fmt.Errorf("set up the network stack: %s", err)
		}
	}
	return nil
}

// receive takes only whole TCP and UDP packets for one machine. The stack would answer a ping for any address, true or not.
func (s *netstack) receive(packet []byte) {
	var (
		protocol  tcpip.NetworkProtocolNumber
		transport tcpip.TransportProtocolNumber
		to        tcpip.Address
	)
	if v4 := header.IPv4(packet); v4.IsValid(len(packet)) && !v4.More() && v4.FragmentOffset() == 0 {
		protocol, transport, to = ipv4.ProtocolNumber, v4.TransportProtocol(), v4.DestinationAddress()
	} else if v6 := header.IPv6(packet); v6.IsValid(len(packet)) {
		protocol, transport, to = ipv6.ProtocolNumber, v6.TransportProtocol(), v6.DestinationAddress()
	}
	if addr := toAddr(to); transport != tcp.ProtocolNumber && transport != udp.ProtocolNumber || !addr.IsGlobalUnicast() && !addr.IsLinkLocalUnicast() {
		return
	}
	buffered := stack.NewPacketBuffer(stack.PacketBufferOptions{Payload: buffer.MakeWithData(packet)})
	s.link.InjectInbound(protocol, buffered)
	buffered.DecRef()
}

func (s *netstack) send(guest duplex.Conn) {
	for {
		packet := s.link.ReadContext(s.ctx)
		if packet == nil {
			packet = s.link.Read()
		}
		if packet == nil {
			_ = guest.CloseWrite()
			return
		}
		view := packet.ToView()
		packet.DecRef()
		_, err := guest.Write(view.AsSlice())
		view.Release()
		if err != nil {
			return
		}
	}
}

// provoke ends a connection that the guest had through an earlier stack. Only a reset with the right number
// would do that, so it sends a stray SYN: the guest answers with its numbers (RFC 5961), and the stack resets that.
func (s *netstack) provoke(flow wire.Flow) {
	from, to := fromAddr(flow.Remote.Addr()), fromAddr(flow.Local.Addr())
	if from.Len() != to.Len() || to.Len() == 0 {
		return
	}
	protocol := ipv6.ProtocolNumber
	if flow.Local.Addr().Is4() {
		protocol = ipv4.ProtocolNumber
	}
	route, err := s.FindRoute(nic, from, to, protocol, false)
	if err != nil {
		return
	}
	defer route.Release()
	packet := stack.NewPacketBuffer(stack.PacketBufferOptions{ReserveHeaderBytes: header.TCPMinimumSize + int(route.MaxHeaderLength())})
	defer packet.DecRef()
	syn := header.TCP(packet.TransportHeader().Push(header.TCPMinimumSize))
	syn.Encode(&header.TCPFields{SrcPort: flow.Remote.Port(), DstPort: flow.Local.Port(), DataOffset: header.TCPMinimumSize, Flags: header.TCPFlagSyn})
	syn.SetChecksum(^syn.CalculateChecksum(route.PseudoHeaderChecksum(tcp.ProtocolNumber, header.TCPMinimumSize)))
	_ = route.WritePacket(stack.NetworkHeaderParams{Protocol: tcp.ProtocolNumber, TTL: route.DefaultTTL()}, packet)
}

func toAddr(a tcpip.Address) netip.Addr {
	addr, _ := netip.AddrFromSlice(a.AsSlice())
	return addr
}

func fromAddr(a netip.Addr) tcpip.Address { return tcpip.AddrFromSlice(a.AsSlice()) }
