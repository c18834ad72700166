package tools

import (
	"context"
	"fmt"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// inner returns the tools that only other tools call. They pass the gate like any, and no client can name them.
var inner = sync.OnceValue(func() []*Tool {
	return []*Tool{
		define(Spec{Name: "workflow_step", Access: apitype.Work, Effect: Acts}, performStep),
		define(Spec{Name: "workflow_check", Access: apitype.Read}, func(ctx context.Context, c *Call, check wire.Check) (Result, error) {
			judged, err := ask(ctx, c, wire.Judge, wire.JudgeRequest{Check: check, Patience: limits.StepPatience})
			return Result{Value: judged}, err
		}),
		define(Spec{Name: "workflow_output", Access: apitype.Read}, func(ctx context.Context, c *Call, target wire.Target) (Result, error) {
			read, err := ask(ctx, c, wire.ReadTarget, wire.ReadTargetRequest{Target: target, Patience: limits.StepPatience})
			return Result{Value: fmt.Sprintf("%.*s", limits.OutputLength, read.Text)}, err
		}),
	}
})

type stepArgs struct {
	Number int `json:"step"`
	wire.TaughtStep
}

// performStep returns a stop as its error too, so that the step's row in the log has it.
func performStep(ctx context.Context, c *Call, args stepArgs) (Result, error) {
	secret, err := c.secret(args.Secret)
	if err != nil {
		return Result{}, err
	}
	done, err := askToAct(ctx, c, wire.Perform, wire.PerformRequest{Step: args.TaughtStep, Secret: secret, Patience: limits.StepPatience, First: args.Number == 1}, false)
	if err != nil {
		return Result{}, err
	}
	if done.Stop != nil {
		done.Stop = done.Stop.Bounded()
		return Result{Value: done}, done.Stop
	}
	return Result{Value: done}, nil
}

// Control takes the lease and the turn for work of many steps, which runs under the returned context.
func (c *Call) Control(ctx context.Context) (_ context.Context, done func(), _ error) {
	if err := c.Consented(ctx); err != nil {
		return nil, nil, err
	}
	if _, err := c.Computer.Guest(ctx); err != nil {
		return nil, nil, err
	}
	ctx, leave, err := c.Leases.Acquire(ctx, c.Computer.ID, c.Holder)
	if err != nil {
		return nil, nil, err
	}
	ctx, pass, err := lease.Turn(ctx)
	if err != nil {
		leave()
		return nil, nil, err
	}
	release := c.Holds.Begin("a workflow's run")
	return ctx, func() { pass(); leave(); release() }, nil
}

// Desktop returns the call's computer for a replay, which runs under Control.
func (c *Call) Desktop() replay.Desktop { return gatedDesktop{c} }

type gatedDesktop struct{ *Call }

func (d gatedDesktop) Navigate(ctx context.Context, url string) error {
	_, err := d.Step(ctx, "browser_action", wire.BrowserAction{Action: "navigate", URL: url})
	return err
}

func (d gatedDesktop) Perform(ctx context.Context, number int, step wire.TaughtStep) (wire.Performed, error) {
	result, err := d.Step(ctx, "workflow_step", stepArgs{number, step})
	if done, answered := result.Value.(wire.Performed); answered {
		return done, nil
	}
	return wire.Performed{}, err
}

func (d gatedDesktop) Judge(ctx context.Context, check wire.Check) (wire.Judgement, error) {
	result, err := d.Step(ctx, "workflow_check", check)
	judged, _ := result.Value.(wire.Judgement)
	return judged, err
}

func (d gatedDesktop) Read(ctx context.Context, target wire.Target) (string, error) {
	result, err := d.Step(ctx, "workflow_output", target)
	text, _ := result.Value.(string)
	return text, err
}

func (d gatedDesktop) Screen(ctx context.Context) *apitype.Content {
	shot, err := d.Step(ctx, "desktop_screenshot", struct{}{})
	if err != nil {
		return nil
	}
	return &apitype.Content{Type: "image", MimeType: shot.Images[0].MimeType, Data: shot.Images[0].Data}
}
