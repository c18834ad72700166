// Package replay runs a workflow's plan without a model. It stops at the first thing that it cannot do or verify.
package replay

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Desktop is a computer as a run sees it. Each method is one call through the gate.
type Desktop interface {
	Navigate(ctx context.Context, url string) error
	Perform(ctx context.Context, number int, step wire.TaughtStep) (wire.Performed, error)
	Judge(ctx context.Context, check wire.Check) (wire.Judgement, error)
	Read(ctx context.Context, target wire.Target) (string, error)
	// Screen returns nil if the screen cannot be had.
	Screen(ctx context.Context) *apitype.Content
}

// CheckStart refuses a step that a run cannot begin at. One past the last step only checks and reads the outputs.
func CheckStart(plan apitype.Plan, fromStep int) error {
	if fromStep < 0 || fromStep > len(plan.Steps)+1 {
		return fault.New(fault.InvalidArgument, "the workflow has no step %d", fromStep).
			Try("Give 1 to %d, or %d to only check the result.", len(plan.Steps), len(plan.Steps)+1)
	}
	return nil
}

// Run does the plan with inputs that workflow.Inputs has checked. From a later step than the first, it leaves out the start URL.
func Run(ctx context.Context, d Desktop, plan apitype.Plan, inputs map[string]string, fromStep int) apitype.Run {
	began := time.Now()
	r := &run{Desktop: d, plan: plan, filled: workflow.Fill(plan, inputs)}
	r.Outcome, r.Outputs = apitype.RunCompleted, map[string]string{}
	err := r.steps(ctx, max(fromStep, 1))
	if err == nil {
		err = r.conclude(ctx)
	}
	r.Milliseconds = float64(time.Since(began).Microseconds()) / 1000
	if err == nil {
		r.Step, r.Doing, r.Committed = 0, "", false
		return r.Run
	}
	failure := fault.From(err)
	r.Outcome, r.Code, r.Reason, r.Hint = apitype.RunStopped, string(failure.Code), failure.Message, failure.Hint
	if r.resumeHint != "" {
		r.Hint = r.resumeHint
	}
	r.Run.Screen = d.Screen(ctx)
	return r.Run
}

type run struct {
	Desktop
	apitype.Run
	plan, filled apitype.Plan
	resumeHint   string
}

func (r *run) steps(ctx context.Context, from int) error {
	if from == 1 && r.plan.StartURL != "" {
		r.Doing = "Go to the start URL"
		if err := r.Navigate(ctx, r.filled.StartURL); err != nil {
			return err
		}
	}
	words := workflow.Words(r.plan)
	for r.Step = from; r.Step <= len(words); r.Step++ {
		r.Doing = words[r.Step-1]
		done, err := r.Perform(ctx, r.Step, r.filled.Steps[r.Step-1])
		// The last step is the one that a task exists for, whatever it was seen to send.
		r.Committed = r.Committed || err != nil || done.Committed || done.Sent && r.Step == len(words)
		if err != nil {
			return err
		}
		if done.Stop != nil {
			state := "Nothing was sent for this step. Do it yourself"
			if done.Sent {
				state = "Its input was sent, but its effect was not seen. Look at the screen and finish the step without repeating it"
			}
			r.resumeHint = fmt.Sprintf("%s, then run again with the same inputs and fromStep %d.", state, r.Step+1)
			return done.Stop
		}
	}
	return nil
}

func (r *run) conclude(ctx context.Context) error {
	r.Committed = true
	r.resumeHint = fmt.Sprintf("Every step ran, so do not repeat them. Look at the screen; fromStep %d checks it again.", r.Step)
	for i, check := range r.filled.Checks {
		r.Doing = workflow.CheckWords(r.plan.Checks[i])
		judged, err := r.Judge(ctx, check)
		if err != nil {
			return err
		}
		if !judged.Passed {
			return fault.New(fault.NotVerified, "the check failed: %.2000s", judged.Details)
		}
	}
	for i, output := range r.filled.Outputs {
		r.Doing = workflow.OutputWords(r.plan.Outputs[i])
		text, err := r.Read(ctx, output.Target)
		if err != nil {
			return err
		}
		if output.Pattern != "" {
			found := regexp.MustCompile(output.Pattern).FindStringSubmatch(text)
			if found == nil {
				return fault.New(fault.NotVerified, "%.200q does not match the pattern %q", text, output.Pattern)
			}
			text = found[min(1, len(found)-1)]
		}
		r.Outputs[output.Name] = text
	}
	return nil
}
