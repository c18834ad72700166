package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// StartDemonstration begins recording what the owner does. Agents are shut out until it ends.
func (m *Computer) StartDemonstration(ctx context.Context, d apitype.NewDemonstration) (apitype.Workflow, error) {
	return send[apitype.Workflow](ctx, m.client, http.MethodPost, m.path+"/demonstration", d)
}

// FinishDemonstration returns the draft that was recorded.
func (m *Computer) FinishDemonstration(ctx context.Context) (apitype.Workflow, error) {
	return send[apitype.Workflow](ctx, m.client, http.MethodPost, m.path+"/demonstration/finish", nil)
}

// CancelDemonstration keeps nothing of it.
func (m *Computer) CancelDemonstration(ctx context.Context) (apitype.Workflow, error) {
	return send[apitype.Workflow](ctx, m.client, http.MethodDelete, m.path+"/demonstration", nil)
}

// Workflows lists the computer's workflows, newest first.
func (m *Computer) Workflows(ctx context.Context) ([]apitype.Workflow, error) {
	return send[[]apitype.Workflow](ctx, m.client, http.MethodGet, m.path+"/workflows", nil)
}

// ImportWorkflow adds the content of an exported workflow.json, unreviewed.
func (m *Computer) ImportWorkflow(ctx context.Context, text string) (apitype.Workflow, error) {
	return send[apitype.Workflow](ctx, m.client, http.MethodPost, m.path+"/workflows", map[string]string{"text": text})
}

// Workflow is a handle on one workflow.
type Workflow struct {
	client *Client
	path   string
}

// Workflow returns the workflow with this id.
func (m *Computer) Workflow(id string) *Workflow {
	return &Workflow{client: m.client, path: m.path + "/workflows/" + url.PathEscape(id)}
}

func (w *Workflow) describe(ctx context.Context, method, path string, in any) (apitype.Workflow, error) {
	return send[apitype.Workflow](ctx, w.client, method, w.path+path, in)
}

// Get describes the workflow.
func (w *Workflow) Get(ctx context.Context) (apitype.Workflow, error) {
	return w.describe(ctx, http.MethodGet, "", nil)
}

// AllowAnalysis lets agents read the demonstration and its video, or takes that back.
func (w *Workflow) AllowAnalysis(ctx context.Context, allowed bool) (apitype.Workflow, error) {
	if allowed {
		return w.describe(ctx, http.MethodPut, "/analysis", nil)
	}
	return w.describe(ctx, http.MethodDelete, "/analysis", nil)
}

// Edit makes a new draft.
func (w *Workflow) Edit(ctx context.Context, e apitype.WorkflowEdit) (apitype.Workflow, error) {
	return w.describe(ctx, http.MethodPatch, "", e)
}

// Confirm publishes the revision that the owner has read.
func (w *Workflow) Confirm(ctx context.Context, revision string) (apitype.Workflow, error) {
	return w.describe(ctx, http.MethodPost, "/confirm", map[string]string{"revision": revision})
}

// Discard drops the draft.
func (w *Workflow) Discard(ctx context.Context) (apitype.Workflow, error) {
	return w.describe(ctx, http.MethodPost, "/discard", nil)
}

// Delete removes the workflow with its video and its journal of rows.
func (w *Workflow) Delete(ctx context.Context) (apitype.Workflow, error) {
	return w.describe(ctx, http.MethodDelete, "", nil)
}

// Export writes the reviewed workflow into the catalog as an Agent Skill, and returns its files.
func (w *Workflow) Export(ctx context.Context) (apitype.SkillFiles, error) {
	return send[apitype.SkillFiles](ctx, w.client, http.MethodPost, w.path+"/export", nil)
}

// Run replays the workflow once. A run that stops is a result, not an error.
func (w *Workflow) Run(ctx context.Context, run apitype.NewRun) (apitype.Run, error) {
	return send[apitype.Run](ctx, w.client, http.MethodPost, w.path+"/runs", run)
}

// RunBatch replays the workflow for each row of a file, and passes on each line of the results as it comes.
// Ending ctx pauses the batch after the row in progress.
func (w *Workflow) RunBatch(ctx context.Context, batch apitype.NewBatch, each func(apitype.BatchLine) error) (none apitype.Batch, _ error) {
	response, err := w.client.request(ctx, http.MethodPost, w.path+"/batches", batch)
	if err != nil {
		return none, err
	}
	defer response.Body.Close()
	for decoder := json.NewDecoder(response.Body); ; {
		line, err := next[apitype.BatchLine](ctx, w.client, decoder)
		if err != nil {
			return none, err
		}
		if line.Summary != nil {
			return *line.Summary, nil
		}
		if err := each(line); err != nil {
			return none, err
		}
	}
}
