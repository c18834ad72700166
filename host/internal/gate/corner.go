package gate

import (
	"context"
	"log"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// WatchCorners is a Linked hook. On the owner's own desktop it makes each push of the pointer into a corner a Deny.
func (g *Gate) WatchCorners(ctx context.Context, c *computer.Computer, guest *link.Client) error {
	if c.Config().Display == nil {
		return nil
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, end)()
	stream, err := wire.WatchCorners.Open(life, guest, link.None{})
	if err == nil {
		err = stream.Recv(&link.None{})
	}
	if err != nil {
		end()
		return err
	}
	go func() {
		defer end()
		// Without this stream the agent refuses all input, so another must take its place.
		defer guest.Close()
		for stream.Recv(&link.None{}) == nil {
			if err := g.Deny(life, c, ""); err != nil {
				log.Printf("stop input on %s: %v", c.Name, err)
			}
			_ = stream.Send(link.None{}) // If this fails, so does the next Recv.
		}
	}()
	return nil
}
