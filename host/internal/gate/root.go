package gate

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// ReachAsRoot is Reach through an agent that runs as root, and lasts only as long as fn.
func (g *Gate) ReachAsRoot(ctx context.Context, c *computer.Computer, what string, detail Detail, fn func(*link.Client) error) error {
	return g.Reach(ctx, c, what, detail, func(*link.Client) error {
		admin, err := c.Admin(ctx)
		if err != nil {
			return err
		}
		defer admin.Close()
		if err := c.Customise(ctx); err != nil {
			return err
		}
		return fn(admin)
	})
}
