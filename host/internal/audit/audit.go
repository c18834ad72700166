// Package audit is the log of everything that reached a guest. An action's row is written before
// its effect and completed after it, and rows are chained by hashes. Callers pass only what may be kept:
// no typed text, no file contents.
package audit

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const (
	topic   = "activity"
	running = "running"
	// tidyRows is how many rows are written between two checkpoints of the journal.
	tidyRows = 500
)

// Log is a catalog's audit log.
type Log struct {
	// Secrets, if set before first use, are masked in every row.
	Secrets *secret.Vault

	store          *store.Store
	events         *event.Bus
	insert, finish *sql.Stmt
	tidying        sync.WaitGroup

	// mu orders the chain.
	mu       sync.Mutex
	lastID   int64
	lastHash []byte
}

// Open returns the log. Actions that an earlier daemon left running become outcome_unknown.
func Open(ctx context.Context, s *store.Store, events *event.Bus) (l *Log, err error) {
	l = &Log{store: s, events: events}
	if l.insert, err = s.Log.PrepareContext(ctx, `INSERT INTO activity (`+columns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`); err != nil {
		return nil, err
	}
	if l.finish, err = s.Log.PrepareContext(ctx, `UPDATE activity SET outcome = ?, microseconds = ?, effects = ?, seal = ? WHERE id = ?`); err != nil {
		return nil, err
	}
	// SQLite remembers the highest id ever used, so rows cut from the end leave a gap.
	if err := s.QueryRowContext(ctx, `SELECT coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'activity'), 0),
		coalesce((SELECT hash FROM activity ORDER BY id DESC LIMIT 1), base_hash) FROM retention`).Scan(&l.lastID, &l.lastHash); err != nil {
		return nil, err
	}
	left, err := store.All(ctx, s, scan, `SELECT `+columns+` FROM activity WHERE outcome = 'running'`)
	for _, r := range left {
		// Sealing a row anew would hide that it was edited.
		if err == nil && r.sealed() {
			r.outcome = string(fault.OutcomeUnknown)
			err = l.complete(r)
		}
	}
	l.tidying.Go(l.tidy)
	return l, err
}

// Close waits for the log's own work. The store is closed after it.
func (l *Log) Close() { l.tidying.Wait() }

// Begin writes the intent to act. If it fails, the action must not happen. Otherwise, call end with what came of it.
func (l *Log) Begin(a apitype.Activity) (end func(error, ...apitype.Effect), err error) {
	r := l.newRow(a)
	r.outcome = running
	if err := l.write(&r); err != nil {
		return nil, err
	}
	return func(failure error, effects ...apitype.Effect) {
		r.conclude(a.At, failure, secret.Hide(l.Secrets.Mask(a.ComputerID), effects))
		// The action has happened, so its caller gets the true result even if the log cannot.
		if err := l.complete(r); err != nil {
			log.Printf("complete audit row %d: %v", r.id, err)
		}
	}, nil
}

// Record writes something that is already over: a look, or a refusal.
func (l *Log) Record(a apitype.Activity, failure error) error {
	r := l.newRow(a)
	r.conclude(a.At, failure, secret.Hide(l.Secrets.Mask(a.ComputerID), a.Effects))
	return l.write(&r)
}

func (l *Log) newRow(a apitype.Activity) row {
	a.Detail = l.Secrets.Mask(a.ComputerID).JSON(a.Detail)
	return row{
		at: a.At.UnixMilli(), computerID: a.ComputerID, actor: a.Actor, connectionID: a.ConnectionID, taskID: a.TaskID,
		tool: a.Tool, detail: cmp.Or(string(a.Detail), "{}"), acting: a.Acting,
	}
}

// conclude keeps only a failure's code, because its message can quote what was typed.
func (r *row) conclude(began time.Time, failure error, effects []apitype.Effect) {
	r.outcome, r.microseconds = "ok", time.Since(began).Microseconds()
	if failure != nil {
		r.outcome = string(fault.From(failure).Code)
	}
	if len(effects) > 0 {
		text, _ := json.Marshal(effects) // They are plain strings.
		r.effects = string(text)
	}
}

func (l *Log) write(r *row) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	r.id = l.lastID + 1
	r.hash = r.chain(l.lastHash)
	if _, err := l.insert.Exec(r.id, r.at, r.computerID, r.actor, r.connectionID, r.taskID, r.tool, r.detail, r.acting,
		r.outcome, r.microseconds, r.effects, r.hash, r.sum()); err != nil {
		return fault.New(fault.Unavailable, "the audit log cannot be written, so the call was refused: %v", err).Try("Free some disk space for the catalog, then try again.")
	}
	l.lastID, l.lastHash = r.id, r.hash
	l.events.Publish(topic, r.computerID)
	if r.id%tidyRows == 0 {
		l.tidying.Go(l.tidy)
	}
	return nil
}

func (l *Log) complete(r row) error {
	_, err := l.finish.Exec(r.outcome, r.microseconds, r.effects, r.sum(), r.id)
	l.events.Publish(topic, r.computerID)
	return err
}

func (l *Log) tidy() {
	ctx := context.Background()
	if err := cmp.Or(l.prune(ctx), l.store.Checkpoint(ctx)); err != nil {
		log.Printf("tidy the audit log: %v", err)
	}
}
