package audit

import (
	"context"
	"encoding/json"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Room is how many rows can be added before the retention's limit pushes others out.
func (l *Log) Room(ctx context.Context) (rows int64, err error) {
	err = l.store.QueryRowContext(ctx, `SELECT max(0, rows - (SELECT count(*) FROM activity)) FROM retention`).Scan(&rows)
	return rows, err
}

// Adopt adds a finished row of another log to the end of this chain, with the time and the outcome that it had.
func (l *Log) Adopt(a apitype.Activity) error {
	r := l.newRow(a)
	r.outcome, r.microseconds = a.Outcome, int64(a.Milliseconds*1000+0.5)
	if a.Outcome == running {
		r.outcome = "outcome_unknown"
	}
	if len(a.Effects) > 0 {
		text, _ := json.Marshal(a.Effects) // They are plain strings.
		r.effects = string(text)
	}
	return l.write(&r)
}
