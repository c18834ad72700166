package tools

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// workflowView is a workflow for an agent. The steps of an unreviewed one are the demonstration, which stays private until it is shared.
type workflowView struct {
	ID              string           `json:"id"`
	Title           string           `json:"title"`
	Goal            string           `json:"goal"`
	Status          string           `json:"status"`
	Revision        string           `json:"revision"`
	Reviewed        bool             `json:"reviewed"`
	AnalysisAllowed bool             `json:"analysisAllowed"`
	Parameters      []wire.Parameter `json:"parameters,omitempty"`
	Optional        []string         `json:"optional,omitempty"`
	workflowDetail
}

type workflowDetail struct {
	ComputerID     string   `json:"computerId,omitempty"`
	WorkspaceID    string   `json:"workspaceId,omitempty"`
	Procedure      string   `json:"procedure,omitempty"`
	ExpectedResult string   `json:"expectedResult,omitempty"`
	Uncertainties  []string `json:"uncertainties,omitempty"`
	StartURL       string   `json:"startUrl,omitempty"`
	Steps          []string `json:"steps,omitempty"`
	Outputs        []string `json:"outputs,omitempty"`
}

func viewOf(w apitype.Workflow) workflowView {
	v := workflowView{ID: w.ID, Title: w.Title, Goal: w.Goal, Status: w.Status, Revision: w.Revision, Reviewed: w.Reviewed, AnalysisAllowed: w.AnalysisAllowed}
	v.ComputerID, v.WorkspaceID = w.ComputerID, w.WorkspaceID
	if w.Reviewed || w.AnalysisAllowed {
		v.Parameters, v.Optional, v.StartURL, v.Steps = w.Parameters, w.Optional, w.StartURL, w.Words
		v.Procedure, v.ExpectedResult, v.Uncertainties = w.Procedure, w.ExpectedResult, w.Uncertainties
		for _, o := range w.Outputs {
			v.Outputs = append(v.Outputs, o.Name)
		}
	}
	return v
}

func workflowList() *Tool {
	return define(Spec{
		Name: "workflow_list", Access: apitype.Read, Effect: Looks, Blind: true,
		Description: "List the skills that the owner taught this computer. A reviewed one runs in about a second with workflow_run.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		all, err := c.Workflows.List(ctx, c.Computer.ID)
		views := make([]workflowView, len(all))
		for i, w := range all {
			views[i] = viewOf(w)
			views[i].workflowDetail = workflowDetail{}
		}
		return Result{Value: map[string]any{"workflows": views}}, err
	})
}

func workflowGet() *Tool {
	return define(Spec{
		Name: "workflow_get", Access: apitype.Read, Effect: Looks, Blind: true,
		Description: "Get a workflow's revision, whether it is reviewed, its parameters, and its steps, which are numbered from 1.",
	}, func(ctx context.Context, c *Call, args byID) (Result, error) {
		w, err := c.Workflows.Get(ctx, c.Computer.ID, args.ID)
		if err != nil {
			return Result{}, err
		}
		return Result{Value: viewOf(w)}, nil
	})
}

func workflowPropose() *Tool {
	return define(Spec{
		Name: "workflow_propose", Access: apitype.Work, Effect: Notes,
		Description: "Propose a better description of a demonstration. It becomes a draft that cannot run until the owner reviews it.",
	}, func(ctx context.Context, c *Call, p workflow.Proposal) (Result, error) {
		w, err := c.Workflows.Propose(ctx, c.Computer.ID, c.Holder.Label, p)
		if err != nil {
			return Result{}, err
		}
		return Result{Value: viewOf(w)}, nil
	})
}

type runArgs struct {
	ID       string `json:"id" log:"keep"`
	Revision string `json:"revision" log:"keep" doc:"The reviewed revision"`
	Inputs   []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"inputs,omitempty"`
	FromStep int `json:"fromStep,omitempty" min:"0" doc:"Resume here, after doing a stopped step yourself"`
}

func workflowRun() *Tool {
	return define(Spec{
		Name: "workflow_run", Access: apitype.Work, Effect: Runs,
		Description: "Replay a reviewed workflow with new inputs. It verifies each step and never guesses: the outcome is completed, with outputs, or stopped, with the step, the reason and the screen.",
	}, func(ctx context.Context, c *Call, args runArgs) (Result, error) {
		asked := apitype.NewRun{Revision: args.Revision, FromStep: args.FromStep, Inputs: map[string]string{}}
		for _, input := range args.Inputs {
			asked.Inputs[input.Name] = input.Value
		}
		if args.Revision == "" || len(asked.Inputs) < len(args.Inputs) {
			return Result{}, fault.New(fault.InvalidArgument, "the revision is empty, or an input is given twice").Try("workflow_get gives the revision and the parameters.")
		}
		if pinned := c.Tasks.Attempt(c.Computer.ID, c.Holder).Task.Workflow; pinned != nil && pinned.ID == args.ID && pinned.Revision != args.Revision {
			return Result{}, fault.New(fault.RevisionConflict, "your task is pinned to revision %s of this workflow", pinned.Revision).
				Try("If that is no longer the reviewed one, finish the task as a failure and say so.")
		}
		// The run outlives a call that answers "running", and ends with one that is cancelled.
		detached, stop := context.WithCancelCause(context.WithoutCancel(ctx))
		defer context.AfterFunc(ctx, func() { stop(context.Cause(ctx)) })()
		run, err := c.PrepareRun(detached, args.ID, asked)
		if err != nil {
			return Result{}, err
		}
		job := c.Runs.Begin(c.runOwner(), run)
		result, err := job.Await(ctx, callPatience)
		if result.Outcome != apitype.RunRunning {
			c.Runs.Forget(c.runOwner(), job)
		}
		return runResult(result, err)
	})
}

// PrepareRun checks a run and takes control for it. The returned function must be called, and does the run.
func (c *Call) PrepareRun(ctx context.Context, id string, asked apitype.NewRun) (func() apitype.Run, error) {
	w, err := c.Workflows.Runnable(ctx, c.Computer.ID, id, asked.Revision)
	if err != nil {
		return nil, err
	}
	inputs, err := workflow.Inputs(w.Plan, asked.Inputs)
	if err != nil {
		return nil, err
	}
	if err := replay.CheckStart(w.Plan, asked.FromStep); err != nil {
		return nil, err
	}
	ctx, done, err := c.Control(ctx)
	return func() apitype.Run {
		defer done()
		return replay.Run(ctx, c.Desktop(), w.Plan, inputs, asked.FromStep)
	}, err
}

func (c *Call) runOwner() string { return c.Computer.ID + "/" + c.Holder.ConnectionID }

func runResult(run apitype.Run, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	var images []Image
	if screen := run.Screen; screen != nil {
		images, run.Screen = []Image{{MimeType: screen.MimeType, Data: screen.Data}}, nil
	}
	return Result{Value: run, Images: images}, nil
}
