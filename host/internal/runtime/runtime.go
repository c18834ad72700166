// Package runtime says what the host needs from whatever runs computers. Drivers live below it.
// Every call may be repeated, and a driver touches only what carries the computer's id.
package runtime

import (
	"context"
	"io"
	"net"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Engine is where a computer runs. It is chosen at init, stored, and never changes by itself.
type Engine struct {
	Kind    string `json:"kind" doc:"embedded (the daemon's own Podman service), docker (any Docker Engine API) or display"`
	Context string `json:"context,omitempty" doc:"The Docker context that was named or in use"`
	Host    string `json:"host,omitempty" doc:"The engine's address"`
	CertDir string `json:"certDir,omitempty" doc:"The folder with the client's TLS files"`
}

// Caller is what a request brings from the user's shell, since the daemon has no environment of its own.
type Caller struct {
	// Env holds the variables that choose an engine or a base image: PATH, DOCKER_HOST, COMPUTER_MCP_BASE_IMAGE and so on.
	Env map[string]string `json:"env,omitempty"`
}

// Spec is all that a driver knows of a computer.
type Spec struct {
	ID   string
	Name string
	// Image replaces the built image when it is set.
	Image string
	// Base is the value of COMPUTER_MCP_BASE_IMAGE.
	Base      string
	Packages  []string
	Screen    wire.Size
	Timezone  string
	Locale    string
	Resources wire.Resources
	// Mounts are a copy's, and are set only for Start.
	Mounts []Mount
	// Display is set for the owner's own desktop, and then Env is the Caller's.
	Display *wire.Display
	Env     map[string]string
	// Customised makes Start refuse with confirm_required where other mounts would cost the system files.
	Customised bool
}

// Applied is a driver's note of what it last gave a computer, so that a start does only what is new.
// The host stores it and hands it back.
type Applied map[string]string

// State is what a driver sees of a computer.
type State struct {
	// Exists is false before the first start and after Remove.
	Exists  bool
	Running bool
	// Outdated is true when the spec asks for another image than the one that the computer was made from.
	Outdated bool
	// Reason says why a computer stopped, if it was not asked to.
	Reason string
}

// Runtime runs computers on one engine.
type Runtime interface {
	// Start makes whatever is missing (image, volume, container), brings the agent, settings and limits
	// up to date, and starts the computer. It replaces a container only for other mounts. Slow steps write lines to progress.
	// The note that it returns holds even after an error.
	Start(ctx context.Context, spec Spec, last Applied, progress io.Writer) (Applied, error)
	// Prepare makes the spec's image, so that a computer is replaced only once its new image exists.
	Prepare(ctx context.Context, spec Spec, progress io.Writer) error
	// Stop ends every process of the computer and keeps its files.
	Stop(ctx context.Context, id string) error
	// Remove deletes the container, and the volume too unless keepVolume is set.
	Remove(ctx context.Context, id string, keepVolume bool) error
	Inspect(ctx context.Context, spec Spec) (State, error)
	// Dial runs the agent as root in the given role, and returns its standard input and output.
	// The connection outlives ctx.
	Dial(ctx context.Context, id string, role wire.Role) (net.Conn, error)
	// Logs writes the last lines that PID 1 printed, which explain a computer that does not start.
	Logs(ctx context.Context, id string, lines int, w io.Writer) error
	Close() error
}

// Check is one finding of `doctor`.
type Check struct {
	Name   string `json:"name"`
	Result string `json:"result"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"`
}

// The results of a Check.
const (
	OK      = "ok"
	Warning = "warning"
	Blocked = "blocked"
)
