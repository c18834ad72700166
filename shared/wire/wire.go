// Package wire declares the methods that the host calls on a guest, and their messages.
// Each file holds one capability. A request that is also a tool's arguments carries that tool's schema in its tags.
package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// Paths inside the guest that the host names.
const (
	AgentPath    = "/usr/local/bin/computer-guestagent"
	SettingsPath = "/etc/computer.json"
	Home         = "/home/user"
	Workspace    = "/workspace"
)

// Role is the agent's first argument when the host runs it to reach a guest.
type Role string

const (
	// RoleAttach relays standard input and output to the worker, which runs as the desktop user.
	RoleAttach Role = "attach"
	// RoleAdmin serves a link on standard input and output as root, for the owner's `exec --root`.
	RoleAdmin Role = "admin"
)

// Settings is the file at SettingsPath, which PID 1 reads at each start.
type Settings struct {
	UID      int    `json:"uid"`
	GID      int    `json:"gid"`
	Screen   Size   `json:"screen"`
	Timezone string `json:"timezone"`
	Locale   string `json:"locale"`
	// Mounts gives the inode that a copy must find at each mount, or zero for any.
	Mounts map[string]uint64 `json:"mounts,omitempty"`
}

// Hello answers once the desktop takes input.
const Hello link.Method[link.None, Greeting] = "hello"

// Greeting is what a guest knows of itself.
type Greeting struct {
	Screen Size `json:"screen"`
	// Limits are read back from the guest's cgroup; zero means that none is enforced.
	Limits Resources `json:"limits"`
	// BrowserSandbox is whether the guest may make the namespaces that Chromium's sandbox needs.
	BrowserSandbox bool `json:"browserSandbox"`
}

// Resources are the limits of one computer.
type Resources struct {
	CPUs        float64 `json:"cpus"`
	MemoryBytes int64   `json:"memoryBytes"`
	Processes   int64   `json:"processes"`
}
