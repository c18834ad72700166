package batch

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Journal remembers which rows have run. A row is written as unknown, and synced, before it begins.
type Journal struct {
	Store *store.Store

	// running has the workflows that a batch is running.
	running sync.Map
}

// entry is what is kept of a row. Its texts have blanks in place of the row's inputs.
type entry struct {
	Row     int               `json:"row"`
	State   string            `json:"state"`
	Outputs map[string]string `json:"outputs,omitempty"`
	Reason  string            `json:"reason,omitempty"`
}

// ran reports whether the row must not run again unasked.
func (e entry) ran() bool { return e.State == apitype.RunCompleted || e.State == apitype.RowUnknown }

// rowKey identifies a row by its values and by how many equal rows are above it, so that rows can be added, moved and mended.
func rowKey(workflowID string, values []string, equalAbove int) string {
	text, _ := json.Marshal([]any{workflowID, values, equalAbove}) // They are plain values.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// history is a workflow's rows by batch and key. Batches are numbered from 1.
type history map[int]map[string]entry

func (j *Journal) load(ctx context.Context, workflowID string) (history, error) {
	h := history{}
	_, err := store.All(ctx, j.Store, func(rows *sql.Rows) (e entry, _ error) {
		var batch int
		var key string
		err := rows.Scan(&batch, &key, store.JSON(&e))
		if h[batch] == nil {
			h[batch] = map[string]entry{}
		}
		h[batch][key] = e
		return e, err
	}, `SELECT batch, key, value FROM batch_rows WHERE workflow_id = ?`, workflowID)
	return h, err
}

func (j *Journal) put(ctx context.Context, workflowID string, batch int, key string, e entry) error {
	_, err := j.Store.ExecContext(context.WithoutCancel(ctx), `INSERT OR REPLACE INTO batch_rows VALUES (?, ?, ?, ?)`, workflowID, batch, key, store.JSON(e))
	return err
}

// restart notes every row as pending, or a resumed batch would take a row's earlier run for this one.
func (j *Journal) restart(ctx context.Context, workflowID string, batch int, rows []row) error {
	entries := map[string]entry{}
	for _, r := range rows {
		entries[r.key] = entry{Row: r.number, State: apitype.RowPending}
	}
	_, err := j.Store.ExecContext(ctx, `INSERT INTO batch_rows SELECT ?, ?, key, value FROM json_each(?)`, workflowID, batch, store.JSON(entries))
	return err
}

// place gives each row its last state, and returns the batch that new states go into.
func (h history) place(rows []row, asked apitype.NewBatch) (batch int, _ error) {
	next := 1
	for number := range h {
		next = max(next, number+1)
	}
	if asked.Again {
		return next, nil
	}
	already := 0
	keys := map[string]bool{}
	for i := range rows {
		r := &rows[i]
		keys[r.key] = true
		for number := next - 1; number > 0; number-- {
			if e, ok := h[number][r.key]; ok {
				r.entry, batch = e, max(batch, number)
				break
			}
		}
		if r.ran() {
			already++
		}
	}
	switch {
	case already > 0 && !asked.Resume && !asked.DryRun:
		return 0, fault.New(fault.Conflict, "%d of these %d rows have run before", already, len(rows)).
			Try("Add --resume to run only the others, or --again to run every row once more.")
	case batch == 0 && next > 1 && asked.Resume:
		return 0, fault.New(fault.Conflict, "none of these rows has run, so there is nothing to resume").
			Try("Give the file as it was, if its values or the workflow's parameters have changed. To begin a new batch, leave out --resume.")
	case batch == 0:
		return next, nil
	}
	return batch, changedRow(h[batch], keys, rows)
}

// changedRow refuses a row that looks new but stands where a finished one stood, and so may be that one
// saved another way: 10.50 as 10.5. Rows that were merely removed leave their neighbours at new places, and pass.
func changedRow(batch map[string]entry, present map[string]bool, rows []row) error {
	for _, r := range rows {
		if r.State != apitype.RowPending && r.Row != r.number {
			return nil
		}
	}
	first := 0
	for key, e := range batch {
		if e.ran() && !present[key] && e.Row <= len(rows) && rows[e.Row-1].State == apitype.RowPending && (first == 0 || e.Row < first) {
			first = e.Row
		}
	}
	if first == 0 {
		return nil
	}
	return fault.New(fault.Conflict, "row %d (line %d) is not what it was when it ran, so it could be entered twice", first, rows[first-1].sheet.Line).
		Try("Put its values back or remove it. To run changed rows on purpose, put them in a file of their own.")
}
