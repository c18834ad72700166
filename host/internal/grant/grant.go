// Package grant keeps the named connections by which agents reach a computer.
// The store holds only a hash of each token; the token itself is in the connection's 0600 file.
package grant

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// ErrRevoked ends the calls and streams of a revoked grant.
var ErrRevoked = fault.New(fault.Forbidden, "this connection was revoked, or its computer was deleted").
	Try("Ask the owner for a new one: `computer-mcp connection create LABEL --access work`.")

// Grant is a connection that was not revoked when it was looked up.
type Grant struct {
	ID string
	// ComputerID is empty for a fleet.
	ComputerID string
	Label      string
	Access     apitype.Access

	fleet    atomic.Pointer[apitype.Fleet]
	life     context.Context
	end      context.CancelFunc
	clients  atomic.Int32
	lastSeen atomic.Pointer[time.Time]
}

// Bind returns a context that ends with ErrRevoked as soon as the grant is revoked.
func (g *Grant) Bind(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(g.life, func() { cancel(ErrRevoked) })
	return ctx, func() { stop(); cancel(nil) }
}

// Use notes that the grant is being used, and refuses if it was revoked.
func (g *Grant) Use() error {
	if g.life.Err() != nil {
		return ErrRevoked
	}
	g.lastSeen.Store(new(time.Now().UTC()))
	return nil
}
