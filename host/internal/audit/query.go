package audit

import (
	"cmp"
	"context"
	"database/sql"
	"math"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
)

// Latest returns up to limit of a computer's rows, newest first, from before the row with that id (0 for the end).
func (l *Log) Latest(ctx context.Context, computerID string, before int64, limit int) ([]apitype.Activity, error) {
	return store.All(ctx, l.store, scan, `SELECT id, at, computer_id, actor, connection_id, tool, detail, acting, outcome, microseconds / 1000.0
		FROM activity WHERE computer_id = ? AND id < ? ORDER BY id DESC LIMIT ?`, computerID, cmp.Or(before, math.MaxInt64), limit)
}

func scan(rows *sql.Rows) (a apitype.Activity, err error) {
	err = rows.Scan(&a.ID, store.Time(&a.At), &a.ComputerID, &a.Actor, &a.ConnectionID, &a.Tool, store.JSON(&a.Detail), &a.Acting, &a.Outcome, &a.Milliseconds)
	return a, err
}
