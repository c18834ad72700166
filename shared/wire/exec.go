package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

const (
	// Exec runs a program for the owner. The caller sends ProcessInput and receives ProcessOutput.
	// A caller that leaves stops the program.
	Exec link.Channel[ExecRequest] = "exec"
	// TerminalAttach joins a shell on a PTY, which it starts if need be, with the messages of Exec.
	// A caller that leaves does not stop the shell.
	TerminalAttach link.Channel[TerminalRequest] = "terminal.attach"
	// TerminalList names the open terminals.
	TerminalList link.Method[link.None, []string] = "terminal.list"
	// TerminalClose ends a terminal and its programs.
	TerminalClose link.Method[TerminalRequest, link.None] = "terminal.close"
)

// InputWindow is how many messages with data a caller may have sent that are not yet Taken. Keeping to it
// means that a signal, a resize or the caller's leaving is never stuck behind input that nobody reads.
const InputWindow = 8

// ExecRequest is a program to run.
type ExecRequest struct {
	Command []string `json:"command"`
	// Dir is relative to the workspace.
	Dir string `json:"dir,omitempty"`
	// Env holds NAME=VALUE pairs that are added to the desktop's.
	Env []string `json:"env,omitempty"`
	// Terminal, if set, gives the program a PTY of that size.
	Terminal *TerminalSize `json:"terminal,omitempty"`
	// Root asks the host to run the program through the admin role.
	Root bool `json:"root,omitempty"`
}

// TerminalSize is in characters.
type TerminalSize struct {
	Cols uint16 `json:"cols"`
	Rows uint16 `json:"rows"`
}

// TerminalRequest names a terminal.
type TerminalRequest struct {
	ID   string       `json:"id"`
	Size TerminalSize `json:"size"`
}

// ProcessInput is one of: data for standard input, its end, a new size, or a signal such as SIGINT.
type ProcessInput struct {
	link.Blob
	End    bool          `json:"end,omitempty"`
	Resize *TerminalSize `json:"resize,omitempty"`
	Signal string        `json:"signal,omitempty"`
}

// ProcessOutput is one of: output, a receipt for one message of input, or the exit code, which comes last.
type ProcessOutput struct {
	link.Blob
	Stderr bool `json:"stderr,omitempty"`
	// Replay marks a terminal's first message: what it printed before the caller came.
	Replay   bool `json:"replay,omitempty"`
	Taken    bool `json:"taken,omitempty"`
	ExitCode *int `json:"exitCode,omitempty"`
}
