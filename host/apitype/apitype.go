// Package apitype holds the values of the owner API. The daemon, the Go SDK and `--json` all use them,
// and the OpenAPI description is made from their tags.
package apitype

import "time"

// Daemon describes the process that serves a catalog.
type Daemon struct {
	Running    bool      `json:"running"`
	PID        int       `json:"pid,omitempty"`
	Version    string    `json:"version,omitempty"`
	Built      time.Time `json:"built,omitzero"`
	Home       string    `json:"home"`
	ConsoleURL string    `json:"consoleUrl,omitempty"`
	Busy       []string  `json:"busy,omitempty" doc:"Work that keeps a newer build from replacing this daemon"`
}

// Event says that something changed and should be read again.
type Event struct {
	Topic      string `json:"topic"`
	ComputerID string `json:"computerId,omitempty"`
}

// Link is an address that works once, for a short time.
type Link struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Credential is the owner's bearer token for the console's port.
type Credential struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expiresAt"`
}
