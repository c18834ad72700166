package computer

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Draft is a computer that has its files and can run, but is in no list. Unless it is kept, it goes
// with Discard, or at the next daemon's start.
type Draft struct {
	*Computer
	kept bool
}

func (r *Registry) checkNewName(name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return errors.Join(checkName(name), r.checkFree(name))
}

func (r *Registry) checkFree(name string) error {
	if r.find(name) != nil {
		return fault.New(fault.AlreadyExists, "there is already a computer named %s", name).Try("Choose another name. `computer-mcp list` shows those in use.")
	}
	return nil
}

// draft makes a computer whose volume fill makes.
func (r *Registry) draft(ctx context.Context, name string, config apitype.Config, place placement, fill func(*Computer) error) (*Draft, error) {
	c := r.blank()
	c.ID, c.WorkspaceID, c.Name, c.CreatedAt = uuid.NewString(), uuid.NewString(), name, store.Now()
	c.config, c.placement = config, placement{Engine: place.Engine, Caller: place.Caller, Made: true}
	if err := r.note(ctx, c.leftover(c.ID)); err != nil {
		return nil, err
	}
	d := &Draft{Computer: c}
	if err := fill(c); err != nil {
		d.Discard(ctx)
		return nil, err
	}
	return d, nil
}

// Fork returns a draft with the computer's settings, and with its files or those of the snapshot that is named.
// The fork of a copy is no copy: it gets the worktree's present files as its own.
func (c *Computer) Fork(ctx context.Context, name, snapshot string, progress io.Writer) (*Draft, error) {
	if err := c.registry.checkNewName(name); err != nil {
		return nil, err
	}
	return c.fork(ctx, name, snapshot, c.Config(), progress)
}

// Throwaway is Fork for a draft that is never kept, and reaches nothing outside itself.
func (c *Computer) Throwaway(ctx context.Context, snapshot string, progress io.Writer) (*Draft, error) {
	config := c.Config()
	config.Network, config.AllowHosts, config.HostPorts = apitype.Offline, []string{}, []uint16{}
	return c.fork(ctx, c.Name+"-throwaway", snapshot, config, progress)
}

func (c *Computer) fork(ctx context.Context, name, snapshot string, config apitype.Config, progress io.Writer) (d *Draft, err error) {
	err = c.withVolume(ctx, func() (err error) {
		from := apitype.Snapshot{ID: c.ID}
		if snapshot != "" {
			if from, err = c.FindSnapshot(ctx, snapshot); err != nil {
				return err
			}
		}
		mounts, err := c.mounts()
		if err != nil {
			return err
		}
		var worktree runtime.Mount
		if at := slices.IndexFunc(mounts, func(m runtime.Mount) bool { return m.Target == wire.Workspace }); at >= 0 {
			worktree = mounts[at]
		}
		_, place := c.settings()
		d, err = c.registry.draft(ctx, name, config, place, func(fork *Computer) error {
			return c.withCopier(ctx, runtime.Copier{Source: from.ID, Target: fork.ID, Worktree: worktree}, progress, func(copier *link.Client) (err error) {
				if snapshot == "" {
					_, err = c.copyHome(ctx, copier)
				} else if err = c.checkWhole(ctx, copier, from); err == nil {
					_, err = wire.CopyVolume.Call(ctx, copier, link.None{})
				}
				return err
			})
		})
		return err
	})
	return d, err
}

// Keep lists the computer, in one transaction with the rows that also stores.
func (d *Draft) Keep(ctx context.Context, also func(context.Context, *sql.Tx) error) error {
	r := d.registry
	config, place := d.settings()
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := errors.Join(r.checkFree(d.Name), context.Cause(ctx)); err != nil {
		return err
	}
	if err := r.keep(ctx, d.ID, func(ctx context.Context, tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, insertComputer, d.ID, d.WorkspaceID, d.Name, store.Time(&d.CreatedAt), store.JSON(config), store.JSON(place)); err != nil {
			return err
		}
		return also(ctx, tx)
	}); err != nil {
		return err
	}
	d.kept, r.computers = true, append(r.computers, d.Computer)
	r.Events.Publish(topic, d.ID)
	return nil
}

// Discard removes the computer, unless it was kept.
func (d *Draft) Discard(ctx context.Context) {
	if !d.kept {
		ctx = context.WithoutCancel(ctx)
		_ = d.Delete(ctx) // What this cannot remove, discard reports and leaves to the next daemon.
		_ = d.registry.discard(ctx, d.leftover(d.ID))
	}
}
