package computer

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

const (
	topic          = "computers"
	insertComputer = `INSERT INTO computers (id, workspace_id, name, created_at, config, placement) VALUES (?, ?, ?, ?, ?, ?)`
	baseVariable   = "COMPUTER_MCP_BASE_IMAGE"
)

// Options is what a Registry stands on.
type Options struct {
	Store  *store.Store
	Dir    catalog.Dir
	Events *event.Bus
	// Choose picks the engine for a new computer, and Open returns its driver.
	Choose func(ctx context.Context, contextName string, caller runtime.Caller) (runtime.Engine, error)
	Open   func(runtime.Engine, runtime.Caller) (runtime.Runtime, error)
}

// Registry holds a catalog's computers.
type Registry struct {
	Options
	// Hooks are added before the registry is used.
	Hooks []Hooks
	// life bounds the registry's own background work.
	life context.Context
	// removing is held for reading by each removal that runs in the background.
	removing sync.RWMutex

	mu        sync.Mutex
	computers []*Computer
	chosen    string
	drivers   map[runtime.Engine]runtime.Runtime
}

// Hooks let other parts follow a computer's life. Any may be nil. They run with the computer's turn held,
// so they must not start, stop or reach it except by the link that they are given.
type Hooks struct {
	// Linked runs on each new link, before anything else uses it. An error drops the link.
	Linked func(ctx context.Context, c *Computer, guest *link.Client) error
	// Configured runs once new settings are stored, before any restart that they need.
	Configured func(ctx context.Context, c *Computer)
	// Warnings adds to the status of a running computer. It alone runs without the turn, and must not wait.
	Warnings func(c *Computer) []string
	// Stopping runs before the owner's stop or restart, while the guest still answers.
	Stopping func(c *Computer)
	// Deleted runs after a computer's rows are gone.
	Deleted func(c *Computer)
}

// Load reads the computers. It contacts no engine. Broken links are replaced until ctx ends.
func Load(ctx context.Context, o Options) (r *Registry, err error) {
	r = &Registry{Options: o, life: ctx, drivers: map[runtime.Engine]runtime.Runtime{}}
	r.computers, err = store.All(ctx, o.Store, func(rows *sql.Rows) (*Computer, error) {
		c, chosen := r.blank(), false
		err := rows.Scan(&c.ID, &c.WorkspaceID, &c.Name, store.Time(&c.CreatedAt), &chosen, store.JSON(&c.config), store.JSON(&c.placement))
		if chosen {
			r.chosen = c.ID
		}
		return c, err
	}, `SELECT id, workspace_id, name, created_at, chosen, config, placement FROM computers ORDER BY rowid`)
	if err != nil {
		return nil, err
	}
	return r, r.sweep(ctx)
}

func (r *Registry) blank() *Computer {
	return &Computer{registry: r, turn: make(chan struct{}, 1), config: defaultConfig()}
}

