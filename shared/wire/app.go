package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

const (
	// AppStart sets a copy's application up and runs it, unless that has been done since the worker started.
	AppStart link.Method[App, link.None] = "app.start"
	// AppRevive is AppStart, but also repeats a set-up that failed and the commands that have ended.
	AppRevive link.Method[App, link.None] = "app.revive"
	// AppAwait answers when the application's ports do, with what is amiss. A failed set-up is its error.
	AppAwait link.Method[link.None, []string] = "app.await"
	// Connect carries the bytes of a connection to that port of the guest's loopback. The guest first sends None, once it is made.
	Connect link.Channel[uint16] = "app.connect"
)

// SetupLog is the channel of a copy's set-up commands.
const SetupLog = "setup"

// App is what a copy runs.
type App struct {
	// For identifies the computer and its worktree, so that neither a snapshot's home folder nor a new worktree passes for one that is set up.
	For   string   `json:"for,omitempty"`
	Setup []string `json:"setup,omitempty"`
	// Run holds commands by the name of their log channel.
	Run   map[string]string `json:"run,omitempty"`
	Ports []uint16          `json:"ports,omitempty"`
	URL   string            `json:"url,omitempty"`
}
