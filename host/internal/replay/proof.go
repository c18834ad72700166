package replay

import (
	"context"
	"fmt"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Prove is Run for an owner who wants to see it work: it keeps each check's judgement and the final screen.
// pause, unless it is nil, comes before each step, and stops the run with an error.
func Prove(ctx context.Context, d Desktop, w apitype.Workflow, inputs map[string]string, pause func(apitype.NextStep) error) apitype.Proof {
	filled := workflow.Fill(w.Plan, inputs)
	seen := &witness{Desktop: d, pause: pause, words: workflow.Words(filled)}
	proof := apitype.Proof{Number: 1, Total: 1, Revision: w.Revision, Run: Run(ctx, seen, w.Plan, inputs, 1), Checks: []apitype.ProofCheck{}}
	if proof.Screen == nil {
		proof.Screen = d.Screen(ctx)
	}
	for i, check := range filled.Checks {
		found := apitype.ProofCheck{Words: workflow.CheckWords(check), State: "not_reached"}
		if i < len(seen.judged) {
			found.State, found.Details = "failed", fmt.Sprintf("%.2000s", seen.judged[i].Details)
			if seen.judged[i].Passed {
				found.State = "passed"
			}
		}
		proof.Checks = append(proof.Checks, found)
	}
	return proof
}

type witness struct {
	Desktop
	pause  func(apitype.NextStep) error
	words  []string
	judged []wire.Judgement
}

func (w *witness) before(step int, words string) error {
	if w.pause == nil {
		return nil
	}
	return w.pause(apitype.NextStep{Step: step, Steps: len(w.words), Words: words})
}

func (w *witness) Navigate(ctx context.Context, url string) error {
	if err := w.before(0, "Go to "+url); err != nil {
		return err
	}
	return w.Desktop.Navigate(ctx, url)
}

func (w *witness) Perform(ctx context.Context, number int, step wire.TaughtStep) (wire.Performed, error) {
	if err := w.before(number, w.words[number-1]); err != nil {
		return wire.Performed{}, err
	}
	return w.Desktop.Perform(ctx, number, step)
}

func (w *witness) Judge(ctx context.Context, check wire.Check) (wire.Judgement, error) {
	judged, err := w.Desktop.Judge(ctx, check)
	if err == nil {
		w.judged = append(w.judged, judged)
	}
	return judged, err
}
