package workflow

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// AllowAnalysis lets agents read the demonstration and propose drafts, or takes that back.
func (l *Library) AllowAnalysis(ctx context.Context, computerID, id string, allowed bool) (apitype.Workflow, error) {
	return l.update(ctx, computerID, id, "", func(r *record) error {
		r.Workflow.AnalysisAllowed = allowed
		return nil
	})
}

// Shared refuses an agent unless the owner allows analysis.
func Shared(w apitype.Workflow) error {
	if !w.AnalysisAllowed {
		return fault.New(fault.Forbidden, "the owner has not allowed agents to analyse this demonstration").
			Try("The owner allows it in the console, or with `computer-mcp teach allow %s`.", w.ID)
	}
	return nil
}

// draft makes the plan the workflow's latest revision, which nobody has reviewed.
func (r *record) draft(author string, plan apitype.Plan) {
	w := &r.Workflow
	w.Plan, w.Author, w.Revision, w.Status, w.Reviewed = plan, author, uuid.NewString(), apitype.WorkflowDraft, false
}

// Proposal is an agent's reading of a demonstration. Parameters and steps that it leaves out stay as they are.
type Proposal struct {
	ID               string            `json:"id" log:"keep"`
	ExpectedRevision string            `json:"expectedRevision" log:"keep" doc:"sourceRevision from workflow_analyze"`
	Procedure        string            `json:"procedure" doc:"How the task is done, in a few sentences"`
	ExpectedResult   string            `json:"expectedResult"`
	Uncertainties    []string          `json:"uncertainties,omitempty" max:"50"`
	Parameters       []wire.Parameter  `json:"parameters,omitempty" max:"16" doc:"Never values. Without steps, new names rename the old in order"`
	Steps            []wire.TaughtStep `json:"steps,omitempty" doc:"As in the trace; {{name}} is a parameter. Leave out to keep them"`
}

// Propose makes an agent's proposal the pending draft.
func (l *Library) Propose(ctx context.Context, computerID, author string, p Proposal) (apitype.Workflow, error) {
	if uuid.Validate(p.ExpectedRevision) != nil {
		return apitype.Workflow{}, fault.New(fault.InvalidArgument, "expectedRevision is not a UUID").Try("Give sourceRevision from workflow_analyze.")
	}
	return l.update(ctx, computerID, p.ID, "", func(r *record) error {
		if err := Shared(r.Workflow); err != nil {
			return err
		}
		if err := expect(r.Workflow, p.ExpectedRevision); err != nil {
			return err
		}
		plan := clone(r.Workflow.Plan)
		plan.Procedure, plan.ExpectedResult, plan.Uncertainties = p.Procedure, p.ExpectedResult, p.Uncertainties
		if p.Parameters != nil {
			for i := range p.Parameters {
				p.Parameters[i].Name = blank.Name(p.Parameters[i].Name)
			}
			rename(&plan, renamings(plan.Parameters, p.Parameters))
			plan.Parameters = p.Parameters
			plan.Optional = slices.DeleteFunc(plan.Optional, func(name string) bool { return parameter(plan, name) < 0 })
		}
		if len(p.Steps) > 0 {
			plan.Steps = p.Steps
		}
		r.draft(author, plan)
		return Validate(plan)
	})
}

// renamings pairs the names that went with the names that came, in order, if there are as many of each.
func renamings(before, after []wire.Parameter) map[string]string {
	only := func(in, notIn []wire.Parameter) []wire.Parameter {
		return slices.DeleteFunc(slices.Clone(in), func(p wire.Parameter) bool { return parameter(apitype.Plan{Parameters: notIn}, p.Name) >= 0 })
	}
	went, came, pairs := only(before, after), only(after, before), map[string]string{}
	for i := 0; i < len(went) && len(went) == len(came); i++ {
		pairs[went[i].Name] = came[i].Name
	}
	return pairs
}

// Edit makes the owner's changes a new draft. The outputs to add have been described by the guest.
func (l *Library) Edit(ctx context.Context, computerID, id string, e apitype.WorkflowEdit, outputs []apitype.Output) (apitype.Workflow, error) {
	return l.update(ctx, computerID, id, e.ExpectedRevision, func(r *record) error {
		plan, err := apply(clone(r.Workflow.Plan), e, outputs)
		if err != nil {
			return err
		}
		// A demonstration with too many parameters is mended one edit at a time.
		allowed := max(limits.WorkflowParameters, len(r.Workflow.Parameters))
		r.draft("owner", plan)
		return validate(plan, allowed)
	})
}

// Confirm publishes the revision that the owner has read, under a new one.
func (l *Library) Confirm(ctx context.Context, computerID, id, revision string) (apitype.Workflow, error) {
	return l.update(ctx, computerID, id, revision, func(r *record) error {
		w := &r.Workflow
		if w.Reviewed {
			return nil
		}
		if len(w.Steps) == 0 {
			return fault.New(fault.Conflict, "this workflow has no steps").Try("Demonstrate it again, acting on Screen or with `computer-mcp call`.")
		}
		w.Revision, w.Status, w.Reviewed = uuid.NewString(), apitype.WorkflowReady, true
		w.ReviewedRevision, r.Confirmed = w.Revision, new(w.Plan)
		return Validate(w.Plan)
	})
}

// Discard drops the draft, and goes back to the last reviewed revision or else to the demonstration.
func (l *Library) Discard(ctx context.Context, computerID, id string) (apitype.Workflow, error) {
	return l.update(ctx, computerID, id, "", func(r *record) error {
		w := &r.Workflow
		if r.Confirmed == nil {
			r.draft(r.Origin, r.Demonstrated)
			return nil
		}
		w.Plan, w.Author, w.Revision, w.Status, w.Reviewed = *r.Confirmed, "owner", w.ReviewedRevision, apitype.WorkflowReady, true
		return nil
	})
}
