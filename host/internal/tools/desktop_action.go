package tools

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type actionArgs wire.Action

func (a actionArgs) Effect() Effect {
	if wire.Action(a).Looks() {
		return Looks
	}
	return Acts
}

type actionResult struct {
	wire.Effect
	shown
}

func desktopAction() *Tool {
	return define(Spec{
		Name: "desktop_action", Access: apitype.Work, Effect: Acts,
		Description: "Use the mouse, keyboard, windows or clipboard. Waits for the application to finish, then returns changed, settled (false: still animating or busy) and the screen, unless nothing changed. Types any script exactly.",
	}, func(ctx context.Context, c *Call, args actionArgs) (Result, error) {
		secret, err := c.secret(args.Secret)
		if err != nil {
			return Result{}, err
		}
		step := wire.Step{Action: wire.Action(args), Secret: secret}
		if deadline, ok := ctx.Deadline(); ok {
			// The guest stops first, so that it can still say how far it got.
			const toAnswer = 3 * time.Second
			if step.Time = time.Until(deadline) - toAnswer; step.Time <= 0 {
				return Result{}, fault.New(fault.Timeout, "the call's time ran out before this action began").Try("Send it again in a new call.")
			}
		}
		outcome, err := askToAct(ctx, c, wire.Act, step, step.Action.Looks())
		if err != nil {
			return Result{}, err
		}
		value := actionResult{Effect: outcome.Effect}
		var images []Image
		if len(outcome.Data) > 0 {
			images, err = value.show(outcome.Image)
		}
		return Result{Value: value, Images: images}, err
	})
}

type batchArgs struct {
	Actions    []wire.Action `json:"actions" min:"1" doc:"-"`
	Screenshot *bool         `json:"screenshot,omitempty" doc:"Default true"`
}

func (b batchArgs) Effect() Effect {
	if slices.ContainsFunc(b.Actions, func(a wire.Action) bool { return !a.Looks() }) {
		return Acts
	}
	return Looks
}

func (b batchArgs) Check() error {
	if len(b.Actions) > limits.BatchActions {
		return fault.New(fault.InvalidArgument, "the batch has %d actions, over the limit of %d", len(b.Actions), limits.BatchActions).Try("Split it.")
	}
	var pauses time.Duration
	for _, a := range b.Actions {
		if a.Ms != nil && (a.WaitFor == "" || a.Action == wire.ActionHoldKey) {
			pauses += time.Duration(*a.Ms) * time.Millisecond
		}
	}
	if pauses > limits.ActionTime {
		return fault.New(fault.InvalidArgument, "the batch waits for %v in all, over the limit of %v", pauses, limits.ActionTime).Try("Split it.")
	}
	return nil
}

type batchResult struct {
	// Ran is how many actions were completed, from the first. Results has one for each.
	Ran     int           `json:"ran"`
	Results []wire.Effect `json:"results"`
	Changed bool          `json:"changed"`
	Settled bool          `json:"settled"`
	shown
}

func desktopBatch() *Tool {
	return define(Spec{
		Name: "desktop_batch", Access: apitype.Work, Effect: Acts,
		Description: "Run several desktop_action steps in one call, each after the last has settled, and see the screen once at the end. All are checked first. Stops at the first failure; ran says how many were completed.",
	}, func(ctx context.Context, c *Call, args batchArgs) (Result, error) {
		if _, err := ask(ctx, c, wire.CheckActions, args.Actions); err != nil {
			return Result{}, err
		}
		for i, action := range args.Actions {
			if _, err := c.Secrets.Get(c.Computer.ID, action.Secret); action.Secret != "" && err != nil {
				return Result{}, fmt.Errorf("action %d of %d is invalid, so none ran: %w", i+1, len(args.Actions), err)
			}
		}
		last := len(args.Actions) - 1
		look := args.Actions[last].WantsImage()
		if args.Screenshot != nil {
			look = *args.Screenshot
		}
		value := batchResult{Results: []wire.Effect{}}
		var images []Image
		var failure error
		for i, action := range args.Actions {
			action.Screenshot = new(look && i == last)
			step, err := c.Step(ctx, "desktop_action", action)
			if err != nil {
				failure = fmt.Errorf("action %d of %d (%s) failed, after %d had run: %w", i+1, len(args.Actions), action.Action, i, fault.From(err))
				break
			}
			result := step.Value.(actionResult)
			value.Ran, value.Results = i+1, append(value.Results, result.Effect)
			value.Changed, value.Settled, value.shown, images = value.Changed || result.Changed, result.Settled, result.shown, step.Images
		}
		if look && images == nil && (value.Changed || failure != nil) {
			// The actions ran whether or not this look succeeds, so its failure must not read as theirs.
			if screen, err := c.Step(ctx, "desktop_screenshot", struct{}{}); err == nil {
				value.shown, images = screen.Value.(screenshotResult).shown, screen.Images
			}
		}
		return Result{Value: value, Images: images}, failure
	})
}
