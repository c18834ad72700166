package network

import (
	"context"
	"net/netip"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/dialer"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// mesh leads a copy to the others that were started with the same mesh.
type mesh struct{ own *computer.Computer }

func (m mesh) Address(host string) (netip.Addr, bool) {
	if peer := m.own.Peer(host); peer != nil {
		return peer.Checkout().MeshAddress, true
	}
	return netip.Addr{}, false
}

func (m mesh) Dial(ctx context.Context, host string, port uint16) (dialer.Upstream, error) {
	peer := m.own.Peer(host)
	// What the owner opened to one copy is not for its peers. That includes its proxy, which is on a console's port.
	if peer == nil || policy.IsConsolePort(port) || slices.Contains(policy.New(peer.Config()).HostPorts(), port) {
		return nil, fault.New(fault.Forbidden, "that port is not the copy's own")
	}
	return peer.Connect(ctx, port)
}

// meshed reports whether the computer needs an interface even when it is offline.
func meshed(c *computer.Computer) bool {
	k := c.Checkout()
	return k != nil && k.Mesh != ""
}
