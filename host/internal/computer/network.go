package computer

import (
	"cmp"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/cacert"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Env returns the variables that the owner's shell last brought, among them its proxy settings.
func (c *Computer) Env() map[string]string {
	_, place := c.settings()
	return place.Caller.Env
}

func applyNetwork(c *apitype.Config, change apitype.Change) (err error) {
	for _, text := range change.AllowHost {
		// Lists are split at commas, and the rest of a path must not become a host.
		if match(`://[^/\s]*/[^\s,]+,\S`, text) != nil {
			return fault.New(fault.InvalidArgument, "%.300q may be one URL or a list", text).Try("Leave out the path: a host is allowed whole.")
		}
	}
	if err := cmp.Or(
		set(&c.Network, change.Network, parseNetwork),
		edit(&c.AllowHosts, change.AllowHost, change.RemoveAllowHost, parseAllowHost),
		edit(&c.HostPorts, change.HostPort, change.RemoveHostPort, policy.ParseHostPort),
	); err != nil {
		return err
	}
	if len(c.AllowHosts) > limits.AllowedHosts || len(c.HostPorts) > limits.HostPorts {
		return fault.New(fault.TooLarge, "a computer can have at most %d allowed hosts and %d host ports", limits.AllowedHosts, limits.HostPorts).
			Try("Use a wildcard such as *.example.com, or --network internet or lan.")
	}
	c.CACerts, err = cacert.Edit(c.CACerts, change.CACert, change.RemoveCACert)
	return err
}

func parseNetwork(text string) (string, error) {
	switch mode := strings.ToLower(strings.TrimSpace(text)); mode {
	case apitype.Offline, apitype.Internet, apitype.LAN:
		return mode, nil
	}
	return "", fault.New(fault.InvalidArgument, "there is no network %.80q", text).Try("Use --network offline, internet or lan. For named hosts only, give --allow-host alone.")
}

func parseAllowHost(text string) (string, error) {
	rule, err := policy.ParseRule(text)
	return rule.String(), err
}
