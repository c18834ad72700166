package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type info struct {
	ComputerID  string `json:"computerId"`
	WorkspaceID string `json:"workspaceId"`
	Name        string `json:"name"`
	// Screen is the size of a screenshot, which is the space of all coordinates.
	Screen     scaledSize `json:"screen"`
	RealScreen wire.Size  `json:"realScreen,omitzero"`
	Monitors   []wire.Box `json:"monitors,omitempty"`
	Workspace  string     `json:"workspace,omitempty"`
	Network    string     `json:"network"`
	// AllowHosts and HostPorts are reached on any network, offline too.
	AllowHosts []string         `json:"allowHosts,omitempty"`
	HostPorts  []uint16         `json:"hostPorts,omitempty"`
	Grant      grantInfo        `json:"grant"`
	Lease      leaseInfo        `json:"lease"`
	Consent    consentInfo      `json:"consent"`
	Windows    []wire.Window    `json:"windows"`
	Pointer    wire.Point       `json:"pointer"`
	OwnDesktop *ownDesktop      `json:"ownersDesktop,omitempty"`
	Secrets    []apitype.Secret `json:"secrets,omitempty"`
}

type scaledSize struct {
	wire.Size
	Scale float64 `json:"scale"`
}

type grantInfo struct {
	ConnectionID string         `json:"connectionId,omitempty"`
	Label        string         `json:"label"`
	Access       apitype.Access `json:"access"`
}

type leaseInfo struct {
	apitype.Lease
	Yours bool `json:"yours"`
}

type consentInfo struct {
	Required bool `json:"required"`
	// Given is whether the caller may act now.
	Given bool `json:"given"`
}

func computerInfo() *Tool {
	return define(Spec{
		Name: "computer_info", Access: apitype.Read, Effect: Looks,
		Description: "Describe this Linux computer: ids, screen size, network, your access, who has control, open windows and the pointer. Call it first.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		desktop, err := ask(ctx, c, wire.Describe, link.None{})
		if err != nil {
			return Result{}, err
		}
		lease, busy := c.Leases.Status(c.Computer.ID, c.Holder)
		config := c.Computer.Config()
		i := info{
			ComputerID: c.Computer.ID, WorkspaceID: c.Computer.WorkspaceID, Name: c.Computer.Name,
			Screen: scaledSize{desktop.View.Shot, desktop.View.Scale()}, Monitors: desktop.Monitors,
			Workspace: wire.Workspace, Network: config.Network, AllowHosts: config.AllowHosts, HostPorts: config.HostPorts,
			Grant:   grantInfo{ConnectionID: c.Holder.ConnectionID, Label: c.Holder.Label, Access: c.Access()},
			Lease:   leaseInfo{Lease: lease, Yours: lease.Held && !busy},
			Consent: consentInfo{Required: config.NeedsConsent(), Given: c.Consented(ctx) == nil},
			Windows: append([]wire.Window{}, desktop.Windows...), Pointer: desktop.Pointer,
		}
		for _, s := range c.Secrets.List(c.Computer.ID) {
			i.Secrets = append(i.Secrets, apitype.Secret{Name: s.Name, Sites: s.Sites, Apps: s.Apps})
		}
		if desktop.View.Screen != desktop.View.Shot {
			i.RealScreen = desktop.View.Screen
		}
		i.describeOwnDesktop(c)
		return Result{Value: i}, nil
	})
}
