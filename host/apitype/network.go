package apitype

import (
	"fmt"
	"strings"
	"time"
)

// The networks of a computer.
const (
	Offline  = "offline"
	Internet = "internet"
	LAN      = "lan"
	// HostNetwork is that of the owner's own desktop, which no policy filters.
	HostNetwork = "host"
)

// Certificate is one that a computer trusts besides the public authorities.
type Certificate struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	DER    []byte `json:"der"`
}

// String gives its name and the start of its fingerprint.
func (c Certificate) String() string { return fmt.Sprintf("%s (%.16s)", c.Name, c.SHA256) }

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

// NetworkTool is the tool of the rows that a computer's connections leave in Activity. Their actor is "guest".
const NetworkTool = "network"

// NetworkDetail is the detail of such a row. Its outcome is ok, forbidden, or unavailable if nothing answered.
type NetworkDetail struct {
	Host     string `json:"host" doc:"* stands for refusals that came too fast to list"`
	Port     uint16 `json:"port,omitempty" doc:"Absent for a look-up"`
	Protocol string `json:"protocol,omitempty" enum:"tcp,udp,dns"`
	HostPort bool   `json:"hostPort,omitempty" doc:"The host's localhost, by --host-port"`
	Reason   string `json:"reason,omitempty" enum:"not_allowed,not_public,not_in_mesh,console,invalid,too_many"`
	Count    int    `json:"count,omitempty" doc:"How many the row stands for; absent for one"`
	Repeat   bool   `json:"repeat,omitempty" doc:"The row sums up those that followed an equal one"`
}

// Refusal is a destination that a computer was refused lately, and still would be.
type Refusal struct {
	NetworkDetail
	At      time.Time `json:"at"`
	Command string    `json:"command,omitempty" doc:"The command that admits it, if any does"`
	Admit   string    `json:"admit,omitempty" doc:"For a public host, an allowHost value that admits it and cannot lead to the host or the LAN"`
}
