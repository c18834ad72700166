package apitype

import (
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The first byte of a binary message from the websocket of a program or a terminal.
const (
	Stdout byte = iota + 1
	Stderr
	// Replay is what a terminal printed before the viewer came. It is always the first message.
	Replay
)

// ProcessEvent is a text message from the websocket of a program or a terminal. ExitCode or Error comes last.
type ProcessEvent struct {
	// Taken is a program's receipt for one binary message. A client that has no more than
	// wire.InputWindow of them outstanding is never made to wait with a signal or a resize.
	Taken    bool   `json:"taken,omitempty"`
	ExitCode *int   `json:"exitCode,omitempty"`
	Error    *Error `json:"error,omitempty"`
}

// ErrorTrailer is the HTTP trailer that explains an archive that stops short, for a client that sent `TE: trailers`.
const ErrorTrailer = "Computer-Error"

// The values of files, logs and programs, which are the guest's own.
type (
	Listing      = wire.Listing
	Written      = wire.Written
	Copied       = wire.Copied
	LogChannel   = wire.LogChannel
	LogPage      = wire.LogPage
	TerminalSize = wire.TerminalSize
)
