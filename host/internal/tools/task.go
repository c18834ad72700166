package tools

import (
	"context"
	"fmt"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// listedTasks is how many finished tasks task_list shows, beside all open ones.
const listedTasks = 10

type byID struct {
	ID string `json:"id" log:"keep"`
}

// sees reports whether the caller may read a task. A work connection has its own; one that reads is there to watch.
func (c *Call) sees(connectionID string) bool {
	return c.Grant == nil || c.Access() == apitype.Read || c.Grant.ID == connectionID
}

// forAgent leaves out what only the owner needs.
func forAgent(t apitype.Task) apitype.Task {
	t.Request, t.ScreenType = "", ""
	return t
}

func taskList() *Tool {
	type entry struct {
		ID         string `json:"id"`
		Connection string `json:"connection"`
		State      string `json:"state"`
		Verdict    string `json:"verdict,omitempty"`
		Goal       string `json:"goal"`
	}
	return define(Spec{
		Name: "task_list", Access: apitype.Read, Effect: Looks, Blind: true,
		Description: "List the tasks that the owner assigned, newest first: all open ones, and the latest that are over.",
	}, func(ctx context.Context, c *Call, _ struct{}) (Result, error) {
		all, err := c.Tasks.List(ctx, c.Computer.ID)
		entries, over := []entry{}, 0
		for _, t := range all {
			if !c.sees(t.ConnectionID) {
				continue
			}
			if !task.Open(t) {
				if over++; over > listedTasks {
					continue
				}
			}
			entries = append(entries, entry{t.ID, t.Connection, t.State, t.Verdict, fmt.Sprintf("%.300s", t.Goal)})
		}
		return Result{Value: map[string]any{"tasks": entries}}, err
	})
}

func taskGet() *Tool {
	return define(Spec{
		Name: "task_get", Access: apitype.Read, Effect: Looks, Blind: true,
		Description: "Get a task with its goal, expected result and the owner's verdict. Given the id of a pending question or a running workflow, wait up to 50 s for its outcome.",
	}, func(ctx context.Context, c *Call, args byID) (Result, error) {
		if job := c.Runs.Find(c.runOwner(), args.ID); job != nil {
			return runResult(job.Await(ctx, callPatience))
		}
		t, err := c.Tasks.Get(ctx, c.Computer.ID, args.ID)
		if err == nil && c.sees(t.ConnectionID) {
			return Result{Value: forAgent(t)}, nil
		}
		if err != nil && !fault.Is(err, fault.NotFound) {
			return Result{}, err
		}
		// An answer may be private, so only the connection that asked reads it.
		if q, err := c.Questions.Get(ctx, c.Computer.ID, args.ID); err == nil && (c.Grant == nil || q.ConnectionID == c.Grant.ID) {
			return c.awaitOwner(ctx, q.ID)
		}
		return Result{}, task.NotFound(args.ID)
	})
}

func taskStart() *Tool {
	// It asks for consent and the lease itself, because the task that it starts is what gives the consent.
	return define(Spec{
		Name: "task_start", Access: apitype.Work, Effect: Notes, Idempotent: true,
		Description: "Begin or resume a task assigned to you, and take control. Your calls count as its attempt until task_finish.",
	}, func(ctx context.Context, c *Call, args byID) (Result, error) {
		t, err := c.Tasks.Get(ctx, c.Computer.ID, args.ID)
		if err != nil {
			return Result{}, err
		}
		if err := task.Workable(t, c.Holder); err != nil {
			return Result{}, err
		}
		if err := c.Consent.Check(c.Computer, c.Holder.ConnectionID, task.Consent(t)); err != nil && c.Grant != nil {
			return Result{}, err
		}
		ctx, done, err := c.Leases.Acquire(ctx, c.Computer.ID, c.Holder)
		if err != nil {
			return Result{}, err
		}
		defer done()
		if t, err = c.Tasks.Start(ctx, c.Computer.ID, args.ID, c.Holder); err != nil {
			return Result{}, err
		}
		return Result{Value: forAgent(t)}, nil
	})
}

func taskFinish() *Tool {
	type args struct {
		ID      string `json:"id" log:"keep"`
		Outcome string `json:"outcome" enum:"success,failure,uncertain" doc:"success only if you checked the result"`
		Summary string `json:"summary,omitempty" doc:"What you did and how you checked it"`
	}
	return define(Spec{
		Name: "task_finish", Access: apitype.Work, Effect: Notes, Blind: true,
		Description: "Report how a task went, and release control. The owner checks your report against the final screen.",
	}, func(ctx context.Context, c *Call, in args) (Result, error) {
		report := task.Report{Outcome: in.Outcome, Summary: in.Summary}
		// The report matters more than its picture, so a screen that cannot be had is left out.
		looking, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if shot, err := c.Step(looking, "desktop_screenshot", struct{}{}); err == nil && len(shot.Images) > 0 {
			report.ScreenType, report.Screen = shot.Images[0].MimeType, shot.Images[0].Data
		}
		t, err := c.Tasks.Finish(ctx, c.Computer.ID, in.ID, c.Holder, report)
		if err != nil {
			return Result{}, err
		}
		c.Leases.Release(c.Computer.ID, c.Holder)
		return Result{Value: map[string]string{"id": t.ID, "state": t.State, "outcome": t.Outcome, "note": "The owner has yet to check this."}}, nil
	})
}
