package tools

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/copies"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// mayDisturb refuses to start, stop or copy a computer without consent, or under somebody else's hands.
// The lease is not taken, since a stop would end it and the call with it.
func (c *Call) mayDisturb(ctx context.Context) error {
	if err := c.Consented(ctx); err != nil {
		return err
	}
	if lease, busy := c.Leases.Status(c.Computer.ID, c.Holder); busy {
		return fault.New(fault.ComputerBusy, "%q has control of this instance", lease.Holder).Try("Try again when it is free.")
	}
	return nil
}

// launch starts a computer within the cap. One that takes long, as a first image does, goes on after the answer.
func (c *Call) launch(ctx context.Context, existing *computer.Computer, start func(context.Context) (_ *computer.Computer, warnings []string, _ error)) (Result, error) {
	type outcome struct {
		started  *computer.Computer
		warnings []string
		err      error
	}
	ended, detached, release := make(chan outcome, 1), context.WithoutCancel(ctx), c.Holds.Begin("starting an instance")
	go func() {
		defer release()
		var o outcome
		o.started, o.err = c.Fleets.Start(detached, c.Grant, existing, func() (started *computer.Computer, err error) {
			started, o.warnings, err = start(detached)
			return started, err
		})
		ended <- o
	}()
	select {
	case o := <-ended:
		if o.err != nil {
			return Result{}, o.err
		}
		started := c.instance(o.started)
		started.Warnings = o.warnings
		return Result{Value: started}, nil
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	case <-time.After(callPatience):
		return Result{Value: map[string]string{"state": apitype.Starting, "note": "It is still starting. list_instances shows when it runs."}}, nil
	}
}

type startArgs struct {
	Path string `json:"path,omitempty" log:"keep" doc:"In place of instance: a git worktree, as an absolute path on the host"`
	Tag  string `json:"tag,omitempty" log:"keep" doc:"For a further copy of the same worktree"`
}

func (a startArgs) Unplaced() bool { return a.Path != "" }

func startInstance() *Tool {
	return define(Spec{
		Name: "start_instance", Access: apitype.Work, Effect: Notes, Fleet: true, Idempotent: true,
		Description: "Start a stopped instance, or a copy of one of the repository's worktrees, with the worktree at /workspace and its application running.",
	}, func(ctx context.Context, c *Call, in startArgs) (Result, error) {
		if in.Path != "" {
			return c.startCopy(ctx, in)
		}
		if in.Tag != "" {
			return Result{}, fault.New(fault.InvalidArgument, "tag needs path").Try("Give the worktree's path too.")
		}
		if err := c.Consented(ctx); err != nil {
			return Result{}, err
		}
		return c.launch(ctx, c.Computer, func(ctx context.Context) (*computer.Computer, []string, error) {
			return c.Computer, nil, c.Computer.Start(ctx, apitype.Shell{}, io.Discard)
		})
	})
}

func (c *Call) startCopy(ctx context.Context, in startArgs) (Result, error) {
	var terms copies.Terms
	if c.Grant != nil {
		if terms.Repository = c.Grant.Fleet().Repository; terms.Repository == "" {
			return Result{}, fault.New(fault.Forbidden, "this connection's scope is a list of computers, so it can mount no path").Try("Give instance in place of path.")
		}
	}
	existing, _ := c.Copies.Find(in.Path, in.Tag)
	if !slices.Contains(c.Fleets.Members(c.Grant), existing) {
		existing = nil
	}
	// A new copy needs no consent, but must not be a way around the owner's stop of another.
	for _, m := range c.Fleets.Members(c.Grant) {
		there := *c
		there.Computer = m
		if m == existing {
			if err := there.mayDisturb(ctx); err != nil {
				return Result{}, err
			}
		} else if err := there.Consented(ctx); err != nil && c.Consent.Status(m).Halted {
			return Result{}, err
		}
	}
	return c.launch(ctx, existing, func(ctx context.Context) (*computer.Computer, []string, error) {
		return c.Copies.Up(ctx, apitype.Up{Dir: in.Path, Tag: in.Tag}, terms, io.Discard)
	})
}

func stopInstance() *Tool {
	return define(Spec{
		Name: "stop_instance", Access: apitype.Work, Effect: Notes, Fleet: true, Idempotent: true,
		Description: "Stop an instance. Its programs end, and its files stay.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		if err := c.mayDisturb(ctx); err != nil {
			return Result{}, err
		}
		if err := c.Computer.Stop(ctx); err != nil {
			return Result{}, err
		}
		return Result{Value: c.instance(c.Computer)}, nil
	})
}

func restartInstance() *Tool {
	return define(Spec{
		Name: "restart_instance", Access: apitype.Work, Effect: Notes, Fleet: true,
		Description: "Stop and start an instance. Its programs end, and its files stay.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		if err := c.mayDisturb(ctx); err != nil {
			return Result{}, err
		}
		return c.launch(ctx, c.Computer, func(ctx context.Context) (*computer.Computer, []string, error) {
			return c.Computer, nil, c.Computer.Restart(ctx, apitype.Shell{}, io.Discard)
		})
	})
}

func forkInstance() *Tool {
	type args struct {
		Name string `json:"name,omitempty" log:"keep" doc:"Of the fork. Default: made up"`
	}
	return define(Spec{
		Name: "fork_instance", Access: apitype.Work, Effect: Notes, Fleet: true,
		Description: "Start a new instance with a private copy of one's files and logins, in about a second. Running programs are not copied.",
	}, func(ctx context.Context, c *Call, in args) (Result, error) {
		if err := c.mayDisturb(ctx); err != nil {
			return Result{}, err
		}
		name := cmp.Or(in.Name, fmt.Sprintf("%.50s-%.6s", c.Computer.Name, uuid.NewString()))
		return c.launch(ctx, nil, func(ctx context.Context) (*computer.Computer, []string, error) {
			fork, err := c.Keeper.Fork(ctx, c.Computer, apitype.NewFork{Name: name}, io.Discard)
			if err != nil {
				return nil, nil, err
			}
			return fork, nil, fork.Start(ctx, apitype.Shell{}, io.Discard)
		})
	})
}
