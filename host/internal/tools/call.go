package tools

import (
	"context"
	"errors"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/audit"
	"github.com/computer-mcp/computer-mcp/host/internal/backup"
	"github.com/computer-mcp/computer-mcp/host/internal/batch"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/consent"
	"github.com/computer-mcp/computer-mcp/host/internal/copies"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/fleet"
	"github.com/computer-mcp/computer-mcp/host/internal/grant"
	"github.com/computer-mcp/computer-mcp/host/internal/hold"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/network"
	"github.com/computer-mcp/computer-mcp/host/internal/question"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Services are the parts of the daemon that tools, the gate and the API share.
type Services struct {
	Dir       catalog.Dir
	Events    *event.Bus
	Holds     *hold.Set
	Computers *computer.Registry
	Copies    *copies.Copies
	Grants    *grant.Registry
	Fleets    *fleet.Fleets
	Leases    *lease.Table
	Networks  *network.Networks
	Audit     *audit.Log
	Consent   *consent.Book
	Secrets   *secret.Vault
	Tasks     *task.Board
	Questions *question.Inbox
	Workflows *workflow.Library
	Runs      *replay.Runs
	Keeper    *backup.Keeper
	Batches   *batch.Journal
}

// Dismiss ends the leases and the task attempts of the holders that match picks. Their running calls fail with the cause.
func (s *Services) Dismiss(cause error, why string, match func(computerID string, h lease.Holder) bool) {
	s.Leases.End(cause, match)
	s.Tasks.Interrupt(why, match)
}

// Caller is who makes a call.
type Caller struct {
	// Grant is nil for the owner.
	Grant  *grant.Grant
	Holder lease.Holder
}

// Owner returns the owner as a caller. The id tells the owner's browsers and shell apart.
func Owner(id string) Caller { return Caller{Holder: lease.Holder{ID: "owner/" + id, Label: "owner"}} }

// Agent returns a grant's client as a caller. The id tells the grant's clients apart.
func Agent(g *grant.Grant, id string) Caller {
	return Caller{Grant: g, Holder: lease.Holder{ID: g.ID + "/" + id, Label: g.Label, ConnectionID: g.ID}}
}

// Access is what the caller may do.
func (c Caller) Access() apitype.Access {
	if c.Grant == nil {
		return apitype.Work
	}
	return c.Grant.Access
}

// Offer says which tools the caller has.
func (c Caller) Offer() Offer {
	return Offer{Access: c.Access(), Fleet: c.Grant == nil || c.Grant.Fleet() != nil}
}

// Call is what a running tool is given, once the gate has let it through.
type Call struct {
	*Services
	Caller
	Computer *computer.Computer
	// Step runs another tool through the gate as the same caller. Its arguments are any value that encodes as their JSON.
	// Like a tool, it may return both a result and an error.
	Step func(ctx context.Context, tool string, arguments any) (Result, error)
	// Effects is what the tool saw the call do or try beyond the screen. It goes into the call's row of the audit log.
	Effects []apitype.Effect
}

// ask calls a method of the call's guest. Only a request that never left is sent again.
func ask[Request, Reply any](ctx context.Context, c *Call, method link.Method[Request, Reply], request Request) (reply Reply, err error) {
	for range 2 {
		var guest *link.Client
		if guest, err = c.Computer.Guest(ctx); err != nil {
			break
		}
		if reply, err = method.Call(ctx, guest, request); !errors.Is(err, link.ErrNotSent) {
			break
		}
	}
	return reply, err
}
