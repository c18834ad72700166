package grant

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/token"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const topic = "connections"

// Registry holds a catalog's grants.
type Registry struct {
	store  *store.Store
	dir    catalog.Dir
	events *event.Bus

	mu   sync.Mutex
	live map[token.Hash]*Grant
}

// Load reads the grants that are not revoked.
func Load(ctx context.Context, s *store.Store, dir catalog.Dir, events *event.Bus) (*Registry, error) {
	r := &Registry{store: s, dir: dir, events: events, live: map[token.Hash]*Grant{}}
	_, err := store.All(ctx, s, func(rows *sql.Rows) (apitype.Connection, error) {
		c, hash, err := scan(rows)
		if err == nil {
			r.admit(c, hash)
		}
		return c, err
	}, selectAll+` WHERE revoked_at IS NULL`)
	return r, err
}

const selectAll = `SELECT id, coalesce(computer_id, ''), fleet, label, access, token_hash, created_at, revoked_at FROM connections`

func scan(rows *sql.Rows) (c apitype.Connection, hash token.Hash, err error) {
	var stored []byte
	err = rows.Scan(&c.ConnectionID, &c.ComputerID, store.JSON(&c.Fleet), &c.Label, &c.Access, &stored, store.Time(&c.CreatedAt), store.Time(&c.RevokedAt))
	copy(hash[:], stored)
	return c, hash, err
}

func (r *Registry) admit(c apitype.Connection, hash token.Hash) {
	g := &Grant{ID: c.ConnectionID, ComputerID: c.ComputerID, Label: c.Label, Access: c.Access}
	g.fleet.Store(c.Fleet)
	g.life, g.end = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live[hash] = g
}

func (r *Registry) file(computerID, id string) string {
	return filepath.Join(r.dir.Connections(cmp.Or(computerID, "fleet")), id+".json")
}

// Create makes a grant and its file, for one computer or else for a fleet.
func (r *Registry) Create(ctx context.Context, computerID string, fleet *apitype.Fleet, asked apitype.NewConnection) (apitype.Connection, error) {
	label := strings.TrimSpace(asked.Label)
	// The audit log names the owner and the computer's own programs so.
	reserved := strings.EqualFold(label, "owner") || strings.EqualFold(label, "guest")
	if label == "" || utf8.RuneCountInString(label) > limits.LabelLength || strings.ContainsFunc(label, unicode.IsControl) || reserved {
		return apitype.Connection{}, fault.New(fault.InvalidArgument, `a label is one line of 1 to %d characters, other than "owner" and "guest"`, limits.LabelLength).
			Try("Name the agent that will use it, such as claude-code.")
	}
	c := apitype.Connection{ConnectionID: uuid.NewString(), ComputerID: computerID, Fleet: fleet, Label: label, Access: asked.Access, CreatedAt: store.Now()}
	c.File = r.file(computerID, c.ConnectionID)
	secret, hash := token.New("cmg_")
	text, err := json.MarshalIndent(apitype.ConnectionFile{Home: string(r.dir), ComputerID: computerID, Fleet: fleet != nil, ConnectionID: c.ConnectionID, Access: c.Access, Token: secret}, "", "  ")
	if err != nil {
		return c, err
	}
	// The file comes first: after a crash, a file with no grant is harmless.
	if err := catalog.WriteFile(c.File, append(text, '\n')); err != nil {
		return c, err
	}
	if _, err := r.store.ExecContext(ctx, `INSERT INTO connections (id, computer_id, fleet, label, access, token_hash, created_at) VALUES (?, nullif(?, ''), nullif(?, 'null'), ?, ?, ?, ?)`,
		c.ConnectionID, computerID, store.JSON(fleet), label, string(c.Access), hash[:], store.Time(&c.CreatedAt)); err != nil {
		return c, errors.Join(err, os.Remove(c.File))
	}
	r.admit(c, hash)
	r.events.Publish(topic, computerID)
	return c, nil
}

// Authenticate returns the grant that a token belongs to.
func (r *Registry) Authenticate(secret string) (*Grant, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	g := r.live[token.HashOf(secret)]
	if g == nil {
		return nil, ErrRevoked
	}
	return g, g.Use()
}

// Attend counts a connected client of the grant until the returned function is called.
func (r *Registry) Attend(g *Grant) (leave func()) {
	add := func(n int32) {
		g.clients.Add(n)
		r.events.Publish(topic, g.ComputerID)
	}
	add(1)
	return func() { add(-1) }
}

// List returns the connections that reach a computer, or all if it is nil. Revoked ones are included.
func (r *Registry) List(ctx context.Context, to *computer.Computer) ([]apitype.Connection, error) {
	all, err := store.All(ctx, r.store, func(rows *sql.Rows) (apitype.Connection, error) {
		c, hash, err := scan(rows)
		r.mu.Lock()
		defer r.mu.Unlock()
		if g := r.live[hash]; g != nil {
			c.File, c.Clients = r.file(c.ComputerID, c.ConnectionID), int(g.clients.Load())
			if at := g.lastSeen.Load(); at != nil {
				c.LastSeenAt = *at
			}
		}
		return c, err
	}, selectAll+` ORDER BY rowid`)
	return slices.DeleteFunc(all, func(c apitype.Connection) bool { return to != nil && !reaches(c.ComputerID, c.Fleet, to) }), err
}

// Find returns the connection with this id, or the only one in force with this label.
// It looks among those that List gives.
func (r *Registry) Find(ctx context.Context, to *computer.Computer, idOrLabel string) (apitype.Connection, error) {
	all, err := r.List(ctx, to)
	if err != nil {
		return apitype.Connection{}, err
	}
	var found []apitype.Connection
	for _, c := range all {
		if c.ConnectionID == idOrLabel {
			return c, nil
		}
		if c.Label == idOrLabel && c.RevokedAt.IsZero() {
			found = append(found, c)
		}
	}
	switch len(found) {
	case 0:
		return apitype.Connection{}, fault.New(fault.NotFound, "there is no connection %q", idOrLabel).Try("Run `computer-mcp connection list` to see them.")
	case 1:
		return found[0], nil
	}
	return apitype.Connection{}, fault.New(fault.Ambiguous, "%d connections have the label %q", len(found), idOrLabel).Try("Give the id from `computer-mcp connection list`.")
}

// Revoke ends a grant and its running calls. The file stays, so that its client is told why it no longer works.
func (r *Registry) Revoke(ctx context.Context, id string) error {
	if _, err := r.store.ExecContext(ctx, `UPDATE connections SET revoked_at = ? WHERE id = ? AND revoked_at IS NULL`, store.Now().UnixMilli(), id); err != nil {
		return err
	}
	r.end(func(g *Grant) bool { return g.ID == id })
	return nil
}

// Forget ends the grants of a computer that was deleted.
func (r *Registry) Forget(computerID string) {
	r.end(func(g *Grant) bool { return g.ComputerID == computerID })
}

func (r *Registry) end(match func(*Grant) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for hash, g := range r.live {
		if match(g) {
			g.end()
			delete(r.live, hash)
			r.events.Publish(topic, g.ComputerID)
		}
	}
}
