package apitype

import "time"

// Access is what a connection may do.
type Access string

// The kinds of access. Work includes read.
const (
	Read Access = "read"
	Work Access = "work"
)

// Allows reports whether a is enough for something that needs the other.
func (a Access) Allows(needed Access) bool { return a == needed || a == Work }

// Connection is a named grant to one computer, or to a fleet.
type Connection struct {
	ConnectionID string    `json:"connectionId"`
	ComputerID   string    `json:"computerId,omitempty"`
	Fleet        *Fleet    `json:"fleet,omitempty"`
	Label        string    `json:"label"`
	Access       Access    `json:"access" enum:"read,work"`
	File         string    `json:"file,omitempty" doc:"The file with its token, for mcp --connection"`
	CreatedAt    time.Time `json:"createdAt"`
	RevokedAt    time.Time `json:"revokedAt,omitzero"`
	Clients      int       `json:"clients" doc:"How many bridges are connected now"`
	LastSeenAt   time.Time `json:"lastSeenAt,omitzero" doc:"Its latest use since the daemon started"`
}

// NewConnection asks for a connection.
type NewConnection struct {
	Label  string `json:"label"`
	Access Access `json:"access" enum:"read,work"`
}

// ClientConfig is a connection's entry for one MCP client. It holds no credential.
type ClientConfig struct {
	Client string `json:"client"`
	Key    string `json:"key"`
	Text   string `json:"text"`
}

// ConnectionFile is the content of a connection's file.
type ConnectionFile struct {
	Home         string `json:"home"`
	ComputerID   string `json:"computerId,omitempty"`
	Fleet        bool   `json:"fleet,omitempty"`
	ConnectionID string `json:"connectionId"`
	Access       Access `json:"access"`
	Token        string `json:"token"`
}

// Readiness is the answer of `check`.
type Readiness struct {
	Result       string `json:"result" enum:"ready"`
	ComputerID   string `json:"computerId,omitempty" doc:"For a fleet, the computer that was checked, if one runs"`
	WorkspaceID  string `json:"workspaceId,omitempty"`
	Name         string `json:"name,omitempty"`
	ConnectionID string `json:"connectionId"`
	Access       Access `json:"access"`
	Tools        int    `json:"tools"`
	WorkState    string `json:"workState" enum:"read-only,needs-assignment,assigned,busy"`
}
