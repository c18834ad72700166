// Package gate is the one way to a guest. Every call passes its grant, consent, the lease and the audit log here,
// whether it comes from MCP, the CLI, the API or another tool.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Gate runs tools and the owner's operations.
type Gate struct{ *tools.Services }

var errTooSlow = fault.New(fault.Timeout, "the computer did not answer within %.0f seconds; part of the call may have run", limits.Call.Seconds()).
	Try("Look at the present state before you try again, or run computer_selfcheck.")

// Call runs a tool for a caller. It may return both a result and an error; tools.Render joins them.
func (g *Gate) Call(ctx context.Context, caller tools.Caller, c *computer.Computer, name string, arguments []byte) (tools.Result, error) {
	tool, err := tools.Find(name)
	if err != nil {
		return tools.Result{}, err
	}
	return g.call(ctx, caller, c, tool, arguments)
}

// As returns what a tool is given, for the owner's own work of many steps.
func (g *Gate) As(caller tools.Caller, c *computer.Computer) *tools.Call {
	return &tools.Call{Services: g.Services, Caller: caller, Computer: c, Step: g.step(caller, c)}
}

// ErrTeaching keeps agents from seeing what the owner types during a demonstration.
var ErrTeaching = fault.New(fault.ComputerBusy, "the owner is recording a demonstration, and agents can neither look nor act meanwhile").
	Try("Try again when it is finished.")

func (g *Gate) call(ctx context.Context, caller tools.Caller, c *computer.Computer, tool *tools.Tool, arguments []byte) (result tools.Result, err error) {
	// Whatever a call returns leaves through here, a step's too.
	defer func() {
		mask := g.Secrets.Mask(c.ID)
		result.Value, err = secret.Hide(mask, result.Value), mask.Error(err)
	}()
	// A little is kept back for the answer's way to the client.
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Call-time.Second/2, errTooSlow)
	defer cancel()
	if caller.Grant != nil {
		ctx, cancel = caller.Grant.Bind(ctx)
		defer cancel()
	}
	defer g.Holds.Begin("a tool call")()
	row := newRow(caller, c, tool.Name)
	row.TaskID = g.Tasks.Attempt(c.ID, caller.Holder).Task.ID
	in, err := admit(caller, c, tool, arguments)
	row.Detail, row.Acting = in.Detail, in.Effect != tools.Looks
	shutOut := func() bool { return caller.Grant != nil && !tool.Blind && g.Workflows.Recording(c.ID) }
	switch {
	case err != nil:
		return g.refuse(row, err)
	case shutOut():
		return g.refuse(row, ErrTeaching)
	case in.Effect == tools.Looks:
		result, err = g.look(ctx, g.As(caller, c), in, row)
	default:
		result, err = g.act(ctx, g.As(caller, c), in, row)
	}
	// A call that was waiting as the demonstration began has seen part of it.
	if shutOut() {
		return tools.Result{}, fmt.Errorf("this call's answer is withheld, and part of it may have run: %w", ErrTeaching)
	}
	return result, err
}

func newRow(caller tools.Caller, c *computer.Computer, what string) apitype.Activity {
	return apitype.Activity{At: time.Now(), ComputerID: c.ID, Actor: caller.Holder.Label, ConnectionID: caller.Holder.ConnectionID, Tool: what}
}

// admit checks the caller's grant and arguments.
func admit(caller tools.Caller, c *computer.Computer, tool *tools.Tool, arguments []byte) (none tools.Invocation, _ error) {
	if caller.Grant != nil {
		if err := caller.Grant.Use(); err != nil {
			return none, err
		}
		if tool.Fleet && caller.Grant.Fleet() == nil {
			return none, fault.New(fault.Forbidden, "%s is for connections to a fleet, and this one has a single computer", tool.Name).
				Try("Ask the owner for one made with `computer-mcp connection create LABEL --access work --fleet`.")
		}
		if c.ID != "" && !caller.Grant.Reaches(c) {
			return none, fault.New(fault.Forbidden, "this connection is for another computer").Try("Ask the owner for a connection to this one.")
		}
	}
	if !caller.Access().Allows(tool.Access) {
		return none, fault.New(fault.Forbidden, "%s needs work access, and this connection can only read", tool.Name).
			Try("Ask the owner for one made with `computer-mcp connection create LABEL --access work`.")
	}
	if err := tool.Available(c); err != nil {
		return none, err
	}
	if len(arguments) > limits.ToolArgumentBytes {
		return none, fault.New(fault.TooLarge, "the arguments are %d bytes, over the limit of %d", len(arguments), limits.ToolArgumentBytes).Try("Send them in parts.")
	}
	return tool.Bind(arguments)
}

func (g *Gate) refuse(row apitype.Activity, why error) (tools.Result, error) {
	return tools.Result{}, errors.Join(why, g.Audit.Record(row, why))
}

func (g *Gate) look(ctx context.Context, call *tools.Call, in tools.Invocation, row apitype.Activity) (tools.Result, error) {
	result, err := in.Run(ctx, call)
	if fault.Is(err, fault.OutcomeUnknown) {
		// A look changes nothing, so one whose link broke is simply taken again.
		result, err = in.Run(ctx, call)
	}
	if unlogged := g.Audit.Record(row, err); unlogged != nil {
		return tools.Result{}, unlogged
	}
	return result, err
}

func (g *Gate) act(ctx context.Context, call *tools.Call, in tools.Invocation, row apitype.Activity) (_ tools.Result, err error) {
	var done func()
	if in.Effect >= tools.Runs {
		if err := call.Consented(ctx); err != nil {
			return g.refuse(row, err)
		}
		// A computer that is not running refuses before anybody holds its lease.
		if _, err := call.Computer.Guest(ctx); err != nil {
			return g.refuse(row, err)
		}
		if ctx, done, err = g.Leases.Acquire(ctx, call.Computer.ID, call.Holder); err != nil {
			return g.refuse(row, err)
		}
		defer done()
	}
	if in.Effect == tools.Acts {
		if ctx, done, err = lease.Turn(ctx); err != nil {
			return g.refuse(row, err)
		}
		defer done()
	}
	// Consent may have ended while the call waited for its turn.
	if in.Effect >= tools.Runs {
		if err := call.Consented(ctx); err != nil {
			return g.refuse(row, err)
		}
	}
	end, err := g.Audit.Begin(row)
	if err != nil {
		return tools.Result{}, err
	}
	result, err := in.Run(ctx, call)
	end(err, call.Effects...)
	return result, err
}

func (g *Gate) step(caller tools.Caller, c *computer.Computer) func(context.Context, string, any) (tools.Result, error) {
	return func(ctx context.Context, name string, arguments any) (tools.Result, error) {
		tool, err := tools.FindStep(name)
		if err != nil {
			return tools.Result{}, err
		}
		text, err := json.Marshal(arguments)
		if err != nil {
			return tools.Result{}, err
		}
		return g.call(ctx, caller, c, tool, text)
	}
}
