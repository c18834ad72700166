package wire

import (
	"slices"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	// RoleDisplay serves one link, on the socket that is its standard input, for the owner's own $DISPLAY.
	// Its working directory is its own, and holds DisplayFile.
	RoleDisplay Role = "display"
	// RoleProbe prints a Probe of $DISPLAY, and changes nothing.
	RoleProbe Role = "display-probe"
)

// What the agent's folder holds.
const (
	DisplayFile      = "display.json"
	DisplayWorkspace = "workspace"
	DisplayLogs      = "logs"
)

// The groups of tools that are off on the owner's desktop unless asked for.
const (
	TerminalTools = "terminal"
	FileTools     = "files"
	BrowserTools  = "browser"
)

// TitlePrefix begins a window pattern that is part of a title. Any other is a class or a program, with * for any text.
const TitlePrefix = "title:"

// Display is the settings of a computer that is the owner's own desktop.
type Display struct {
	Name    string   `json:"name" example:":0"`
	Tools   []string `json:"tools" doc:"The groups that are on, of terminal, files and browser"`
	Guarded []string `json:"guarded" doc:"Windows that get no keys and no clicks"`
	Blocked []string `json:"blocked" doc:"Windows that also stop all other input while they have the keyboard"`
}

// Serves reports whether a group of tools is on. A nil Display is a container, where all are.
func (d *Display) Serves(group string) bool { return d == nil || slices.Contains(d.Tools, group) }

// Off is the refusal of what belongs to a group that is off, on the computer of this name.
func Off(group, computer string) *fault.Error {
	return fault.New(fault.Forbidden, "this computer is its owner's own desktop, where the %s tools are off", group).
		Try("The owner can turn them on with `computer-mcp configure --name %s --tools %s`.", computer, group)
}

// DisplaySettings is the content of DisplayFile.
type DisplaySettings struct {
	Display
	// Computer is the computer's name, for the commands that refusals give.
	Computer string `json:"computer"`
}

// Probe says whether a display can be used.
type Probe struct {
	Screen   Size         `json:"screen"`
	Monitors int          `json:"monitors"`
	Problem  *fault.Error `json:"problem,omitempty"`
}

// WatchCorners sends one message when it is ready, and one each time the owner pushes the pointer into a corner.
// The agent sends no input unless it is open, nor from a push until the host has answered that with a message.
const WatchCorners link.Channel[link.None] = "display.corners"

// OnWayland is the problem of a desktop that X11 programs cannot drive.
func OnWayland() *fault.Error {
	return fault.New(fault.Unavailable, "this desktop runs on Wayland, which lets no X11 program see or drive its other windows").
		Try("Choose an X11 session at the login screen, name another X server with --display, or use a container.")
}
