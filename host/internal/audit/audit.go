// Package audit is the log of everything that reached a guest. An action's row is written before
// its effect and completed after it. Callers pass only what may be kept: no typed text, no file contents.
package audit

import (
	"context"
	"database/sql"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// checkpointRows is how many rows are written between two checkpoints of the journal.
const checkpointRows = 500

// Log is a catalog's audit log.
type Log struct {
	store          *store.Store
	events         *event.Bus
	insert, finish *sql.Stmt
	rows           atomic.Int64
	checkpoints    sync.WaitGroup
}

// Open returns the log. Actions that an earlier daemon left running become outcome_unknown.
func Open(ctx context.Context, s *store.Store, events *event.Bus) (l *Log, err error) {
	l = &Log{store: s, events: events}
	if _, err = s.Log.ExecContext(ctx, `UPDATE activity SET outcome = ? WHERE outcome = 'running'`, string(fault.OutcomeUnknown)); err != nil {
		return nil, err
	}
	if l.insert, err = s.Log.PrepareContext(ctx, `INSERT INTO activity (at, computer_id, actor, connection_id, tool, detail, acting, outcome, microseconds)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`); err != nil {
		return nil, err
	}
	l.finish, err = s.Log.PrepareContext(ctx, `UPDATE activity SET outcome = ?, microseconds = ? WHERE id = ?`)
	return l, err
}

// Close waits for the log's own work. The store is closed after it.
func (l *Log) Close() { l.checkpoints.Wait() }

// Begin writes the intent to act. If it fails, the action must not happen. Otherwise, call end with the action's error.
func (l *Log) Begin(a apitype.Activity) (end func(error), err error) {
	id, err := l.write(a, "running", 0)
	if err != nil {
		return nil, err
	}
	return func(failure error) {
		// The action has happened, so its caller gets the true result even if the log cannot.
		if _, err := l.finish.Exec(outcome(failure), time.Since(a.At).Microseconds(), id); err != nil {
			log.Printf("complete audit row %d: %v", id, err)
		}
		l.events.Publish("activity", a.ComputerID)
	}, nil
}

// Record writes a call that is over and had no effect: a look, or a refusal.
func (l *Log) Record(a apitype.Activity, failure error) error {
	_, err := l.write(a, outcome(failure), time.Since(a.At))
	return err
}

func (l *Log) write(a apitype.Activity, outcome string, took time.Duration) (int64, error) {
	if a.Detail == nil {
		a.Detail = []byte("{}")
	}
	result, err := l.insert.Exec(store.Time(&a.At), a.ComputerID, a.Actor, a.ConnectionID, a.Tool, string(a.Detail), a.Acting, outcome, took.Microseconds())
	if err != nil {
		return 0, fault.New(fault.Unavailable, "the audit log cannot be written, so the call was refused: %v", err).Try("Free some disk space for the catalog, then try again.")
	}
	l.events.Publish("activity", a.ComputerID)
	if l.rows.Add(1)%checkpointRows == 0 {
		l.checkpoints.Go(func() {
			if err := l.store.Checkpoint(context.Background()); err != nil {
				log.Printf("checkpoint: %v", err)
			}
		})
	}
	return result.LastInsertId()
}

// outcome is only a code, because a message can quote what was typed.
func outcome(err error) string {
	if err == nil {
		return "ok"
	}
	return string(fault.From(err).Code)
}
