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
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Instance is the argument by which a fleet connection names a computer. The gate takes it off before a tool sees its arguments.
const Instance = "instance"

type instance struct {
	Name       string `json:"instance"`
	ComputerID string `json:"computerId"`
	State      string `json:"state"`
	Control    string `json:"control,omitempty"`
	Note       string `json:"note,omitempty"`
}

func (c *Call) instance(m *computer.Computer) instance {
	d := m.Describe()
	lease, _ := c.Leases.Status(m.ID, c.Holder)
	return instance{Name: d.Name, ComputerID: d.ComputerID, State: d.State, Control: lease.Holder}
}

func (c *Call) instances(keep func(*computer.Computer) bool) Result {
	list := []instance{}
	for _, m := range c.Fleets.Members(c.Grant) {
		if keep(m) {
			list = append(list, c.instance(m))
		}
	}
	value := map[string]any{"instances": list}
	if c.Grant != nil {
		value["max"] = c.Grant.Fleet().Max
	}
	return Result{Value: value}
}

func fleetLook(name, description string, look func(*Call) Result) *Tool {
	return define(Spec{Name: name, Description: description, Access: apitype.Read, Effect: Looks, Fleet: true, WholeFleet: true, Blind: true},
		func(_ context.Context, c *Call, _ struct{}) (Result, error) { return look(c), nil })
}

func listInstances() *Tool {
	return fleetLook("list_instances", "List the computers in this connection's scope. Give one's name or id as instance to any other tool; acting needs it when there are several.",
		func(c *Call) Result { return c.instances(func(*computer.Computer) bool { return true }) })
}

func activeInstance() *Tool {
	return fleetLook("active_instance", "The instance that the owner has in focus in the console, which is what they mean by \"this one\".", func(c *Call) Result {
		if m := c.Fleets.Active(c.Grant); m != nil {
			return Result{Value: c.instance(m)}
		}
		return Result{Value: map[string]any{Instance: nil, "note": "The console has no instance of yours in focus."}}
	})
}

func scopeInstances() *Tool {
	return fleetLook("scope_instances", "The instances that the owner has selected in the console, which is what they mean by \"these\".", func(c *Call) Result {
		selected := c.Fleets.Focus().Selected
		return c.instances(func(m *computer.Computer) bool { return slices.Contains(selected, m.ID) })
	})
}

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
func (c *Call) launch(ctx context.Context, existing *computer.Computer, start func(context.Context) (*computer.Computer, error)) (Result, error) {
	type outcome struct {
		started *computer.Computer
		err     error
	}
	ended, detached, release := make(chan outcome, 1), context.WithoutCancel(ctx), c.Holds.Begin("starting an instance")
	go func() {
		defer release()
		started, err := c.Fleets.Start(detached, c.Grant, existing, func() (*computer.Computer, error) { return start(detached) })
		ended <- outcome{started, err}
	}()
	select {
	case o := <-ended:
		if o.err != nil {
			return Result{}, o.err
		}
		return Result{Value: c.instance(o.started)}, nil
	case <-ctx.Done():
		return Result{}, context.Cause(ctx)
	case <-time.After(callPatience):
		return Result{Value: map[string]string{"state": apitype.Starting, "note": "It is still starting. list_instances shows when it runs."}}, nil
	}
}

func startInstance() *Tool {
	return define(Spec{
		Name: "start_instance", Access: apitype.Work, Effect: Notes, Fleet: true, Idempotent: true,
		Description: "Start a stopped instance.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		if err := c.Consented(ctx); err != nil {
			return Result{}, err
		}
		return c.launch(ctx, c.Computer, func(ctx context.Context) (*computer.Computer, error) {
			return c.Computer, c.Computer.Start(ctx, apitype.Shell{}, io.Discard)
		})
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
		return c.launch(ctx, c.Computer, func(ctx context.Context) (*computer.Computer, error) {
			return c.Computer, c.Computer.Restart(ctx, apitype.Shell{}, io.Discard)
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
		return c.launch(ctx, nil, func(ctx context.Context) (*computer.Computer, error) {
			fork, err := c.Keeper.Fork(ctx, c.Computer, apitype.NewFork{Name: name}, io.Discard)
			if err != nil {
				return nil, err
			}
			return fork, fork.Start(ctx, apitype.Shell{}, io.Discard)
		})
	})
}
