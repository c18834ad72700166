package computer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Describe gives what the host knows of the computer without asking its engine.
// A computer with no link counts as stopped.
func (c *Computer) Describe() apitype.Computer {
	fallback, _ := c.registry.Find(apitype.Default)
	linked := c.Linked() != nil
	asCopy, always := c.Copy(), c.copyWarnings()
	var others []string
	for _, h := range c.registry.Hooks {
		if linked && h.Warnings != nil {
			others = append(others, h.Warnings(c)...)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	d := apitype.Computer{
		ComputerID: c.ID, WorkspaceID: c.WorkspaceID, Name: c.Name, CreatedAt: c.CreatedAt, Config: c.config,
		State: apitype.Stopped, Default: fallback == c, Warnings: []string{},
		Copy: asCopy, Engine: cmp.Or(c.placement.Engine.Context, c.placement.Engine.Host, c.placement.Engine.Kind),
	}
	switch {
	case c.abort != nil:
		d.State, d.Progress = apitype.Starting, c.progress
	case linked && c.config.Display != nil:
		d.State, d.Screen, d.Warnings = apitype.Running, c.greeting.Screen, append(d.Warnings, others...)
	case linked:
		d.State, d.Limits, d.Warnings = apitype.Running, new(c.greeting.Limits), append(warnings(c.greeting), others...)
	}
	d.Warnings = append(d.Warnings, always...)
	return d
}

// Status is Describe, checked against the engine.
func (c *Computer) Status(ctx context.Context) apitype.Computer {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if d := c.Describe(); d.State == apitype.Starting {
		return d
	}
	config, place := c.settings()
	state, err := c.inspect(ctx, config, place)
	if state.Running && c.Linked() == nil {
		c.Reconnect(ctx)
	}
	d := c.Describe()
	switch {
	case err != nil:
		failure := fault.From(err)
		d.State, d.Warnings = apitype.Unknown, append(d.Warnings, failure.Message+". "+failure.Hint)
	case state.Running && d.State == apitype.Stopped && place.Wanted:
		d.State, d.Warnings = apitype.Unknown, append(d.Warnings, "The container runs, but its desktop does not answer. Run `computer-mcp restart`.")
	case !state.Running && d.State != apitype.Starting:
		d.State, d.Limits = apitype.Stopped, nil
		if place.Wanted {
			d.Warnings = append(d.Warnings, fmt.Sprintf("It stopped by itself (%s), and starts again at the next call.", cmp.Or(state.Reason, "no reason is known")))
		}
	}
	if state.Outdated {
		d.Warnings = append(d.Warnings, "It was made from an older image. `computer-mcp configure --yes` replaces its system files and keeps the home folder.")
	}
	return d
}

func warnings(g wire.Greeting) []string {
	found := []string{}
	var missing []string
	if g.Limits.CPUs == 0 {
		missing = append(missing, "CPU")
	}
	if g.Limits.MemoryBytes == 0 {
		missing = append(missing, "memory")
	}
	if g.Limits.Processes == 0 {
		missing = append(missing, "process")
	}
	if missing != nil {
		found = append(found, fmt.Sprintf("This host does not enforce its %s limit. `computer-mcp doctor` says how to fix that.", strings.Join(missing, " or ")))
	}
	if !g.BrowserSandbox {
		found = append(found, "The browser cannot start: its sandbox needs user namespaces, which this host does not let the computer make.")
	}
	return found
}
