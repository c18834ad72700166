// Package store opens the catalog's SQLite file and brings its tables up to date.
// Each package above keeps its own queries. Times are stored as Unix milliseconds.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The driver.

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open catalog.
type Store struct {
	// DB reads, and makes writes that are on disk before they return.
	*sql.DB
	// Log makes writes that survive a crash but not a power cut, and so cost a tool call no sync.
	// Its user calls Checkpoint now and then, off the calls' path.
	Log *sql.DB
}

// Open opens or creates the file. One written by a newer version is refused untouched.
func Open(ctx context.Context, path string) (*Store, error) {
	// SQLite gives its journal the mode of this file.
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = file.Close()
	s := new(Store)
	if s.DB, err = open(path, "synchronous(FULL)"); err != nil {
		return nil, err
	}
	if s.Log, err = open(path, "synchronous(NORMAL)", "wal_autocheckpoint(0)"); err != nil {
		return nil, errors.Join(err, s.DB.Close())
	}
	s.Log.SetMaxOpenConns(1)
	if err := s.migrate(ctx, path); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func open(path string, pragmas ...string) (*sql.DB, error) {
	query := url.Values{
		"_txlock": {"immediate"},
		"_pragma": append([]string{"busy_timeout(10000)", "journal_mode(WAL)", "foreign_keys(ON)", "secure_delete(FAST)"}, pragmas...),
	}
	name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query.Encode()}
	return sql.Open("sqlite", name.String())
}

func (s *Store) migrate(ctx context.Context, path string) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.DB, files)
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fault.New(fault.Unavailable, "cannot read %s: %v", path, err).Try("Put back a copy of the file, or move it away to begin with an empty catalog.")
	}
	if found > known {
		return fault.New(fault.Conflict, "%s was written by a newer computer-mcp (format %d; this one reads up to %d)", path, found, known).
			Try("Install the newer version. The catalog was not changed.")
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate %s: %w", path, err)
	}
	return nil
}

// Checkpoint moves what Log wrote from the journal into the file. The first pass does the bulk beside
// the writers; the second takes Log's turn for what came meanwhile, so that the journal can begin again.
func (s *Store) Checkpoint(ctx context.Context) error {
	for _, db := range []*sql.DB{s.DB, s.Log} {
		if _, err := db.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
			return err
		}
	}
	return nil
}

// Close closes both handles.
func (s *Store) Close() error { return errors.Join(s.Log.Close(), s.DB.Close()) }

// All runs a query and turns each row into a value with scan.
func All[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		v, err := scan(rows)
		if err != nil {
			return nil, err
		}
		values = append(values, v)
	}
	return values, rows.Err()
}

// Now is the present time as it would read back from the store.
func Now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }
