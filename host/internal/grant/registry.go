package grant

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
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
	_, err := store.All(ctx, s, func(rows *sql.Rows) (*Grant, error) {
		g, hash := new(Grant), []byte{}
		if err := rows.Scan(&g.ID, &g.ComputerID, &g.Label, &g.Access, &hash); err != nil {
			return nil, err
		}
		r.admit(g, token.Hash(hash))
		return g, nil
	}, `SELECT id, computer_id, label, access, token_hash FROM connections WHERE revoked_at IS NULL`)
	return r, err
}

func (r *Registry) admit(g *Grant, hash token.Hash) {
	g.life, g.end = context.WithCancel(context.Background())
	r.mu.Lock()
	defer r.mu.Unlock()
	r.live[hash] = g
}

func (r *Registry) file(computerID, id string) string {
	return filepath.Join(r.dir.Connections(computerID), id+".json")
}

// Create makes a grant and its file.
func (r *Registry) Create(ctx context.Context, computerID string, asked apitype.NewConnection) (apitype.Connection, error) {
	label := strings.TrimSpace(asked.Label)
	if label == "" || utf8.RuneCountInString(label) > limits.LabelLength || strings.ContainsFunc(label, unicode.IsControl) || strings.EqualFold(label, "owner") {
		return apitype.Connection{}, fault.New(fault.InvalidArgument, `a label is one line of 1 to %d characters, other than "owner"`, limits.LabelLength).
			Try("Name the agent that will use it, such as claude-code.")
	}
	c := apitype.Connection{ConnectionID: uuid.NewString(), ComputerID: computerID, Label: label, Access: asked.Access, CreatedAt: store.Now()}
	c.File = r.file(computerID, c.ConnectionID)
	secret, hash := token.New("cmg_")
	text, err := json.MarshalIndent(apitype.ConnectionFile{Home: string(r.dir), ComputerID: computerID, ConnectionID: c.ConnectionID, Access: c.Access, Token: secret}, "", "  ")
	if err != nil {
		return c, err
	}
	// The file comes first: after a crash, a file with no grant is harmless.
	if err := catalog.WriteFile(c.File, append(text, '\n')); err != nil {
		return c, err
	}
	if _, err := r.store.ExecContext(ctx, `INSERT INTO connections (id, computer_id, label, access, token_hash, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
		c.ConnectionID, computerID, label, string(c.Access), hash[:], store.Time(&c.CreatedAt)); err != nil {
		return c, errors.Join(err, os.Remove(c.File))
	}
	r.admit(&Grant{ID: c.ConnectionID, ComputerID: computerID, Label: label, Access: c.Access}, hash)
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

// List returns the connections of a computer, or of all if computerID is empty. Revoked ones are included.
func (r *Registry) List(ctx context.Context, computerID string) ([]apitype.Connection, error) {
	return store.All(ctx, r.store, func(rows *sql.Rows) (c apitype.Connection, err error) {
		var hash []byte
		if err := rows.Scan(&c.ConnectionID, &c.ComputerID, &c.Label, &c.Access, &hash, store.Time(&c.CreatedAt), store.Time(&c.RevokedAt)); err != nil {
			return c, err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if g := r.live[token.Hash(hash)]; g != nil {
			c.File, c.Clients = r.file(c.ComputerID, c.ConnectionID), int(g.clients.Load())
			if at := g.lastSeen.Load(); at != nil {
				c.LastSeenAt = *at
			}
		}
		return c, nil
	}, `SELECT id, computer_id, label, access, token_hash, created_at, revoked_at FROM connections WHERE ?1 IN ('', computer_id) ORDER BY rowid`, computerID)
}

// Find returns the connection with this id, or the only one in force with this label.
// It looks at one computer's connections, or at all if computerID is empty.
func (r *Registry) Find(ctx context.Context, computerID, idOrLabel string) (apitype.Connection, error) {
	all, err := r.List(ctx, computerID)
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
