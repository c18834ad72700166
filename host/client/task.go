package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// AssignTask gives a goal to a work connection.
func (m *Computer) AssignTask(ctx context.Context, t apitype.NewTask) (apitype.Task, error) {
	return send[apitype.Task](ctx, m.client, http.MethodPost, m.path+"/tasks", t)
}

// Tasks lists the computer's tasks, newest first.
func (m *Computer) Tasks(ctx context.Context) ([]apitype.Task, error) {
	return send[[]apitype.Task](ctx, m.client, http.MethodGet, m.path+"/tasks", nil)
}

// Task describes one task. Its calls are the activity with its id.
func (m *Computer) Task(ctx context.Context, id string) (apitype.Task, error) {
	return send[apitype.Task](ctx, m.client, http.MethodGet, m.path+"/tasks/"+url.PathEscape(id), nil)
}

// CheckTask gives the owner's verdict on a finished attempt.
func (m *Computer) CheckTask(ctx context.Context, id string, check apitype.TaskCheck) (apitype.Task, error) {
	return send[apitype.Task](ctx, m.client, http.MethodPost, m.path+"/tasks/"+url.PathEscape(id)+"/check", check)
}

// CancelTask ends a task and stops its running call.
func (m *Computer) CancelTask(ctx context.Context, id string) (apitype.Task, error) {
	return send[apitype.Task](ctx, m.client, http.MethodPost, m.path+"/tasks/"+url.PathEscape(id)+"/cancel", nil)
}

// Questions lists what agents are asking the owner, on every computer.
func (c *Client) Questions(ctx context.Context) ([]apitype.Question, error) {
	return send[[]apitype.Question](ctx, c, http.MethodGet, "/v1/questions", nil)
}

// Reply answers or declines an agent's question.
func (m *Computer) Reply(ctx context.Context, id string, reply apitype.Reply) (apitype.Question, error) {
	return send[apitype.Question](ctx, m.client, http.MethodPost, m.path+"/questions/"+url.PathEscape(id)+"/reply", reply)
}
