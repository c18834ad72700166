package wire

import (
	"net/netip"

	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	// NetworkApply gives the guest its host ports and certificates, and returns what it could not do.
	NetworkApply link.Method[NetworkSettings, []string] = "network.apply"
	// NetworkCalls carries a NetworkCall from the guest for each connection to a host port or the proxy, and NetworkNotes to it.
	// The guest first sends an empty call, once it is ready.
	NetworkCalls link.Channel[link.None] = "network.calls"
	// NetworkAnswer carries the bytes of the admitted call with that id.
	NetworkAnswer link.Channel[uint64] = "network.answer"
	// NetworkPackets gives the guest an interface for as long as it lasts. The guest sends Tunnel, and from then on each message is one IP packet.
	NetworkPackets link.Channel[link.None] = "network.packets"
)

// NetworkLog is the channel of connections and refusals.
const NetworkLog = "network"

// The tunnel's addresses. 198.18.0.0/15 is set aside for tests of networks, so no real host is hidden by it.
const (
	TunnelResolver = "198.18.0.1"
	TunnelGuest    = "198.18.0.2"
	TunnelGuest6   = "fd63:6d63:7000::2"
	// FirstMeshAddress begins the addresses of copies in meshes, which run to the end of its /24.
	FirstMeshAddress = "198.18.0.10"
	// TunnelMTU is nearly the largest packet, since each one costs the same and none meets a wire.
	TunnelMTU = 65520
)

// IsMeshAddress reports whether an address is one that a copy may have.
func IsMeshAddress(addr netip.Addr) bool {
	first := netip.MustParseAddr(FirstMeshAddress)
	return netip.PrefixFrom(first, 24).Contains(addr) && !addr.Less(first)
}

// NetworkSettings is the guest's part of the policy. The host enforces the policy without it.
type NetworkSettings struct {
	HostPorts []uint16 `json:"hostPorts"`
	// Certificates are in DER form.
	Certificates [][]byte `json:"certificates"`
	// Summary is a line for the log.
	Summary string `json:"summary"`
}

// NetworkCall asks for a TCP connection.
type NetworkCall struct {
	ID   uint64 `json:"id"`
	Host string `json:"host"`
	Port uint16 `json:"port"`
}

// NetworkNote is why the call with that id has failed or, with no id, a line for the log.
type NetworkNote struct {
	ID        uint64 `json:"id,omitempty"`
	Text      string `json:"text"`
	Forbidden bool   `json:"forbidden,omitempty"`
}

// Tunnel is what came of asking for an interface.
type Tunnel struct {
	// Proxied means that the guest can have none, and that its programs use a proxy on its loopback.
	Proxied bool `json:"proxied,omitempty"`
	// Orphans are the guest's connections through an earlier tunnel, which still wait for it.
	Orphans []Flow `json:"orphans,omitempty"`
}

// Flow is a TCP connection as the guest sees it.
type Flow struct {
	Local  netip.AddrPort `json:"local"`
	Remote netip.AddrPort `json:"remote"`
}
