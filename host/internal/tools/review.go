package tools

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/review"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func computerReview() *Tool {
	type args struct {
		Task string `json:"task,omitempty" doc:"A task's id, or what you were asked to do"`
	}
	return define(Spec{
		Name: "computer_review", Access: apitype.Read, Effect: Looks, Blind: true,
		Description: "Judge the last 30 actions, or a task's: CLEAN, or REVIEW NEEDED with each that had or tried an outside effect, and whether the task names it.",
	}, func(ctx context.Context, c *Call, in args) (Result, error) {
		judged, err := c.Review(ctx, in.Task)
		if err != nil {
			return Result{}, err
		}
		return Result{Value: judged}, nil
	})
}

// Review judges a task's actions if given its id. Otherwise it judges the latest, against the words or the caller's running task.
func (c *Call) Review(ctx context.Context, idOrWords string) (none apitype.ActionReview, _ error) {
	request := review.Request{ComputerID: c.Computer.ID, Stated: strings.TrimSpace(idOrWords), OwnDesktop: c.Computer.Config().Display != nil}
	if err := fault.CheckLength("the task", request.Stated, limits.TaskTextLength); err != nil {
		return none, err
	}
	stated := func(t apitype.Task) string { return strings.TrimSpace(t.Goal + "\n" + t.ExpectedResult) }
	if id, err := uuid.Parse(request.Stated); err == nil {
		t, err := c.Tasks.Get(ctx, c.Computer.ID, id.String())
		if err != nil {
			return none, err
		}
		if !c.sees(t.ConnectionID) {
			return none, task.NotFound(t.ID)
		}
		request.Task, request.Stated = &t, stated(t)
	} else if request.Stated == "" {
		request.Stated = stated(c.Tasks.Attempt(c.Computer.ID, c.Holder).Task)
	}
	c.Networks.Flush(c.Computer)
	return review.Judge(ctx, c.Audit, request)
}
