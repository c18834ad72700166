package daemon

import (
	"context"
	"time"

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
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// assemble makes the daemon's services and ties their lives together.
func assemble(ctx context.Context, dir catalog.Dir, db *store.Store) (s *tools.Services, err error) {
	s = &tools.Services{Dir: dir, Events: new(event.Bus), Holds: new(hold.Set)}
	if s.Audit, err = audit.Open(ctx, db, s.Events); err != nil {
		return nil, err
	}
	if s.Grants, err = grant.Load(ctx, db, dir, s.Events); err != nil {
		return nil, err
	}
	if s.Computers, err = computer.Load(ctx, withEngines(computer.Options{Store: db, Dir: dir, Events: s.Events})); err != nil {
		return nil, err
	}
	var ids []string
	for _, c := range s.Computers.List() {
		ids = append(ids, c.ID)
	}
	if s.Secrets, err = secret.Load(dir, s.Events, ids); err != nil {
		return nil, err
	}
	s.Audit.Secrets = s.Secrets
	s.Fleets = &fleet.Fleets{Computers: s.Computers, Grants: s.Grants, Events: s.Events}
	if s.Consent, err = consent.Load(ctx, db, s.Events); err != nil {
		return nil, err
	}
	if s.Tasks, err = task.Load(ctx, db, dir, s.Events); err != nil {
		return nil, err
	}
	if s.Questions, err = question.Load(ctx, db, s.Events); err != nil {
		return nil, err
	}
	if s.Workflows, err = workflow.Load(ctx, db, dir, s.Events, s.Holds); err != nil {
		return nil, err
	}
	s.Workflows.Secrets = s.Secrets
	s.Keeper = &backup.Keeper{Store: db, Dir: dir, Computers: s.Computers, Workflows: s.Workflows, Tasks: s.Tasks, Audit: s.Audit}
	if err := s.Keeper.Sweep(); err != nil {
		return nil, err
	}
	s.Runs, s.Batches = new(replay.Runs), &batch.Journal{Store: db}
	s.Networks = network.New(s.Audit)
	s.Computers.Hooks = append(s.Computers.Hooks, s.Networks.Hooks())
	s.Copies = copies.Load(ctx, s.Computers)
	s.Leases = lease.New(s.Events, func(id string, takeover bool) {
		releaseKeys(ctx, s.Computers, id)
		if takeover {
			_ = s.Questions.Settle(apitype.QuestionReleased, "", func(q apitype.Question) bool { return q.ComputerID == id && q.Need == apitype.NeedTakeover })
		}
	})

	dismiss := func(c *computer.Computer) {
		stopped := fault.New(fault.NotRunning, "the owner stopped the computer, and this call with it; part of it may have run").Try("Try again once it runs.")
		s.Dismiss(stopped, "the computer was stopped", func(id string, _ lease.Holder) bool { return id == c.ID })
	}
	s.Computers.Hooks = append(s.Computers.Hooks, computer.Hooks{Stopping: dismiss, Deleted: func(c *computer.Computer) {
		dismiss(c)
		s.Grants.Forget(c.ID)
		s.Secrets.Forget(c.ID)
		s.Workflows.Forget(c.ID)
		_ = s.Questions.Settle(apitype.QuestionExpired, "", func(q apitype.Question) bool { return q.ComputerID == c.ID })
	}})
	return s, nil
}

// releaseKeys needs no link: a guest releases its keys by itself when one ends.
func releaseKeys(ctx context.Context, computers *computer.Registry, id string) {
	c, err := computers.Find(id)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if guest := c.Linked(); guest != nil {
		_, _ = wire.ReleaseInput.Call(ctx, guest, link.None{})
	}
}
