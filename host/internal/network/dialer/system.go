package dialer

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"os"
	"syscall"
)

// System is the host's network.
type System interface {
	Lookup(ctx context.Context, name string) ([]netip.Addr, error)
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	// Networks lists the host's addresses, each with the length of its network's prefix.
	Networks() ([]netip.Prefix, error)
}

// Host is the System of this machine.
type Host struct{}

// Lookup implements System.
func (Host) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

// Dial implements System.
func (Host) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Networks implements System.
func (Host) Networks() (own []netip.Prefix, err error) {
	addrs, err := net.InterfaceAddrs()
	for _, addr := range addrs {
		if network, err := netip.ParsePrefix(addr.String()); err == nil {
			// Some VPNs give a mask that covers much of the internet, which is no LAN.
			if bits := network.Addr().BitLen(); network.Bits() < min(bits/2, 48) {
				network = netip.PrefixFrom(network.Addr(), bits)
			}
			own = append(own, network)
		}
	}
	return own, err
}

// NoSuchHost is the failure of a name that does not exist.
const NoSuchHost = "no such host"

// plainError is a failure whose text may be shown to the guest.
type plainError string

func (e plainError) Error() string { return string(e) }

// explain leaves out the addresses that an error names, which may be the host's resolver or proxy.
func explain(err error) string {
	if plain, ok := errors.AsType[plainError](err); ok {
		return string(plain)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return NoSuchHost
		}
		return "the host's resolver does not answer"
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	if errors.Is(err, context.DeadlineExceeded) || os.IsTimeout(err) {
		return "no answer came in time"
	}
	return "the connection ended early"
}
