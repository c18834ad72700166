package limits

import "time"

const (
	// ConsoleLink is how long a single-use console link works.
	ConsoleLink = 2 * time.Minute
	// ConsoleSignIn is how long a browser stays signed in to the console.
	ConsoleSignIn = 30 * 24 * time.Hour
	// DesktopReady is how long a started computer may take to accept input.
	DesktopReady = 60 * time.Second
	// ToolArgumentBytes is the largest JSON text of one tool call's arguments.
	ToolArgumentBytes = 16 << 20
	// ToolTextBytes is the most text that a tool result may hold.
	ToolTextBytes = 1 << 20
	// Processes is how many processes and threads one computer may run.
	Processes = 4096
	// MinMemoryBytes is the least memory that a computer may be given.
	MinMemoryBytes = 256 << 20
	// MinCPUs is the least CPU that a computer may be given, in cores.
	MinCPUs = 0.1
)
