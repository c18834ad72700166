package gate

import (
	"context"
	"errors"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/consent"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Allow opens a window for one connection, or for all if connectionID is empty, and tells those who asked for it.
func (g *Gate) Allow(ctx context.Context, c *computer.Computer, connectionID string, asked apitype.Allow) error {
	asked.Connection = connectionID
	return g.Operate(c, "allow", Detail{"window": asked}, func() error {
		if err := g.Consent.Allow(ctx, c, connectionID, asked); err != nil {
			return err
		}
		return g.Questions.Settle(apitype.QuestionAllowed, "", asksConsent(c, connectionID))
	})
}

func asksConsent(c *computer.Computer, connectionID string) func(apitype.Question) bool {
	return func(q apitype.Question) bool {
		return q.ComputerID == c.ID && q.Need == apitype.NeedConsent && (connectionID == "" || q.ConnectionID == connectionID)
	}
}

// Deny halts all agent input at once, or takes back one connection's own window.
// It acts before it logs, so that it works on a full disk.
func (g *Gate) Deny(ctx context.Context, c *computer.Computer, connectionID string) (err error) {
	row := newRow(tools.Owner(""), c, "deny")
	row.Acting = true
	if connectionID != "" {
		err = g.Consent.Withdraw(ctx, c, connectionID)
	} else {
		err = g.Consent.Halt(ctx, c)
		g.Dismiss(consent.Stopped(c), "the owner stopped all agent input", func(id string, h lease.Holder) bool { return id == c.ID && !h.Owner() })
	}
	return errors.Join(err, g.Questions.Settle(apitype.QuestionDeclined, "", asksConsent(c, connectionID)), g.Audit.Record(row, err))
}

// Reply settles an agent's question.
func (g *Gate) Reply(ctx context.Context, c *computer.Computer, id string, reply apitype.Reply) (apitype.Question, error) {
	q, err := g.Questions.Get(ctx, c.ID, id)
	if err != nil {
		return q, err
	}
	state := apitype.QuestionAnswered
	switch {
	case q.State != apitype.QuestionPending:
		return q, fault.New(fault.Conflict, "this question is no longer waiting: it is %s", q.State).Try("The agent can ask again.")
	case reply.Decline:
		state = apitype.QuestionDeclined
	case q.Need == apitype.NeedConsent:
		state = apitype.QuestionAllowed
	case q.Need == apitype.NeedAnswer && reply.Answer == "":
		return q, fault.New(fault.InvalidArgument, "the answer is empty").Try("Write one, or decline.")
	}
	if err := fault.CheckLength("the answer", reply.Answer, limits.TaskTextLength); err != nil {
		return q, err
	}
	if err := g.Operate(c, "reply", Detail{"question": id, "state": state}, func() error {
		if state == apitype.QuestionAllowed {
			if err := g.Consent.Allow(ctx, c, q.ConnectionID, apitype.Allow{Reason: "asked by " + q.Asker}); err != nil {
				return err
			}
		}
		return g.Questions.Settle(state, reply.Answer, func(other apitype.Question) bool { return other.ID == id })
	}); err != nil {
		return q, err
	}
	return g.Questions.Get(ctx, c.ID, id)
}
