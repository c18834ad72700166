// Package limits states every limit of size, count and time that a user can meet.
// Each file holds the limits of one area; their comments become docs/reference/limits.md.
package limits

import "time"

const (
	// Call is how long a tool may take to answer. MCP clients give up at 60 seconds.
	Call = 55 * time.Second
	// Lease is how long control lasts after its holder's last acting call.
	Lease = 90 * time.Second
	// MessageBytes is the largest single message on the link, and so the largest tool call or reply.
	MessageBytes = 64 << 20
	// ComputerNameLength is the longest name of a computer, in characters.
	ComputerNameLength = 63
	// LabelLength is the longest label of a connection, in characters.
	LabelLength = 100
)
