package api

import (
	"cmp"
	"context"
	"net/http"
	"os"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

type namedTask struct {
	Task string `path:"task"`
}

func (s *Server) taskRoutes() {
	route(s, op{id: "list-tasks", route: "GET /v1/computers/{computer}/tasks", summary: "List a computer's tasks, newest first"},
		func(ctx context.Context, _ *none) ([]apitype.Task, error) {
			return s.Tasks.List(ctx, computerOf(ctx).ID)
		})

	route(s, op{id: "assign-task", route: "POST /v1/computers/{computer}/tasks", summary: "Assign a goal to a work connection"},
		func(ctx context.Context, in *body[apitype.NewTask]) (t apitype.Task, _ error) {
			to, c, err := s.connectionInForce(ctx, &namedConnection{Connection: in.Body.Connection, Computer: computerOf(ctx).ID})
			if err == nil && in.Body.Workflow != nil {
				err = s.pin(ctx, c.ID, &in.Body)
			}
			if err != nil {
				return t, err
			}
			to.ComputerID = c.ID // A fleet's connection has none of its own.
			err = s.Operate(c, "task_assign", gate.Detail{"connection": to.Label}, func() (err error) {
				t, err = s.Tasks.Assign(ctx, c.Name, to, in.Body)
				return err
			})
			return t, err
		})

	route(s, op{id: "get-task", route: "GET /v1/computers/{computer}/tasks/{task}", summary: "Describe a task; its calls are the activity with its id"},
		func(ctx context.Context, in *namedTask) (apitype.Task, error) {
			return s.Tasks.Get(ctx, computerOf(ctx).ID, in.Task)
		})

	type verdict struct {
		Task string `path:"task"`
		Body apitype.TaskCheck
	}
	route(s, op{id: "check-task", route: "POST /v1/computers/{computer}/tasks/{task}/check", summary: "Give the owner's verdict on a finished attempt"},
		func(ctx context.Context, in *verdict) (t apitype.Task, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "task_check", gate.Detail{"id": in.Task, "verdict": in.Body.Verdict}, func() (err error) {
				t, err = s.Tasks.Check(ctx, c.ID, in.Task, in.Body)
				return err
			})
			return t, err
		})

	route(s, op{id: "cancel-task", route: "POST /v1/computers/{computer}/tasks/{task}/cancel", summary: "Cancel a task, stopping its running call"}, s.cancelTask)

	raw(s, op{id: "get-task-screen", route: "GET /v1/computers/{computer}/tasks/{task}/screen", summary: "The screen as the agent left it"}, shape{out: "image/*"}, s.taskScreen)

	route(s, op{id: "list-questions", route: "GET /v1/questions", summary: "List what agents are asking the owner, on every computer"},
		func(context.Context, *none) ([]apitype.Question, error) { return s.Questions.Pending(""), nil })

	type reply struct {
		Question string `path:"question"`
		Body     apitype.Reply
	}
	route(s, op{id: "reply", route: "POST /v1/computers/{computer}/questions/{question}/reply", summary: "Answer or decline an agent's question"},
		func(ctx context.Context, in *reply) (apitype.Question, error) {
			return s.Reply(ctx, computerOf(ctx), in.Question, in.Body)
		})
}

// pin ties a new task to its workflow's reviewed revision.
func (s *Server) pin(ctx context.Context, computerID string, t *apitype.NewTask) error {
	w, err := s.Workflows.Runnable(ctx, computerID, t.Workflow.ID, t.Workflow.Revision)
	if err != nil {
		return err
	}
	t.Goal, t.ExpectedResult, t.Workflow.Revision = cmp.Or(t.Goal, w.Goal), cmp.Or(t.ExpectedResult, w.ExpectedResult), w.Revision
	t.Workflow.Inputs, err = workflow.Inputs(w.Plan, t.Workflow.Inputs)
	return err
}

func (s *Server) cancelTask(ctx context.Context, in *namedTask) (t apitype.Task, err error) {
	c := computerOf(ctx)
	err = s.Operate(c, "task_cancel", gate.Detail{"id": in.Task}, func() (err error) {
		attempt := s.Tasks.Attempts()[in.Task]
		if t, err = s.Tasks.Cancel(ctx, c.ID, in.Task); err != nil {
			return err
		}
		cancelled := fault.New(fault.Cancelled, "the owner cancelled the task, which stopped this call; part of it may have run").Try("Stop working on it.")
		s.Leases.End(cancelled, func(id string, h lease.Holder) bool { return id == c.ID && h.ID == attempt.Holder.ID })
		return s.Questions.Settle(apitype.QuestionDeclined, "", func(q apitype.Question) bool { return q.TaskID == t.ID })
	})
	return t, err
}

func (s *Server) taskScreen(w http.ResponseWriter, r *http.Request) error {
	t, err := s.Tasks.Get(r.Context(), computerOf(r.Context()).ID, r.PathValue("task"))
	if err != nil {
		return err
	}
	image, err := os.ReadFile(s.Tasks.ScreenFile(t))
	if err != nil {
		return fault.New(fault.NotFound, "this task has no final screen").Try("One is kept when the agent calls task_finish.")
	}
	w.Header().Set("Content-Type", t.ScreenType)
	_, err = w.Write(image)
	return err
}
