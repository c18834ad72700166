package gate

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/grant"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Detail is what the audit log keeps of an owner's operation: never typed text or contents.
type Detail map[string]any

// Operate runs one of the owner's own operations, which need no lease, with its intent logged first.
func (g *Gate) Operate(c *computer.Computer, what string, detail Detail, fn func() error) (err error) {
	row := newRow(tools.Owner(""), c, what)
	row.Acting = true
	if detail != nil {
		if row.Detail, err = json.Marshal(detail); err != nil {
			return err
		}
	}
	end, err := g.Audit.Begin(row)
	if err != nil {
		return err
	}
	err = fn()
	end(err)
	return err
}

// Reach is Operate for an operation inside the guest. A newer build does not replace the daemon meanwhile.
func (g *Gate) Reach(ctx context.Context, c *computer.Computer, what string, detail Detail, fn func(*link.Client) error) error {
	defer g.Holds.Begin(what)()
	return g.Operate(c, what, detail, func() error { return g.Watch(ctx, c, fn) })
}

// Watch lets the owner look into a guest, as the console does all the time. It leaves no row in the log.
func (g *Gate) Watch(ctx context.Context, c *computer.Computer, fn func(*link.Client) error) error {
	guest, err := c.Guest(ctx)
	if err != nil {
		return err
	}
	return fn(guest)
}

// TakeOver stops whoever has control and gives it to the owner. It lasts until done is called,
// and from then on like any lease. The returned context ends if control is lost.
func (g *Gate) TakeOver(ctx context.Context, owner tools.Caller, c *computer.Computer) (held context.Context, done func(), err error) {
	err = g.Operate(c, "take_control", nil, func() (err error) {
		held, done, err = g.Leases.TakeOver(ctx, c.ID, owner.Holder)
		return err
	})
	return held, done, err
}

// Revoke ends a connection, its running calls and its lease.
func (g *Gate) Revoke(ctx context.Context, c *computer.Computer, connectionID string) error {
	return g.Operate(c, "connection_revoke", Detail{"connectionId": connectionID}, func() error {
		if err := g.Grants.Revoke(ctx, connectionID); err != nil {
			return err
		}
		g.Dismiss(grant.ErrRevoked, "its connection was revoked", func(_ string, h lease.Holder) bool { return h.ConnectionID == connectionID })
		err := g.Questions.Settle(apitype.QuestionExpired, "", func(q apitype.Question) bool { return q.ConnectionID == connectionID })
		for _, c := range g.Computers.List() {
			err = errors.Join(err, g.Consent.Withdraw(ctx, c, connectionID))
		}
		return err
	})
}
