package workflow

import (
	"cmp"
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Kept is a workflow with its earlier plans, as it is stored, which is how a fork or a backup takes it.
type Kept record

// Kept returns a computer's workflows, oldest first, without one that is being demonstrated.
func (l *Library) Kept(ctx context.Context, computerID string) (kept []Kept, _ error) {
	all, err := l.stored.List(ctx, computerID)
	for _, r := range slices.Backward(all) {
		if r.Workflow.Status != apitype.WorkflowRecording {
			kept = append(kept, Kept(r))
		}
	}
	return kept, err
}

// Check refuses a workflow from a file if a plan that can come to run is not valid.
func (k Kept) Check() error {
	if k.Workflow.Status != apitype.WorkflowDraft && k.Workflow.Status != apitype.WorkflowReady {
		return invalid("a workflow cannot be %.40q", k.Workflow.Status)
	}
	if k.Confirmed != nil {
		return cmp.Or(Validate(k.Workflow.Plan), Validate(*k.Confirmed))
	}
	if k.Workflow.Reviewed {
		return Validate(k.Workflow.Plan)
	}
	return checkSize(k.Workflow.Plan)
}

// Provable returns a workflow for the owner to try, reviewed or not. An empty revision matches any.
func (l *Library) Provable(ctx context.Context, computerID, id, revision string) (apitype.Workflow, error) {
	w, err := l.Get(ctx, computerID, id)
	if err != nil {
		return w, err
	}
	return w, cmp.Or(expect(w, revision), Validate(w.Plan))
}
