package gate

import (
	"context"
	"fmt"
	"io"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
)

// Fork is the owner's fork of a computer. A fork that was made but does not start is returned with the error.
func (g *Gate) Fork(ctx context.Context, c *computer.Computer, asked apitype.NewFork, progress io.Writer) (fork *computer.Computer, err error) {
	if err := g.Operate(c, "fork", Detail{"name": asked.Name, "snapshot": asked.Snapshot}, func() (err error) {
		fork, err = g.Keeper.Fork(ctx, c, asked, progress)
		return err
	}); err != nil {
		return nil, err
	}
	if asked.NoStart {
		return fork, nil
	}
	if err := g.Operate(fork, "start", Detail{"forkOf": c.Name}, func() error { return fork.Start(ctx, apitype.Shell{}, progress) }); err != nil {
		return fork, fmt.Errorf("%s was made, but did not start: %w", fork.Name, err)
	}
	return fork, nil
}
