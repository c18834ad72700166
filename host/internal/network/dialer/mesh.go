package dialer

import (
	"context"
	"net/netip"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Mesh is the other computers that one may reach, whatever its policy.
type Mesh interface {
	// Address finds a member by its normalized name or its address.
	Address(host string) (netip.Addr, bool)
	Dial(ctx context.Context, host string, port uint16) (Upstream, error)
}

// Peer returns the address of the mesh's member with that name.
func (d *Dialer) Peer(name string) (netip.Addr, bool) {
	if d.Mesh == nil {
		return netip.Addr{}, false
	}
	return d.Mesh.Address(name)
}

// connectPeer reports false for a target that is the policy's to judge. No mesh's address ever is.
func (d *Dialer) connectPeer(ctx context.Context, t journal.Target) (_ Upstream, _ journal.Result, handled bool) {
	_, member := d.Peer(t.Host)
	if !member || t.Protocol != journal.TCP {
		addr, _ := netip.ParseAddr(t.Host)
		return nil, journal.Result{Refused: policy.NotInMesh}, member || wire.IsMeshAddress(addr)
	}
	if d.journal.Pace(ctx, t) != nil {
		return nil, journal.Result{Refused: policy.TooMany}, true
	}
	conn, err := d.Mesh.Dial(ctx, t.Host, t.Port)
	switch {
	case fault.Is(err, fault.Forbidden):
		return nil, journal.Result{Refused: policy.NotInMesh}, true
	case err != nil:
		return nil, journal.Result{Failure: "that copy is stopped, or nothing listens on the port"}, true
	}
	return conn, journal.Result{}, true
}
