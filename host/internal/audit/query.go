package audit

import (
	"context"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/sheet"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
)

// pageRows is how many rows a long read takes at a time, so that it never holds up a checkpoint.
const pageRows = 2000

// Latest returns up to limit of a computer's rows that pass the filter, newest first.
func (l *Log) Latest(ctx context.Context, computerID string, f apitype.ActivityFilter, limit int) ([]apitype.Activity, error) {
	return l.page(ctx, computerID, f, "DESC", limit)
}

// Oldest returns the first of a computer's rows that passes the filter. Its id is zero if there is none.
func (l *Log) Oldest(ctx context.Context, computerID string, f apitype.ActivityFilter) (none apitype.Activity, _ error) {
	rows, err := l.page(ctx, computerID, f, "ASC", 1)
	if len(rows) == 0 {
		return none, err
	}
	return rows[0], err
}

func (l *Log) page(ctx context.Context, computerID string, f apitype.ActivityFilter, order string, limit int) ([]apitype.Activity, error) {
	where, args := []string{"computer_id = ?"}, []any{computerID}
	add := func(given bool, clause string, values ...any) {
		if given {
			where, args = append(where, clause), append(args, values...)
		}
	}
	add(f.Actor != "", "actor = ?", f.Actor)
	add(f.Tool != "", "tool = ?", f.Tool)
	add(f.Outcome == "failed", "outcome NOT IN ('ok', 'running')")
	add(f.Outcome != "failed" && f.Outcome != "", "outcome = ?", f.Outcome)
	add(f.Task != "", "task_id = ? AND task_id != ''", f.Task)
	add(f.Acting, "acting")
	add(!f.Since.IsZero(), "at >= ?", f.Since.UnixMilli())
	add(f.Before > 0, "id < ?", f.Before)
	add(f.After > 0, "id > ?", f.After)
	like := "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(f.Search) + "%"
	add(f.Search != "", `concat_ws(' ', actor, tool, outcome, detail, effects) LIKE ? ESCAPE '\'`, like)
	index := "activity_by_computer"
	if f.Task != "" {
		index = "activity_by_task"
	}
	return store.All(ctx, l.store, func(rows *sql.Rows) (apitype.Activity, error) {
		r, err := scan(rows)
		return r.activity(), err
	}, `SELECT `+columns+` FROM activity INDEXED BY `+index+` WHERE `+strings.Join(where, " AND ")+` ORDER BY id `+order+` LIMIT ?`, append(args, limit)...)
}

// Each visits a computer's rows that pass the filter, oldest first.
func (l *Log) Each(ctx context.Context, computerID string, f apitype.ActivityFilter, visit func(apitype.Activity) error) error {
	for {
		rows, err := l.page(ctx, computerID, f, "ASC", pageRows)
		if err != nil {
			return err
		}
		for _, a := range rows {
			if err := visit(a); err != nil {
				return err
			}
			f.After = a.ID
		}
		if len(rows) < pageRows {
			return nil
		}
	}
}

// WriteJSONLines exports rows as one JSON object a line.
func (l *Log) WriteJSONLines(ctx context.Context, computerID string, f apitype.ActivityFilter, w io.Writer) error {
	lines := json.NewEncoder(w)
	return l.Each(ctx, computerID, f, func(a apitype.Activity) error { return lines.Encode(a) })
}

// WriteCSV exports rows for a spreadsheet.
func (l *Log) WriteCSV(ctx context.Context, computerID string, f apitype.ActivityFilter, w io.Writer) error {
	table := csv.NewWriter(w)
	_ = table.Write([]string{"id", "time", "who", "what", "outcome", "ms", "task", "detail"})
	if err := l.Each(ctx, computerID, f, func(a apitype.Activity) error {
		return table.Write(sheet.Text(strconv.FormatInt(a.ID, 10), a.At.Format(time.RFC3339Nano), a.Actor, a.Tool, a.Outcome,
			strconv.FormatFloat(a.Milliseconds, 'f', 1, 64), a.TaskID, string(a.Detail)))
	}); err != nil {
		return err
	}
	table.Flush()
	return table.Error()
}
