// Package backup carries a computer's records to a fork, and a whole computer through a file.
// A file is a stranger's until it has been checked, and brings no token, secret or variable of the owner's shell.
package backup

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
)

// records are a computer's rows in the catalog.
type records struct {
	ComputerID  string          `json:"computerId"`
	WorkspaceID string          `json:"workspaceId"`
	Skills      []workflow.Kept `json:"skills"`
	Journal     []journalRow    `json:"journal"`
	Tasks       []apitype.Task  `json:"tasks"`
}

type journalRow struct {
	Workflow string          `json:"workflow"`
	Batch    int             `json:"batch"`
	Key      string          `json:"key"`
	Value    json.RawMessage `json:"value"`
}

// skillsOf reads a computer's finished workflows, oldest first, and which rows of files they have run.
func (k *Keeper) skillsOf(ctx context.Context, c *computer.Computer) (r records, err error) {
	r.ComputerID, r.WorkspaceID = c.ID, c.WorkspaceID
	if r.Skills, err = k.Workflows.Kept(ctx, c.ID); err != nil {
		return r, err
	}
	for _, skill := range r.Skills {
		rows, err := store.All(ctx, k.Store, func(rows *sql.Rows) (row journalRow, _ error) {
			err := rows.Scan(&row.Workflow, &row.Batch, &row.Key, store.JSON(&row.Value))
			return row, err
		}, `SELECT workflow_id, batch, key, value FROM batch_rows WHERE workflow_id = ?`, skill.Workflow.ID)
		if err != nil {
			return r, err
		}
		r.Journal = append(r.Journal, rows...)
	}
	return r, nil
}

// check refuses records that this daemon could not have written. Ids become file names.
func (r records) check() error {
	seen := map[string]bool{}
	isID := func(id string) error {
		if parsed, err := uuid.Parse(id); err != nil || parsed.String() != id || seen[id] {
			return fmt.Errorf("%.80q is not an id, or is used twice", id)
		}
		seen[id] = true
		return nil
	}
	err := cmp.Or(isID(r.ComputerID), isID(r.WorkspaceID))
	skills := map[string]bool{}
	for _, skill := range r.Skills {
		err, skills[skill.Workflow.ID] = cmp.Or(err, isID(skill.Workflow.ID), skill.Check()), true
	}
	for _, row := range r.Journal {
		if !skills[row.Workflow] {
			err = cmp.Or(err, errors.New("its batch journal names a skill that it does not hold"))
		}
	}
	for _, t := range r.Tasks {
		err = cmp.Or(err, isID(t.ID))
	}
	return err
}

// renaming gives the new computer's ids in place of the old one's. Skills and tasks keep theirs unless this catalog has them already.
func (k *Keeper) renaming(ctx context.Context, r records, to *computer.Computer) (*strings.Replacer, error) {
	pairs := []string{r.ComputerID, to.ID, r.WorkspaceID, to.WorkspaceID}
	var ids []string
	for _, skill := range r.Skills {
		ids = append(ids, skill.Workflow.ID)
	}
	for _, t := range r.Tasks {
		ids = append(ids, t.ID)
	}
	taken, err := store.All(ctx, k.Store, func(rows *sql.Rows) (id string, _ error) {
		err := rows.Scan(&id)
		return id, err
	}, `SELECT id FROM (SELECT id FROM workflows UNION SELECT id FROM tasks) WHERE id IN (SELECT value FROM json_each(?))`, store.JSON(ids))
	for _, id := range taken {
		pairs = append(pairs, id, uuid.NewString())
	}
	return strings.NewReplacer(pairs...), err
}

// insert stores the records as the computer's.
func (r records) insert(ctx context.Context, tx *sql.Tx, to *computer.Computer, rename *strings.Replacer) (err error) {
	add := func(query string, values ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, query, values...)
		}
	}
	for _, skill := range r.Skills {
		w := &skill.Workflow
		w.OriginID = cmp.Or(w.OriginID, w.ID)
		w.ID, w.ComputerID, w.WorkspaceID = rename.Replace(w.ID), to.ID, to.WorkspaceID
		add(`INSERT INTO workflows VALUES (?, ?, ?)`, w.ID, to.ID, store.JSON(skill))
	}
	for _, row := range r.Journal {
		add(`INSERT OR REPLACE INTO batch_rows VALUES (?, ?, ?, ?)`, rename.Replace(row.Workflow), row.Batch, row.Key, store.JSON(row.Value))
	}
	for _, t := range r.Tasks {
		t.ID, t.ComputerID, t.Request = rename.Replace(t.ID), to.ID, rename.Replace(t.Request)
		if t.Workflow != nil {
			t.Workflow.ID = rename.Replace(t.Workflow.ID)
		}
		if t.State == apitype.TaskQueued || t.State == apitype.TaskRunning {
			t.State, t.Interruption = apitype.TaskInterrupted, "the computer was restored from a backup, which has no connections"
		}
		add(`INSERT INTO tasks VALUES (?, ?, ?)`, t.ID, to.ID, store.JSON(t))
	}
	return err
}
