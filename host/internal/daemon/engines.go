package daemon

import "github.com/computer-mcp/computer-mcp/host/internal/computer"

// withEngines gives the registry its drivers.
func withEngines(o computer.Options) computer.Options {
	return o
}
