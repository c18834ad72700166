package apitype

import (
	"fmt"
	"strings"
)

// The networks of a computer.
const (
	Offline  = "offline"
	Internet = "internet"
	LAN      = "lan"
)

// Certificate is one that a computer trusts besides the public authorities.
type Certificate struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	DER    []byte `json:"der"`
}

// ReachesOutside reports whether the computer may connect to anything but its host ports.
func (c Config) ReachesOutside() bool { return c.Network != Offline || len(c.AllowHosts) > 0 }

// NetworkSummary says in one line what the computer may reach.
func (c Config) NetworkSummary() string {
	var more []string
	more = append(more, c.AllowHosts...)
	for _, port := range c.HostPorts {
		more = append(more, fmt.Sprintf("the host's localhost:%d", port))
	}
	switch {
	case more == nil:
		return c.Network
	case c.Network == Offline:
		return "only " + strings.Join(more, ", ")
	}
	return c.Network + ", and " + strings.Join(more, ", ")
}
