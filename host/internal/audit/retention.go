package audit

import (
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Retention returns how much of the log is kept.
func (l *Log) Retention(ctx context.Context) (r apitype.Retention, err error) {
	err = l.store.QueryRowContext(ctx, `SELECT days, rows FROM retention`).Scan(&r.Days, &r.Rows)
	return r, err
}

// Retain changes the parts of the retention that are not zero, and drops what is now too old.
func (l *Log) Retain(ctx context.Context, r apitype.Retention) (apitype.Retention, error) {
	if _, err := l.store.ExecContext(ctx, `UPDATE retention SET days = iif(?1, ?1, days), rows = iif(?2, ?2, rows)`, r.Days, r.Rows); err != nil {
		return r, err
	}
	if err := l.prune(ctx); err != nil {
		return r, err
	}
	return l.Retention(ctx)
}

// prune drops the oldest rows a page at a time, so that calls are not kept waiting.
// A restored computer's old rows come after newer ones, and wait for those.
func (l *Log) prune(ctx context.Context) error {
	for {
		var last int64
		if err := l.store.QueryRowContext(ctx, `
			WITH oldest AS (SELECT id, at FROM activity ORDER BY id LIMIT ?1)
			SELECT coalesce(max(id), 0) FROM oldest, retention
			WHERE id < coalesce((SELECT min(id) FROM oldest WHERE at >= ?2 - days * 86400000), 9e18) OR id <= (SELECT max(id) FROM activity) - rows`, pageRows, time.Now().UnixMilli()).Scan(&last); err != nil || last == 0 {
			return err
		}
		if err := l.dropThrough(ctx, last); err != nil {
			return err
		}
	}
}

func (l *Log) dropThrough(ctx context.Context, id int64) error {
	tx, err := l.store.Log.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, `UPDATE retention SET base_id = id, base_hash = hash FROM activity WHERE id = ?`, id); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM activity WHERE id <= ?`, id); err != nil {
		return err
	}
	return tx.Commit()
}
