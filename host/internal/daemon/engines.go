package daemon

import (
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime/container"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime/display"
)

// withEngines gives the registry its drivers.
func withEngines(o computer.Options) computer.Options {
	o.Choose = container.Choose
	o.Open = func(engine runtime.Engine, caller runtime.Caller) (runtime.Runtime, error) {
		if engine.Kind == runtime.Display {
			return display.Open(o.Dir), nil
		}
		return container.Open(engine, container.Options{SocketDir: o.Dir.SocketDir(), Caller: caller})
	}
	return o
}
