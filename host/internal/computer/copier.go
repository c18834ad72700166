package computer

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// volumes returns the computer's driver if it can copy volumes.
func (c *Computer) volumes() (runtime.Volumes, error) {
	driver, err := c.Runtime()
	if err != nil {
		return nil, err
	}
	volumes, ok := driver.(runtime.Volumes)
	if !ok {
		return nil, fault.New(fault.Conflict, "%s has no volume of its own, so its files cannot be copied", c.Name).
			Try("Snapshots, forks and backups need a computer that runs in a container.")
	}
	return volumes, nil
}

// withVolume runs fn with the turn, on a computer whose volume may be made if it is missing.
func (c *Computer) withVolume(ctx context.Context, fn func() error) error {
	return c.exclusive(ctx, func() error {
		if _, err := c.volumes(); err != nil {
			return err
		}
		if _, place := c.settings(); !place.Made {
			if err := c.update(ctx, func(_ *apitype.Config, p *placement) { p.Made = true }); err != nil {
				return err
			}
		}
		return fn()
	})
}

// leftover names something in the computer's engine.
func (c *Computer) leftover(id string) leftover {
	_, place := c.settings()
	return leftover{id, placement{Engine: place.Engine, Caller: place.Caller}}
}

// withCopier runs fn with a link to a container that has the volumes mounted.
func (c *Computer) withCopier(ctx context.Context, mounts runtime.Copier, progress io.Writer, fn func(*link.Client) error) error {
	volumes, err := c.volumes()
	if err != nil {
		return err
	}
	mounts.ID = uuid.NewString()
	if err := c.registry.note(ctx, c.leftover(mounts.ID)); err != nil {
		return err
	}
	defer c.registry.removeLater(c.leftover(mounts.ID))
	conn, err := volumes.OpenCopier(ctx, c.spec(c.settings()), mounts, progress)
	if err != nil {
		return err
	}
	copier, err := link.Dial(ctx, conn, "/", nil)
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	defer copier.Close()
	return fn(copier)
}

// runningGuest returns the link to the computer, or nil if it does not run. The caller has the turn.
func (c *Computer) runningGuest(ctx context.Context) (*link.Client, error) {
	guest, err := c.relink(ctx)
	if fault.Is(err, fault.NotRunning) {
		return nil, nil
	}
	return guest, err
}

// copyHome has the copier copy the computer's own volume, with its programs frozen and new calls waiting.
func (c *Computer) copyHome(ctx context.Context, copier *link.Client) (usage wire.Usage, _ error) {
	guest, err := c.runningGuest(ctx)
	if err != nil {
		return usage, err
	}
	thaw := func() error { return nil }
	if guest != nil {
		c.frozen.Store(true)
		defer c.frozen.Store(false)
		if thaw, err = freeze(ctx, guest); err != nil {
			return usage, fault.New(fault.Unavailable, "the programs of %s could not be frozen: %v", c.Name, err).Try("Try again, or stop the computer first.")
		}
	}
	usage, err = wire.CopyVolume.Call(ctx, copier, link.None{})
	return usage, cmp.Or(err, thaw())
}

// freeze stops the guest's programs until thaw, which fails if they did not stay stopped.
func freeze(ctx context.Context, guest *link.Client) (thaw func() error, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	patience := time.AfterFunc(limits.FreezeAnswer, func() { cancel(context.DeadlineExceeded) })
	s, err := wire.Freeze.Open(ctx, guest, link.None{})
	if err == nil {
		err = s.Recv(new(link.None))
	}
	if patience.Stop(); err != nil {
		cancel(nil)
		return nil, err
	}
	go func() {
		for beat := time.Tick(limits.FreezeSilence / 10); s.Send(link.None{}) == nil && ctx.Err() == nil; {
			<-beat
		}
	}()
	return func() error {
		defer cancel(nil)
		patience.Reset(limits.FreezeAnswer)
		defer patience.Stop()
		if err := errors.Join(s.CloseSend(), s.Recv(new(link.None))); !errors.Is(err, io.EOF) {
			return fault.New(fault.Unavailable, "the computer's programs did not stay frozen, so the copy was thrown away").Try("Try again, or stop the computer first.")
		}
		return nil
	}, nil
}
