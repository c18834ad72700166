// Package question keeps what agents ask of the owner: consent, a takeover, or an answer.
package question

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Inbox holds a catalog's questions.
type Inbox struct {
	stored store.Documents[apitype.Question]
	events *event.Bus

	mu      sync.Mutex
	pending []*waiting
}

type waiting struct {
	apitype.Question
	// open ends when the question is settled.
	open  context.Context
	close context.CancelFunc
}

// Load returns the inbox, with the questions that were waiting under an earlier daemon.
func Load(ctx context.Context, s *store.Store, events *event.Bus) (*Inbox, error) {
	in := &Inbox{events: events, stored: store.Documents[apitype.Question]{Store: s, Table: "questions", Missing: NotFound}}
	all, err := in.stored.List(ctx, "")
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, q := range slices.Backward(all) {
		if q.State == apitype.QuestionPending {
			in.admit(q)
		}
	}
	return in, err
}

// NotFound is the error for a question that is not there, or is not the caller's to see.
func NotFound(id string) error {
	return fault.New(fault.NotFound, "there is no question %.80q", id).Try("`computer-mcp question list` shows those that wait.")
}

func (in *Inbox) admit(q apitype.Question) *waiting {
	w := &waiting{Question: q}
	w.open, w.close = context.WithCancel(context.Background())
	expiry := time.AfterFunc(time.Until(q.AskedAt.Add(limits.Question)), func() {
		_ = in.Settle(apitype.QuestionExpired, "", func(other apitype.Question) bool { return other.ID == q.ID })
	})
	context.AfterFunc(w.open, func() { expiry.Stop() })
	in.pending = append(in.pending, w)
	return w
}

// Ask raises a question, or finds the same one still waiting. The returned context ends when it is settled.
func (in *Inbox) Ask(ctx context.Context, q apitype.Question) (apitype.Question, context.Context, error) {
	if q.Message = strings.TrimSpace(q.Message); q.Message == "" {
		return q, nil, fault.New(fault.InvalidArgument, "message is empty").Try("Say what you need from the owner, and why.")
	}
	if err := fault.CheckLength("the message", q.Message, limits.TaskTextLength); err != nil {
		return q, nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	open := 0
	for _, w := range in.pending {
		if w.ComputerID == q.ComputerID && w.ConnectionID == q.ConnectionID {
			if open++; w.Need == q.Need && w.Message == q.Message {
				return w.Question, w.open, nil
			}
		}
	}
	if open >= limits.OpenQuestions {
		return q, nil, fault.New(fault.TooLarge, "%d of your questions are already waiting", open).Try("Wait for one of them with task_get.")
	}
	q.ID, q.State, q.AskedAt = uuid.NewString(), apitype.QuestionPending, store.Now()
	if err := in.stored.Put(ctx, q.ComputerID, q.ID, q); err != nil {
		return q, nil, err
	}
	in.events.Publish("questions", q.ComputerID)
	return q, in.admit(q).open, nil
}

// Pending returns the questions that wait on one computer, or on all for "", oldest first.
func (in *Inbox) Pending(computerID string) []apitype.Question {
	in.mu.Lock()
	defer in.mu.Unlock()
	found := []apitype.Question{}
	for _, w := range in.pending {
		if computerID == "" || w.ComputerID == computerID {
			found = append(found, w.Question)
		}
	}
	return found
}

// Get returns a question as it stands.
func (in *Inbox) Get(ctx context.Context, computerID, id string) (apitype.Question, error) {
	return in.stored.Get(ctx, computerID, id)
}

// Await is Get once the question is settled, or patience has run out.
func (in *Inbox) Await(ctx context.Context, computerID, id string, patience time.Duration) (apitype.Question, error) {
	in.mu.Lock()
	var open context.Context
	if at := slices.IndexFunc(in.pending, func(w *waiting) bool { return w.ID == id }); at >= 0 {
		open = in.pending[at].open
	}
	in.mu.Unlock()
	if open != nil {
		select {
		case <-open.Done():
		case <-time.After(patience):
		case <-ctx.Done():
			return apitype.Question{}, context.Cause(ctx)
		}
	}
	return in.Get(ctx, computerID, id)
}

// Settle gives every waiting question that match picks its final state.
func (in *Inbox) Settle(state, answer string, match func(apitype.Question) bool) (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.pending = slices.DeleteFunc(in.pending, func(w *waiting) bool {
		if !match(w.Question) {
			return false
		}
		q := w.Question
		q.State, q.Answer = state, answer
		// An answer that cannot be stored is not lost: the owner sees the error and the question stays.
		if failed := in.stored.Put(context.Background(), q.ComputerID, q.ID, q); failed != nil && state != apitype.QuestionExpired {
			err = errors.Join(err, failed)
			return false
		}
		w.close()
		in.events.Publish("questions", q.ComputerID)
		return true
	})
	return err
}
