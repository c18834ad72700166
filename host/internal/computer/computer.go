// Package computer keeps a catalog's computers: their settings, their lifecycle, and the link to each guest.
package computer

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Computer is one desktop. Its exported fields never change.
type Computer struct {
	ID          string
	WorkspaceID string
	Name        string
	CreatedAt   time.Time

	registry *Registry
	// turn is held for the whole of a start, stop, change, deletion or reconnection.
	turn chan struct{}
	// frozen is set while the files are copied, which makes new calls wait for the turn.
	frozen atomic.Bool
	// view is how a copy sees its worktree.
	view atomic.Pointer[worktree.View]

	// mu guards what follows, and is never held while waiting.
	mu        sync.Mutex
	config    apitype.Config
	placement placement
	guest     *link.Client
	greeting  wire.Greeting
	// abort is set while the computer starts.
	abort    func()
	progress string
	deleted  bool
}

// placement is where and how a computer runs.
type placement struct {
	Engine  runtime.Engine  `json:"engine"`
	Caller  runtime.Caller  `json:"caller"`
	Applied runtime.Applied `json:"applied,omitempty"`
	// Made is set before the engine is first asked to make anything, so that a deletion knows to clean up.
	Made bool `json:"made,omitempty"`
	// Customised is set once the owner has been root in the container, whose system files may then be worth keeping.
	Customised bool `json:"customised,omitempty"`
	// Outgrown is set while a start is refused because it would have to replace that container.
	Outgrown bool `json:"outgrown,omitempty"`
	// Wanted is set from a start until the owner stops the computer.
	Wanted bool `json:"wanted,omitempty"`
	// Copy is set for the copy of a worktree, and Mounted is what its last start gave it.
	Copy    *Checkout        `json:"copy,omitempty"`
	Mounted worktree.Mounted `json:"mounted,omitzero"`
}

// None stands in where a call is about no one computer, such as a fleet's list. It has no id, and cannot be reached.
func None() *Computer { return new(Computer) }

// Wanted reports whether the computer is meant to be running.
func (c *Computer) Wanted() bool {
	_, place := c.settings()
	return place.Wanted
}

// Config returns the present settings.
func (c *Computer) Config() apitype.Config {
	config, _ := c.settings()
	return config
}

func (c *Computer) settings() (apitype.Config, placement) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.config, c.placement
}

// update stores a change of settings, and only then shows it. The caller has the turn.
func (c *Computer) update(ctx context.Context, change func(*apitype.Config, *placement)) error {
	config, place := c.settings()
	change(&config, &place)
	// What the engine has done must be noted even if the caller has left.
	if _, err := c.registry.Store.ExecContext(context.WithoutCancel(ctx), `UPDATE computers SET config = ?, placement = ? WHERE id = ?`,
		store.JSON(config), store.JSON(place), c.ID); err != nil {
		return err
	}
	c.show(func() { c.config, c.placement = config, place })
	return nil
}

// show makes a change under the lock and tells watchers.
func (c *Computer) show(change func()) {
	c.mu.Lock()
	change()
	c.mu.Unlock()
	c.registry.Events.Publish(topic, c.ID)
}

// exclusive runs fn with the turn.
func (c *Computer) exclusive(ctx context.Context, fn func() error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fault.New(fault.Unavailable, "%s is still starting or being changed", c.Name).Try("Try again in a minute. A first start builds the image.")
		}
		return context.Cause(ctx)
	}
	if c.deleted {
		return notFound(c.Name)
	}
	return fn()
}

func (c *Computer) spec(config apitype.Config, place placement) runtime.Spec {
	return runtime.Spec{
		ID: c.ID, Name: c.Name, Image: config.Image, Base: place.Caller.Env[baseVariable], Packages: config.Apt,
		Screen: config.Screen, Timezone: config.Timezone, Locale: config.Locale,
		Resources: wire.Resources{CPUs: config.CPUs, MemoryBytes: config.MemoryBytes, Processes: limits.Processes},
		Display:   config.Display, Env: place.Caller.Env,
	}
}

// Runtime returns the driver of the computer's engine.
func (c *Computer) Runtime() (runtime.Runtime, error) {
	_, place := c.settings()
	return c.registry.driver(place)
}

func (c *Computer) inspect(ctx context.Context, config apitype.Config, place placement) (runtime.State, error) {
	if !place.Made {
		return runtime.State{}, nil
	}
	driver, err := c.Runtime()
	if err != nil {
		return runtime.State{}, err
	}
	return driver.Inspect(ctx, c.spec(config, place))
}
