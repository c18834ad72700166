package policy

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// special is what IANA's special-purpose registries list as not globally reachable, beyond what netip knows.
// Teredo is among them, and 168.63.129.16 is Azure's service for the machine itself.
var special = sync.OnceValue(func() (list []netip.Prefix) {
	for text := range strings.FieldsSeq(`0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15
		198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 3fff::/20`) {
		list = append(list, netip.MustParsePrefix(text))
	}
	return list
})

func within(list []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// reachable is false for what is no machine's own address. Systems take 0.0.0.0 to mean loopback.
func reachable(addr netip.Addr) bool {
	return addr.IsGlobalUnicast() || addr.IsLoopback() || addr.IsLinkLocalUnicast()
}

// IsPublic reports whether an address is on the internet, and not on one of the host's own networks.
func IsPublic(addr netip.Addr, own []netip.Prefix) bool {
	addr = addr.Unmap().WithZone("")
	if !addr.IsGlobalUnicast() || addr.IsPrivate() || within(special(), addr) || within(own, addr) {
		return false
	}
	b := addr.As16()
	switch {
	case addr.Is4():
		return true
	case [12]byte(b[:]) == [12]byte{0, 0x64, 0xff, 0x9b}: // NAT64
		return IsPublic(netip.AddrFrom4([4]byte(b[12:])), own)
	case b[0] == 0x20 && b[1] == 0x02: // 6to4
		return IsPublic(netip.AddrFrom4([4]byte(b[2:])), own)
	case [4]byte{b[8] &^ 2, b[9], b[10], b[11]} == [4]byte{0, 0, 0x5e, 0xfe} && !IsPublic(netip.AddrFrom4([4]byte(b[12:])), own): // ISATAP
		return false
	}
	// Only 2000::/3 is handed out, which leaves out the older ways to embed IPv4.
	return b[0]&0xe0 == 0x20
}
