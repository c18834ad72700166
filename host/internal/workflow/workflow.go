// Package workflow keeps taught skills: the demonstration, the drafts that follow it, and the revision that
// the owner reviewed. Only Confirm makes a revision runnable, and any later change takes that back.
package workflow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/hold"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Library holds a catalog's workflows.
type Library struct {
	// Secrets, if set before first use, are masked in traces.
	Secrets *secret.Vault

	stored store.Documents[record]
	dir    catalog.Dir
	events *event.Bus
	holds  *hold.Set

	// writing is held from the read of a workflow to the write of its change.
	writing sync.Mutex
	// demonstrations has a *demonstration for each computer that is being recorded.
	demonstrations sync.Map
}

type record struct {
	Workflow apitype.Workflow `json:"workflow"`
	// Demonstrated is the plan as it was recorded or imported.
	Demonstrated apitype.Plan `json:"demonstrated"`
	// Origin is the author of that plan.
	Origin string `json:"origin"`
	// Confirmed is the plan of Workflow.ReviewedRevision.
	Confirmed *apitype.Plan `json:"confirmed,omitempty"`
}

// Load returns the library. A demonstration goes on across daemons, since its steps are in the guest.
func Load(ctx context.Context, s *store.Store, dir catalog.Dir, events *event.Bus, holds *hold.Set) (*Library, error) {
	l := &Library{dir: dir, events: events, holds: holds, stored: store.Documents[record]{Store: s, Table: "workflows", Missing: func(id string) error {
		return fault.New(fault.NotFound, "there is no workflow %.80q on this computer", id).Try("workflow_list, or `computer-mcp teach list`, shows them.")
	}}}
	all, err := l.stored.List(ctx, "")
	for _, r := range all {
		if r.Workflow.Status == apitype.WorkflowRecording {
			l.demonstrations.Store(r.Workflow.ComputerID, l.newDemonstration(r.Workflow.ID))
		}
	}
	return l, err
}

func newRecord(c *computer.Computer, status, author string, plan apitype.Plan) record {
	return record{Demonstrated: plan, Origin: author, Workflow: apitype.Workflow{
		ID: uuid.NewString(), ComputerID: c.ID, WorkspaceID: c.WorkspaceID, Revision: uuid.NewString(),
		Status: status, Author: author, CreatedAt: store.Now(), Plan: plan,
	}}
}

// present adds what is derived from the record.
func (r record) present() apitype.Workflow {
	w, base := r.Workflow, r.Demonstrated
	if r.Confirmed != nil {
		base = *r.Confirmed
	}
	w.Parameters, w.Steps = append([]wire.Parameter{}, w.Parameters...), append([]wire.TaughtStep{}, w.Steps...)
	w.Words, w.Changes = Words(w.Plan), append([]string{}, changes(base, w.Plan)...)
	w.CheckWords, w.OutputWords = each(w.Checks, CheckWords), each(w.Outputs, OutputWords)
	w.AnalysisRequest = fmt.Sprintf("Analyse the demonstration of workflow %s (%q) on the computer whose computerId is %s, using its MCP tools.\n\n"+
		"Call workflow_analyze with that id to read the recorded steps, and frames if there is a video. Then call workflow_propose with its sourceRevision as "+
		"expectedRevision: a short procedure, the expected result, whatever you are unsure of, and the parameters with clear names and descriptions. "+
		"Give steps only if some are needless or wrong. Do not repeat a value that you see in a frame, and do not run the workflow: I will review your proposal.",
		w.ID, w.Title, w.ComputerID)
	return w
}

func (l *Library) put(ctx context.Context, r record) (apitype.Workflow, error) {
	r.Workflow.UpdatedAt = store.Now()
	defer l.events.Publish("workflows", r.Workflow.ComputerID)
	return r.present(), l.stored.Put(ctx, r.Workflow.ComputerID, r.Workflow.ID, r)
}

// update changes one finished workflow, unless edit refuses. An empty revision matches any.
func (l *Library) update(ctx context.Context, computerID, id, revision string, edit func(*record) error) (none apitype.Workflow, _ error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	r, err := l.stored.Get(ctx, computerID, id)
	if err != nil {
		return none, err
	}
	if err := expect(r.Workflow, revision); err != nil {
		return none, err
	}
	if err := edit(&r); err != nil {
		return none, err
	}
	return l.put(ctx, r)
}

func expect(w apitype.Workflow, revision string) error {
	if w.Status == apitype.WorkflowRecording {
		return fault.New(fault.Conflict, "this workflow is still being demonstrated").Try("The owner ends that with `computer-mcp teach finish`.")
	}
	if revision != "" && revision != w.Revision {
		return fault.New(fault.RevisionConflict, "the workflow has changed: its revision is now %s", w.Revision).Try("Read it again before you go on.")
	}
	return nil
}

// Get returns one of a computer's workflows.
func (l *Library) Get(ctx context.Context, computerID, id string) (apitype.Workflow, error) {
	r, err := l.stored.Get(ctx, computerID, id)
	return r.present(), err
}

// List returns a computer's workflows, newest first.
func (l *Library) List(ctx context.Context, computerID string) ([]apitype.Workflow, error) {
	all, err := l.stored.List(ctx, computerID)
	workflows := make([]apitype.Workflow, len(all))
	for i, r := range all {
		workflows[i] = r.present()
	}
	return workflows, err
}

// Runnable returns the workflow if the owner reviewed it as it stands. An empty revision matches any.
func (l *Library) Runnable(ctx context.Context, computerID, id, revision string) (apitype.Workflow, error) {
	w, err := l.Get(ctx, computerID, id)
	if err != nil {
		return w, err
	}
	if !w.Reviewed {
		return w, fault.New(fault.NotReviewed, "the owner has not reviewed this workflow as it stands").
			Try("The owner reads it with `computer-mcp teach show %s`, and confirms it there or in the console.", w.ID)
	}
	return w, expect(w, revision)
}

// Import adds a plan from elsewhere, as a draft.
func (l *Library) Import(ctx context.Context, c *computer.Computer, plan apitype.Plan) (apitype.Workflow, error) {
	if err := Validate(plan); err != nil {
		return apitype.Workflow{}, err
	}
	return l.put(ctx, newRecord(c, apitype.WorkflowDraft, "import", plan))
}

// Delete removes a workflow with its video and its journal.
func (l *Library) Delete(ctx context.Context, computerID, id string) (apitype.Workflow, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	w, err := l.Get(ctx, computerID, id)
	if err == nil {
		err = expect(w, "")
	}
	if err != nil {
		return w, err
	}
	return w, l.remove(ctx, w)
}

func (l *Library) remove(ctx context.Context, w apitype.Workflow) error {
	defer l.events.Publish("workflows", w.ComputerID)
	if err := l.removeVideo(w); err != nil {
		return err
	}
	return l.stored.Delete(ctx, w.ComputerID, w.ID)
}

// VideoFile is where a demonstration's video is kept.
func (l *Library) VideoFile(w apitype.Workflow) string {
	return filepath.Join(l.dir.Media(w.ComputerID), "workflows", w.ID+".webm")
}

func (l *Library) removeVideo(w apitype.Workflow) error {
	if err := os.Remove(l.VideoFile(w)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// DeleteVideo removes a workflow's video and keeps the rest.
func (l *Library) DeleteVideo(ctx context.Context, computerID, id string) (apitype.Workflow, error) {
	return l.update(ctx, computerID, id, "", func(r *record) error {
		r.Workflow.Video = false
		return l.removeVideo(r.Workflow)
	})
}
