package task

import (
	"cmp"
	"context"
	"log"
	"maps"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Attempt is one holder's work on a running task. Its zero value is no attempt.
type Attempt struct {
	Task   apitype.Task
	Holder lease.Holder
}

// Consent is when the owner asked for a task's work, or zero once the task has stood in for consent long enough.
func Consent(t apitype.Task) time.Time {
	if !t.StartedAt.IsZero() && time.Since(t.StartedAt) > limits.TaskConsent {
		return time.Time{}
	}
	return t.CreatedAt
}

// Attempt returns what the holder is working on.
func (b *Board) Attempt(computerID string, h lease.Holder) Attempt {
	for _, a := range b.Attempts() {
		if a.Task.ComputerID == computerID && a.Holder.ID == h.ID {
			return a
		}
	}
	return Attempt{}
}

// Attempts returns the attempts in progress, by their tasks' ids.
func (b *Board) Attempts() map[string]Attempt {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.attempts)
}

func (b *Board) unbind(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.attempts, id)
}

// Workable refuses a task that is not the holder's connection's, or is over.
func Workable(t apitype.Task, h lease.Holder) error {
	if t.ConnectionID != h.ConnectionID && !h.Owner() {
		return fault.New(fault.Forbidden, "this task was assigned to the connection %q", t.Connection).Try("task_list shows yours.")
	}
	if !Open(t) {
		return fault.New(fault.Conflict, "this task is over: it is %s", cmp.Or(t.Verdict, t.State)).Try("Stop working on it. The owner can assign a new one.")
	}
	return nil
}

// Start binds a new attempt to the holder, who has the lease. Starting the same task again changes nothing.
func (b *Board) Start(ctx context.Context, computerID, id string, h lease.Holder) (apitype.Task, error) {
	return b.update(ctx, computerID, id, func(t *apitype.Task) error {
		switch current := b.Attempt(computerID, h).Task.ID; {
		case current == id:
			return nil
		case current != "":
			return fault.New(fault.Conflict, "you are still working on task %s", current).Try("Call task_finish for it first.")
		}
		if err := Workable(*t, h); err != nil {
			return err
		}
		t.State, t.Attempts, t.StartedAt = apitype.TaskRunning, t.Attempts+1, cmp.Or(t.StartedAt, store.Now())
		t.EndedAt, t.Interruption = time.Time{}, ""
		b.mu.Lock()
		defer b.mu.Unlock()
		b.attempts[id] = Attempt{Task: *t, Holder: h}
		return nil
	})
}

// Report is what an agent says of its attempt, with the screen as it left it.
type Report struct {
	Outcome, Summary string
	ScreenType       string
	Screen           []byte
}

// Finish records the agent's report. An interrupted attempt may still report, so that finished work is not lost.
func (b *Board) Finish(ctx context.Context, computerID, id string, h lease.Holder, r Report) (apitype.Task, error) {
	return b.update(ctx, computerID, id, func(t *apitype.Task) error {
		if err := cmp.Or(Workable(*t, h), fault.CheckLength("the summary", r.Summary, limits.TaskTextLength)); err != nil {
			return err
		}
		if t.State == apitype.TaskQueued {
			return fault.New(fault.Conflict, "this task was never started").Try("Call task_start first.")
		}
		if a, running := b.Attempts()[id]; running && a.Holder.ID != h.ID {
			return fault.New(fault.Conflict, "another client of this connection is working on the task").Try("Leave the report to it.")
		}
		t.State, t.Outcome, t.Summary, t.EndedAt, t.Interruption = apitype.TaskFailed, r.Outcome, r.Summary, store.Now(), ""
		if r.Outcome == "success" {
			t.State = apitype.TaskReportedSuccess
		}
		if t.ScreenType = r.ScreenType; r.Screen == nil {
			return nil
		}
		return catalog.WriteFile(b.ScreenFile(*t), r.Screen)
	})
}

// Interrupt ends the attempts that match picks, which their agents may take up again.
func (b *Board) Interrupt(why string, match func(computerID string, h lease.Holder) bool) {
	for id, a := range b.Attempts() {
		if match(a.Task.ComputerID, a.Holder) {
			if err := b.interrupt(context.Background(), a.Task.ComputerID, id, why); err != nil && !fault.Is(err, fault.NotFound) {
				log.Printf("interrupt task %s: %v", id, err)
			}
			// Its consent must end even if that could not be stored.
			b.unbind(id)
		}
	}
}

func (b *Board) interrupt(ctx context.Context, computerID, id, why string) error {
	_, err := b.update(ctx, computerID, id, func(t *apitype.Task) error {
		if t.State == apitype.TaskRunning {
			t.State, t.Interruption, t.EndedAt = apitype.TaskInterrupted, why, store.Now()
		}
		return nil
	})
	return err
}
