// Package policy decides where a computer may connect. It is pure: it looks nothing up and dials nothing.
package policy

import (
	"net/netip"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Policy is a computer's network settings. The zero Policy admits nothing.
type Policy struct {
	mode      string
	rules     []Rule
	hostPorts []uint16
}

// New reads a computer's settings. A rule that cannot be read admits nothing.
func New(c apitype.Config) Policy {
	p := Policy{mode: c.Network, hostPorts: slices.Clone(c.HostPorts)}
	for _, text := range c.AllowHosts {
		switch rule, err := ParseRule(text); {
		case err != nil:
		case IsLocalhost(rule.Host):
			// The guest's localhost never leaves the guest, so only a listener there can admit this.
			p.hostPorts = append(p.hostPorts, rule.Port)
		default:
			p.rules = append(p.rules, rule)
		}
	}
	slices.Sort(p.hostPorts)
	p.hostPorts = slices.Compact(p.hostPorts)
	return p
}

// HostPorts are the ports of the host's localhost that are the guest's too.
func (p Policy) HostPorts() []uint16 { return p.hostPorts }

// IsHostPort reports whether a normalized host and a port are one of them.
func (p Policy) IsHostPort(host string, port uint16) bool {
	return (host == "localhost" || host == "127.0.0.1" || host == "::1") && slices.Contains(p.hostPorts, port)
}

// ForUDP returns the policy without its host ports, which are TCP's alone.
func (p Policy) ForUDP() Policy {
	p.hostPorts = nil
	return p
}

// Routed reports whether the guest needs a way out besides its host ports.
func (p Policy) Routed() bool { return p.open() || len(p.rules) > 0 }

func (p Policy) open() bool { return p.mode == apitype.Internet || p.mode == apitype.LAN }

// Resolves reports whether a normalized name may be looked up, since some port of it is admitted.
func (p Policy) Resolves(name string) bool {
	return p.open() || slices.ContainsFunc(p.rules, func(r Rule) bool { return r.names(name) })
}

// Reach is how far a destination may lead.
type Reach int

// The reaches, from the narrowest.
const (
	Nowhere Reach = iota
	PublicOnly
	Anywhere
)

// Reach judges a normalized host before it is looked up.
func (p Policy) Reach(host string, port uint16) Reach {
	if p.mode == apitype.LAN || p.IsHostPort(host, port) {
		return Anywhere
	}
	reach := Nowhere
	if p.open() {
		reach = PublicOnly
	}
	for _, r := range p.rules {
		if r.names(host) && (r.Port == 0 || r.Port == port) {
			if !r.Wildcard && !r.Public {
				return Anywhere
			}
			reach = PublicOnly
		}
	}
	return reach
}

// Verdict is why a connection is refused, or Admitted.
type Verdict string

// The verdicts.
const (
	Admitted Verdict = ""
	// NotAllowed is a host or a port that no rule names.
	NotAllowed Verdict = "not_allowed"
	// NotPublic is the host, its LAN or a link-local address.
	NotPublic Verdict = "not_public"
	// Console is a console's port on the host.
	Console Verdict = "console"
	// NotInMesh is another mesh's copy, or what a mesh does not carry.
	NotInMesh Verdict = "not_in_mesh"
	// Invalid is no one machine's name or address.
	Invalid Verdict = "invalid"
	// TooMany is past a limit of count or rate.
	TooMany Verdict = "too_many"
)

// Judge decides on a connection to the address that a normalized host led to. The host's own networks are in own.
func (p Policy) Judge(host string, to netip.AddrPort, own []netip.Prefix) Verdict {
	addr, port := to.Addr().Unmap().WithZone(""), to.Port()
	reach := p.Reach(host, port)
	onHost := addr.IsLoopback() || slices.ContainsFunc(own, func(network netip.Prefix) bool { return network.Addr() == addr })
	switch {
	case !reachable(addr) || port == 0:
		return Invalid
	case onHost && IsConsolePort(port):
		return Console
	case reach == Anywhere, reach == PublicOnly && p.Reach(addr.String(), port) == Anywhere:
		return Admitted
	case !IsPublic(addr, own):
		return NotPublic
	case reach == Nowhere:
		return NotAllowed
	}
	return Admitted
}
