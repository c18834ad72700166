// Package tools is the one table of what agents can do. A tool is declared once, and MCP, the CLI,
// the HTTP API and the reference all read this table. Only the gate runs a tool.
package tools

import (
	"context"
	"reflect"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/schema"
)

// Effect is what a call does to a computer, which decides what the gate asks of it.
type Effect int

const (
	// Looks changes nothing, and needs no lease.
	Looks Effect = iota
	// Notes changes only what the host keeps, such as the lease or a task, and needs no lease.
	Notes
	// Runs needs the lease, and may overlap the holder's other calls.
	Runs
	// Acts needs the lease, and waits for the holder's earlier calls of this kind.
	Acts
)

// Spec is what a tool says of itself.
type Spec struct {
	Name        string
	Description string
	Access      apitype.Access
	// Effect is the most that a call can do. Arguments with an Effect method may say less for one call.
	Effect Effect
	// Fleet is set for a tool that only fleet connections and the owner have.
	Fleet bool
	// WholeFleet is set if it is about no one computer.
	WholeFleet bool
	// Blind is set if the tool learns nothing from the guest, and so may be used while the owner demonstrates.
	Blind bool
	// Idempotent is set if repeating a call that is not a look changes nothing more.
	Idempotent bool
}

// Tool is one row of the table.
type Tool struct {
	Spec
	// Schema describes the arguments.
	Schema func() *schema.Schema
	// Bind checks a caller's arguments.
	Bind func(arguments []byte) (Invocation, error)
}

// Invocation is a tool with checked arguments, ready for the gate.
type Invocation struct {
	Effect Effect
	// Unplaced is set if the call is about no one computer. Arguments with a method of that name may say so for one call.
	Unplaced bool
	// Detail is what the audit log may hold of the arguments.
	Detail []byte
	Run    func(context.Context, *Call) (Result, error)
}

// define makes a tool whose arguments are an Args. If Args has a method `Check() error`,
// it runs before the call takes the lease, so that bad arguments cost nothing. Args that must tell
// an absent argument from an empty one have CheckGiven instead.
func define[Args any](spec Spec, run func(context.Context, *Call, Args) (Result, error)) *Tool {
	describe := sync.OnceValue(func() *schema.Schema { return schema.Of(reflect.TypeFor[Args]()) })
	return &Tool{Spec: spec, Schema: describe, Bind: func(arguments []byte) (Invocation, error) {
		var args Args
		values, err := describe().Decode(arguments, &args)
		if err != nil {
			return Invocation{}, err
		}
		in := Invocation{Effect: spec.Effect, Unplaced: spec.WholeFleet, Detail: describe().Summary(values)}
		in.Run = func(ctx context.Context, c *Call) (Result, error) { return run(ctx, c, args) }
		if a, ok := any(args).(interface{ Effect() Effect }); ok {
			in.Effect = a.Effect()
		}
		if a, ok := any(args).(interface{ Unplaced() bool }); ok {
			in.Unplaced = a.Unplaced()
		}
		if a, ok := any(args).(interface{ CheckGiven(schema.Values) error }); ok {
			return in, a.CheckGiven(values)
		}
		if a, ok := any(args).(interface{ Check() error }); ok {
			err = a.Check()
		}
		return in, err
	}}
}
