package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// OpenApplication starts a program, or shows a URL in the browser, and says what came of it.
const OpenApplication link.Method[OpenRequest, Opening] = "application.open"

// OpenRequest is the arguments of open_application.
type OpenRequest struct {
	Command string   `json:"command" log:"program" doc:"A program such as mousepad, pcmanfm, lxterminal or chromium, or a URL"`
	Args    []string `json:"args,omitempty"`
}

// The values of Opening.Outcome.
const (
	Opened   = "opened"
	Crashed  = "crashed"
	NoWindow = "no_window"
)

// Opening is what came of starting a program.
type Opening struct {
	Outcome string `json:"outcome"`
	// Window is in screenshot pixels.
	Window *Window `json:"window,omitempty"`
	// ExitCode is absent while the program runs, and once it has a window.
	ExitCode *int   `json:"exitCode,omitempty"`
	Signal   string `json:"signal,omitempty"`
	// Stderr is the end of its standard error, unless it opened.
	Stderr string `json:"stderr,omitempty"`
	// Log is the channel of tail_logs that has all its output.
	Log  string `json:"log"`
	Note string `json:"note,omitempty"`
}
