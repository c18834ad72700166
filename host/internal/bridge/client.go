package bridge

import (
	"context"
	"net"
	"net/http"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Client is a bridge's end. It connects when it is first needed, and again after the daemon was replaced.
type Client struct {
	// Dial reaches the daemon's socket, starting the daemon if need be.
	Dial  func(context.Context) (net.Conn, error)
	Token string

	mu   sync.Mutex
	link *link.Client
}

// Connect makes sure that the daemon is there.
func (c *Client) Connect(ctx context.Context) error {
	_, err := c.connect(ctx)
	return err
}

// connect returns a link that has just answered. Without that proof, a call sent to a daemon
// that died a moment ago would have to be reported as unknown.
func (c *Client) connect(ctx context.Context) (*link.Client, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil {
		_, err := ping.Call(ctx, c.link, link.None{})
		if err == nil || ctx.Err() != nil {
			return c.link, err
		}
		_ = c.link.Close()
		c.link = nil
	}
	conn, err := c.Dial(ctx)
	if err != nil {
		return nil, err
	}
	c.link, err = link.Dial(ctx, conn, Path, http.Header{"Authorization": {"Bearer " + c.Token}})
	return c.link, err
}

// Call runs a tool. One whose reply is lost is never sent again.
func (c *Client) Call(ctx context.Context, tool string, arguments []byte) (apitype.ToolResult, error) {
	daemon, err := c.connect(ctx)
	if err != nil {
		return apitype.ToolResult{}, err
	}
	r, err := call.Call(ctx, daemon, request{Tool: tool, Blob: link.Blob{Data: arguments}})
	if fault.Is(err, fault.OutcomeUnknown) {
		// Revocation closes the link too, and is the more useful thing to say.
		if refusal := c.Connect(ctx); fault.Is(refusal, fault.Forbidden) {
			err = refusal
		}
	}
	return r.unpack(), err
}
