// Package task keeps the goals that the owner assigns to connections. An agent reports how its attempt went;
// only the owner gives the verdict.
package task

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Board holds a catalog's tasks.
type Board struct {
	stored store.Documents[apitype.Task]
	dir    catalog.Dir
	events *event.Bus

	// writing is held from the read of a task to the write of its change.
	writing sync.Mutex
	// mu guards attempts, which the gate reads on every call.
	mu       sync.Mutex
	attempts map[string]Attempt
}

// Load returns the board. Tasks that were running under an earlier daemon become interrupted.
func Load(ctx context.Context, s *store.Store, dir catalog.Dir, events *event.Bus) (*Board, error) {
	b := &Board{dir: dir, events: events, attempts: map[string]Attempt{}}
	b.stored = store.Documents[apitype.Task]{Store: s, Table: "tasks", Missing: NotFound}
	all, err := b.stored.List(ctx, "")
	for _, t := range all {
		if err == nil && t.State == apitype.TaskRunning {
			err = b.interrupt(ctx, t.ComputerID, t.ID, "the daemon restarted")
		}
	}
	return b, err
}

// NotFound is the error for a task that is not there, or is not the caller's to see.
func NotFound(id string) error {
	return fault.New(fault.NotFound, "there is no task %.80q", id).Try("task_list, or `computer-mcp task list`, shows them.")
}

// Assign queues a goal for a work connection.
func (b *Board) Assign(ctx context.Context, computerName string, to apitype.Connection, asked apitype.NewTask) (apitype.Task, error) {
	t := apitype.Task{
		ID: uuid.NewString(), ComputerID: to.ComputerID, ConnectionID: to.ConnectionID, Connection: to.Label, State: apitype.TaskQueued,
		Goal: strings.TrimSpace(asked.Goal), ExpectedResult: strings.TrimSpace(asked.ExpectedResult), Workflow: asked.Workflow, CreatedAt: store.Now(),
	}
	if to.Access != apitype.Work {
		return t, fault.New(fault.Conflict, "the connection %q can only read, so it cannot do a task", to.Label).
			Try("Choose one with work access, or make one with `computer-mcp connection create LABEL --access work`.")
	}
	if t.Goal == "" {
		return t, fault.New(fault.InvalidArgument, "a task needs a goal").Try("Say what the agent should do.")
	}
	if err := cmp.Or(fault.CheckLength("the goal", t.Goal, limits.TaskTextLength), fault.CheckLength("the expected result", t.ExpectedResult, limits.TaskTextLength)); err != nil {
		return t, err
	}
	t.Request = request(computerName, t)
	return t, b.put(ctx, t)
}

func request(computerName string, t apitype.Task) string {
	text := fmt.Sprintf("Do task %s on the computer %q, using its MCP tools.\n\nGoal: %s\n", t.ID, computerName, t.Goal)
	if t.ExpectedResult != "" {
		text += "Expected result: " + t.ExpectedResult + "\n"
	}
	if w := t.Workflow; w != nil {
		text += fmt.Sprintf("Do it with workflow_run: workflow %s, revision %s, and the inputs that task_get gives. Stop if that is no longer its reviewed revision.\n", w.ID, w.Revision)
	}
	return text + fmt.Sprintf("\nCall computer_info and make sure that its computerId is %s. Then call task_start with the task's id, do the work, "+
		"check the result, and call task_finish with an honest outcome and a short summary. If you need me, for a login or a decision, use ask_owner.", t.ComputerID)
}

func (b *Board) put(ctx context.Context, t apitype.Task) error {
	defer b.events.Publish("tasks", t.ComputerID)
	return b.stored.Put(ctx, t.ComputerID, t.ID, t)
}

// update changes one task, unless edit refuses.
func (b *Board) update(ctx context.Context, computerID, id string, edit func(*apitype.Task) error) (apitype.Task, error) {
	b.writing.Lock()
	defer b.writing.Unlock()
	t, err := b.Get(context.WithoutCancel(ctx), computerID, id)
	if err == nil {
		err = edit(&t)
	}
	if err == nil {
		err = b.put(ctx, t)
	}
	if err == nil && t.State != apitype.TaskRunning {
		b.unbind(id)
	}
	return t, err
}

// Get returns one of a computer's tasks.
func (b *Board) Get(ctx context.Context, computerID, id string) (apitype.Task, error) {
	return b.stored.Get(ctx, computerID, id)
}

// List returns a computer's tasks, or all for "", newest first.
func (b *Board) List(ctx context.Context, computerID string) ([]apitype.Task, error) {
	return b.stored.List(ctx, computerID)
}

// Open reports whether an agent can still work on the task.
func Open(t apitype.Task) bool {
	return t.State == apitype.TaskQueued || t.State == apitype.TaskRunning || t.State == apitype.TaskInterrupted && t.Verdict == ""
}

// Check records the owner's verdict on an attempt that is over. A verdict may be changed.
func (b *Board) Check(ctx context.Context, computerID, id string, check apitype.TaskCheck) (apitype.Task, error) {
	return b.update(ctx, computerID, id, func(t *apitype.Task) error {
		if t.State == apitype.TaskQueued || t.State == apitype.TaskRunning || t.Attempts == 0 {
			return fault.New(fault.Conflict, "the task is %s, so there is no finished attempt to check", t.State).Try("Wait for the agent's report, or cancel the task.")
		}
		t.Verdict, t.Reason, t.CheckedAt = check.Verdict, strings.TrimSpace(check.Reason), store.Now()
		return fault.CheckLength("the reason", t.Reason, limits.TaskTextLength)
	})
}

// Cancel ends a task that is still open.
func (b *Board) Cancel(ctx context.Context, computerID, id string) (apitype.Task, error) {
	return b.update(ctx, computerID, id, func(t *apitype.Task) error {
		if !Open(*t) && t.State != apitype.TaskCancelled {
			return fault.New(fault.Conflict, "the task is over: it is %s", t.State).Try("Give your verdict with `computer-mcp task check`.")
		}
		t.State, t.EndedAt = apitype.TaskCancelled, cmp.Or(t.EndedAt, store.Now())
		return nil
	})
}

// ScreenFile is where a task's final screen is kept.
func (b *Board) ScreenFile(t apitype.Task) string {
	return filepath.Join(b.dir.Media(t.ComputerID), "tasks", t.ID)
}
