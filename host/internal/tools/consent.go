package tools

import (
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/task"
)

type startedKey struct{}

// StartedByOwner marks ctx as the context of work that the owner asked for at that time, such as a run or a goal.
// Calls made under it have the owner's consent until the owner's next stop. Work that an agent starts is never marked.
func StartedByOwner(ctx context.Context, at time.Time) context.Context {
	return context.WithValue(ctx, startedKey{}, at)
}

// Consented refuses unless the owner lets the caller act now.
func (c *Call) Consented(ctx context.Context) error {
	started, marked := ctx.Value(startedKey{}).(time.Time)
	if !marked {
		if c.Grant == nil {
			return nil
		}
		started = task.Consent(c.Tasks.Attempt(c.Computer.ID, c.Holder).Task)
	}
	return c.Consent.Check(c.Computer, c.Holder.ConnectionID, started)
}
