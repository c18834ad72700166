package netstack

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/header"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// stalled resolves only example.com, and never finishes a connection.
type stalled struct{ waiting atomic.Int64 }

func (*stalled) Resolve(_ context.Context, name string) error {
	if name != "example.com" {
		return fault.New(fault.Forbidden, "refused")
	}
	return nil
}

func (d *stalled) Serve(ctx context.Context, _ journal.Target, _ func(context.Context, duplex.Conn)) error {
	d.waiting.Add(1)
	<-ctx.Done()
	return ctx.Err()
}

// attach runs a stack, and returns the guest's end. Stopping waits for the stack to end.
func attach(d Dialer) (guest net.Conn, stop func()) {
	guest, host := net.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = Run(context.Background(), duplex.Socket{Conn: host}, d, []wire.Flow{{}})
	}()
	return guest, func() {
		_ = guest.Close()
		<-done
	}
}

func packet(protocol tcpip.TransportProtocolNumber, to string, payload []byte) []byte {
	ip := header.IPv4(append(make([]byte, header.IPv4MinimumSize), payload...))
	ip.Encode(&header.IPv4Fields{
		TotalLength: uint16(len(ip)), TTL: 64, Protocol: uint8(protocol),
		SrcAddr: fromAddr(netip.MustParseAddr(wire.TunnelGuest)), DstAddr: fromAddr(netip.MustParseAddr(to)),
	})
	ip.SetChecksum(^ip.CalculateChecksum())
	return ip
}

func syn(to string, from uint16) []byte {
	segment := make(header.TCP, header.TCPMinimumSize)
	segment.Encode(&header.TCPFields{SrcPort: from, DstPort: 80, DataOffset: header.TCPMinimumSize, Flags: header.TCPFlagSyn})
	return packet(header.TCPProtocolNumber, to, segment)
}

func datagram(to string, from, port uint16, payload []byte) []byte {
	udp := header.UDP(append(make([]byte, header.UDPMinimumSize), payload...))
	udp.Encode(&header.UDPFields{SrcPort: from, DstPort: port, Length: uint16(len(udp))})
	return packet(header.UDPProtocolNumber, to, udp)
}

func query(name string) []byte {
	text, _ := (&dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: dnsmessage.TypeA, Class: dnsmessage.ClassINET}}}).Pack()
	return datagram(wire.TunnelResolver, 1000, 53, text)
}

// exchange sends the packets, and returns the payload of the first that comes back.
func exchange(t *testing.T, guest net.Conn, packets ...[]byte) []byte {
	t.Helper()
	for _, p := range packets {
		_, _ = guest.Write(p)
	}
	reply := make([]byte, wire.TunnelMTU)
	if _, err := guest.Read(reply); err != nil {
		t.Fatal(err)
	}
	return header.IPv4(reply).Payload()
}

func TestOnlyAnAdmittedNameGetsAnAddress(t *testing.T) {
	guest, stop := attach(new(stalled))
	defer stop()
	for name, want := range map[string]int{"example.com.": 1, "app.localhost.": 1, "other.example.": 0} {
		var reply dnsmessage.Message
		if err := reply.Unpack(exchange(t, guest, query(name))[header.UDPMinimumSize:]); err != nil || len(reply.Answers) != want || (reply.RCode == dnsmessage.RCodeNameError) != (want == 0) {
			t.Errorf("%s: %v, %v", name, reply, err)
		}
	}
	// The ping must go unanswered, and an address that no name has must be refused.
	ping := packet(header.ICMPv4ProtocolNumber, "8.8.8.8", []byte{8, 0, 0xf7, 0xff, 0, 0, 0, 0})
	if reply := exchange(t, guest, ping, syn("198.18.9.9", 1000)); len(reply) < header.TCPMinimumSize || !header.TCP(reply).Flags().Contains(header.TCPFlagRst) {
		t.Errorf("the answer is % x", reply)
	}
}

func TestAFloodHoldsBoundedWork(t *testing.T) {
	d := new(stalled)
	guest, stop := attach(d)
	for port := range uint16(10_000) {
		_, _ = guest.Write(syn("8.8.8.8", port+1))
		_, _ = guest.Write(datagram("8.8.8.8", port+1, 443, nil))
	}
	stop()
	const most = 4 * limits.Connections
	for deadline := time.Now().Add(time.Minute); d.waiting.Load() < most && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	if got := d.waiting.Load(); got != most {
		t.Errorf("%d flows were taken", got)
	}
}

func TestNamesAreBoundedAndKeepTheirAddresses(t *testing.T) {
	var table, later names
	kept := table.address("kept.example")
	for i := range 3 * limits.NetworkNames {
		name := fmt.Sprint(i, ".example")
		if got, ok := table.host(table.address(name)); !ok || got != name {
			t.Fatalf("%s leads to %q", name, got)
		}
		if got, _ := table.host(kept); got != "kept.example" {
			t.Fatalf("a name in use now leads to %q", got)
		}
	}
	if len(table.byName) != limits.NetworkNames || len(table.byAddress) != limits.NetworkNames {
		t.Errorf("%d names and %d addresses are kept", len(table.byName), len(table.byAddress))
	}
	if later.address("first.example") == kept || later.address("kept.example") != kept {
		t.Error("another daemon gives the address to another name")
	}
}

func FuzzPackets(f *testing.F) {
	for _, seed := range [][]byte{syn("8.8.8.8", 1), datagram("8.8.8.8", 1, 443, []byte("x")), query("example.com."), {0x60}, {0x45}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, p []byte) {
		guest, stop := attach(new(stalled))
		defer stop()
		if _, err := guest.Write(p[:min(len(p), wire.TunnelMTU)]); err != nil {
			t.Fatal(err)
		}
		if _, err := guest.Write(syn("8.8.8.8", 2)); err != nil {
			t.Fatalf("the stack has ended: %v", err)
		}
	})
}

func (*stalled) Peer(string) (netip.Addr, bool) { return netip.Addr{}, false }
