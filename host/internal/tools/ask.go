package tools

import (
	"cmp"
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// callPatience is how long one call waits for the owner, or for a run.
const callPatience = 50 * time.Second

type ownerReply struct {
	ID     string `json:"id,omitempty"`
	State  string `json:"state"`
	Answer string `json:"answer,omitempty"`
	Note   string `json:"note,omitempty"`
}

func askOwner() *Tool {
	type args struct {
		Message string `json:"message" doc:"What you need, and why"`
		Need    string `json:"need,omitempty" enum:"consent,takeover,answer" doc:"takeover: the owner acts on the screen, as for a login. Default answer"`
	}
	return define(Spec{
		Name: "ask_owner", Access: apitype.Work, Effect: Notes, Blind: true,
		Description: "Raise a notice in the owner's console and wait up to 50 s for the outcome. If it is still pending, wait on with task_get and its id. Never ask for a password: ask for a takeover.",
	}, func(ctx context.Context, c *Call, in args) (Result, error) {
		if in.Need == apitype.NeedConsent && c.Consented(ctx) == nil {
			return Result{Value: ownerReply{State: apitype.QuestionAllowed, Note: "You may already act."}}, nil
		}
		q, open, err := c.Questions.Ask(ctx, apitype.Question{
			ComputerID: c.Computer.ID, ConnectionID: c.Holder.ConnectionID, Asker: c.Holder.Label,
			TaskID: c.Tasks.Attempt(c.Computer.ID, c.Holder).Task.ID, Need: cmp.Or(in.Need, apitype.NeedAnswer), Message: in.Message,
		})
		if err != nil {
			return Result{}, err
		}
		c.Leases.Keep(open, c.Computer.ID, c.Holder)
		return c.awaitOwner(ctx, q.ID)
	})
}

func (c *Call) awaitOwner(ctx context.Context, id string) (Result, error) {
	q, err := c.Questions.Await(ctx, c.Computer.ID, id, callPatience)
	if err != nil {
		return Result{}, err
	}
	reply := ownerReply{ID: q.ID, State: q.State, Answer: q.Answer}
	switch q.State {
	case apitype.QuestionPending:
		reply.Note = "The owner has not replied yet. Call task_get with this id to wait on. The owner sees it in the console (`computer-mcp open`), or with `computer-mcp question list`."
	case apitype.QuestionReleased:
		reply.Note = "The owner took control and gave it back. Look at the screen to see what was done."
	case apitype.QuestionExpired:
		reply.Note = "Nobody replied in time."
	}
	return Result{Value: reply}, nil
}
