package computer

import (
	"context"
	"database/sql"
	"errors"
	"log"
	"os"

	"github.com/computer-mcp/computer-mcp/host/internal/store"
)

// leftover is a container, a volume or both that no computer or snapshot owns, yet or any more.
type leftover struct {
	id    string
	place placement
}

const noteLeftover = `INSERT OR IGNORE INTO leftovers VALUES (?, ?)`

// note comes before the engine is asked to make anything under the id.
func (r *Registry) note(ctx context.Context, l leftover) error {
	_, err := r.Store.ExecContext(ctx, noteLeftover, l.id, store.JSON(l.place))
	return err
}

// transact makes several changes as one, even if the caller has left.
func (r *Registry) transact(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
	ctx = context.WithoutCancel(ctx)
	tx, err := r.Store.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := change(ctx, tx); err != nil {
		return err
	}
	return tx.Commit()
}

// keep gives a leftover the owner that record stores.
func (r *Registry) keep(ctx context.Context, id string, record func(context.Context, *sql.Tx) error) error {
	return r.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM leftovers WHERE id = ?`, id)
		return errors.Join(err, record(ctx, tx))
	})
}

func (r *Registry) remove(ctx context.Context, l leftover) error {
	ctx = context.WithoutCancel(ctx)
	driver, err := r.driver(l.place)
	if err != nil {
		return err
	}
	if err := errors.Join(driver.Remove(ctx, l.id, false), os.RemoveAll(r.Dir.Media(l.id))); err != nil {
		return err
	}
	_, err = r.Store.ExecContext(ctx, `DELETE FROM leftovers WHERE id = ?`, l.id)
	return err
}

// discard removes a leftover that copiers may have used. If that fails, the next daemon tries again.
func (r *Registry) discard(ctx context.Context, l leftover) error {
	r.awaitRemovals()
	err := r.remove(ctx, l)
	if err != nil {
		log.Printf("remove the leftover %s: %v", l.id, err)
	}
	return err
}

// removeLater removes leftovers in order, off the caller's path.
func (r *Registry) removeLater(all ...leftover) {
	r.removing.RLock()
	go func() {
		defer r.removing.RUnlock()
		for _, l := range all {
			if err := r.remove(r.life, l); err != nil {
				log.Printf("remove the leftover %s: %v", l.id, err)
			}
		}
	}()
}

// awaitRemovals comes before a volume's removal, which an engine refuses while a copier has it.
func (r *Registry) awaitRemovals() {
	r.removing.Lock()
	defer r.removing.Unlock()
}

// sweep removes what an earlier daemon left. The newest go first, which puts a copier before its volumes.
func (r *Registry) sweep(ctx context.Context) error {
	all, err := store.All(ctx, r.Store, func(rows *sql.Rows) (l leftover, _ error) {
		err := rows.Scan(&l.id, store.JSON(&l.place))
		return l, err
	}, `SELECT id, placement FROM leftovers ORDER BY rowid DESC`)
	r.removeLater(all...)
	return err
}