// Close drops every link and driver. The computers run on.
func (r *Registry) Close() error {
	r.awaitRemovals()
	for _, c := range r.List() {
		c.unlink()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var errs []error
	for _, driver := range r.drivers {
		errs = append(errs, driver.Close())
	}
	return errors.Join(errs...)
}

func (r *Registry) driver(place placement) (runtime.Runtime, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if driver, ok := r.drivers[place.Engine]; ok {
		return driver, nil
	}
	driver, err := r.Open(place.Engine, place.Caller)
	if err == nil {
		r.drivers[place.Engine] = driver
	}
	return driver, err
}

// Create records a computer and chooses its engine. Nothing is made in the engine until it starts.
func (r *Registry) Create(ctx context.Context, asked apitype.NewComputer) (*Computer, error) {
	return r.CreateCopy(ctx, asked, nil)
}

// CreateCopy is Create for the copy of a worktree, unless checkout is nil.
func (r *Registry) CreateCopy(ctx context.Context, asked apitype.NewComputer, checkout *Checkout) (_ *Computer, err error) {
	if err := checkName(asked.Name); err != nil {
		return nil, err
	}
	c := r.blank()
	c.ID, c.WorkspaceID, c.Name, c.CreatedAt = uuid.NewString(), uuid.NewString(), asked.Name, store.Now()
	if c.config, err = newConfig(asked); err != nil {
		return nil, err
	}
	c.placement.Caller = r.caller(asked.Shell)
	if c.placement.Engine, err = c.chooseEngine(ctx, asked.Context); err != nil {
		return nil, err
	}
	if c.placement.Copy = checkout; checkout != nil && !c.placement.Engine.Local() {
		return nil, remote(c.placement.Engine)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.find(c.Name) != nil {
		return nil, fault.New(fault.AlreadyExists, "there is already a computer named %s", c.Name).
			Try("Choose another name, or change that one with `computer-mcp configure --name %s`.", c.Name)
	}
	if _, err := r.Store.ExecContext(ctx, insertComputer,
		c.ID, c.WorkspaceID, c.Name, store.Time(&c.CreatedAt), store.JSON(c.config), store.JSON(c.placement)); err != nil {
		return nil, err
	}
	r.computers = append(r.computers, c)
	r.Events.Publish(topic, c.ID)
	return c, nil
}

// caller is the shell's variables. The console has no shell to bring a proxy or an engine's address from, so it borrows the newest computer's.
func (r *Registry) caller(shell apitype.Shell) runtime.Caller {
	if others := r.List(); shell.Env == nil && len(others) > 0 {
		_, place := slices.MaxFunc(others, func(a, b *Computer) int { return a.CreatedAt.Compare(b.CreatedAt) }).settings()
		return place.Caller
	}
	return runtime.Caller{Env: shell.Env}
}

// List returns the computers, oldest first.
func (r *Registry) List() []*Computer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.computers)
}

func (r *Registry) find(nameOrID string) *Computer {
	for _, c := range r.computers {
		if c.Is(nameOrID) {
			return c
		}
	}
	return nil
}

// Is reports whether this is the computer's name or id, or its id as a copy.
func (c *Computer) Is(nameOrID string) bool {
	return c.ID == nameOrID || strings.EqualFold(c.Name, nameOrID) || c.isCopy(nameOrID)
}

// Find returns the computer with this name or id. For apitype.Default it is the chosen one, or the only one.
func (r *Registry) Find(nameOrID string) (*Computer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if nameOrID != apitype.Default {
		if c := r.find(nameOrID); c != nil {
			return c, nil
		}
		return nil, notFound(nameOrID)
	}
	if c := r.find(r.chosen); c != nil {
		return c, nil
	}
	switch len(r.computers) {
	case 0:
		return nil, fault.New(fault.NotFound, "there is no computer yet").Try("Create one with `computer-mcp init --name NAME`.")
	case 1:
		return r.computers[0], nil
	}
	return nil, fault.New(fault.Ambiguous, "there are %d computers and none is chosen", len(r.computers)).
		Try("Add --name NAME, or choose one with `computer-mcp use NAME`. `computer-mcp list` shows them.")
}

func notFound(name string) error {
	return fault.New(fault.NotFound, "there is no computer %.80q", name).Try("Run `computer-mcp list` to see them, or `computer-mcp init --name NAME` to create one.")
}

// Use makes c the computer that commands act on when given no name.
func (r *Registry) Use(ctx context.Context, c *Computer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := r.Store.ExecContext(ctx, `UPDATE computers SET chosen = (id = ?)`, c.ID); err != nil {
		return err
	}
	r.chosen = c.ID
	r.Events.Publish(topic, c.ID)
	return nil
}

func (r *Registry) forget(ctx context.Context, c *Computer) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := r.Store.ExecContext(context.WithoutCancel(ctx), `DELETE FROM computers WHERE id = ?`, c.ID); err != nil {
		return err
	}
	r.computers = slices.DeleteFunc(r.computers, func(other *Computer) bool { return other == c })
	return nil
}
