package store

import (
	"context"
	"database/sql"
	"errors"
)

// Documents is a table with the columns id, computer_id and value, the last holding a T as JSON.
// It suits records that are read whole and never searched.
type Documents[T any] struct {
	Store *Store
	Table string
	// Missing makes the error for an id that is not there.
	Missing func(id string) error
}

// Put stores a value, in place of any with its id.
func (d Documents[T]) Put(ctx context.Context, computerID, id string, value T) error {
	_, err := d.Store.ExecContext(context.WithoutCancel(ctx),
		`INSERT INTO `+d.Table+` VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET value = excluded.value`, id, computerID, JSON(value))
	return err
}

// Get returns one of a computer's values.
func (d Documents[T]) Get(ctx context.Context, computerID, id string) (value T, err error) {
	err = d.Store.QueryRowContext(ctx, `SELECT value FROM `+d.Table+` WHERE computer_id = ? AND id = ?`, computerID, id).Scan(JSON(&value))
	if errors.Is(err, sql.ErrNoRows) {
		err = d.Missing(id)
	}
	return value, err
}

// List returns a computer's values, or all for "", newest first.
func (d Documents[T]) List(ctx context.Context, computerID string) ([]T, error) {
	return All(ctx, d.Store, func(rows *sql.Rows) (value T, err error) {
		err = rows.Scan(JSON(&value))
		return value, err
	}, `SELECT value FROM `+d.Table+` WHERE ?1 IN ('', computer_id) ORDER BY rowid DESC`, computerID)
}

// Delete removes a value if it is there.
func (d Documents[T]) Delete(ctx context.Context, computerID, id string) error {
	_, err := d.Store.ExecContext(ctx, `DELETE FROM `+d.Table+` WHERE computer_id = ? AND id = ?`, computerID, id)
	return err
}
