package netstack

import (
	"bytes"
	"io"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"

	"github.com/computer-mcp/computer-mcp/host/internal/network/dialer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// queryBytes is more than any query needs.
const queryBytes = 1232

func (s *netstack) listenDNS() (io.Closer, error) {
	conn, err := gonet.DialUDP(s.Stack, &tcpip.FullAddress{NIC: nic, Addr: fromAddr(netip.MustParseAddr(wire.TunnelResolver)), Port: 53}, nil, ipv4.ProtocolNumber)
	if err != nil {
		return nil, err
	}
	go func() {
		buffer := make([]byte, queryBytes)
		for {
			n, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			if query := bytes.Clone(buffer[:n]); s.takeDatagram() {
				go func() {
					defer func() { <-s.datagrams }()
					if reply, err := s.answer(query); err == nil {
						_, _ = conn.WriteTo(reply, from)
					}
				}()
			}
		}
	}()
	return conn, nil
}

// answer gives an admitted name an IPv4 address, behind which the host dials either family. Other
// kinds of record are empty for every name, so nothing of such a query leaves the host.
func (s *netstack) answer(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	asked, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: asked.ID, Response: true, RecursionDesired: asked.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	if question.Type != dnsmessage.TypeA {
		return reply.Pack()
	}
	switch addr, err := s.resolve(strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))); {
	case err == nil:
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: addr.As4()},
		}}
	case fault.Is(err, fault.Forbidden) || strings.HasSuffix(err.Error(), dialer.NoSuchHost):
		reply.RCode = dnsmessage.RCodeNameError
	default:
		reply.RCode = dnsmessage.RCodeServerFailure
	}
	return reply.Pack()
}

func (s *netstack) resolve(name string) (netip.Addr, error) {
	// app.localhost is the guest itself (RFC 6761).
	if policy.IsLocalhost(name) {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), nil
	}
	if addr, ok := s.dialer.Peer(name); ok {
		return addr, nil
	}
	if err := s.dialer.Resolve(s.ctx, name); err != nil {
		return netip.Addr{}, err
	}
	return s.names.address(name), nil
}
