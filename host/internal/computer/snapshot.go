package computer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const snapshotTopic = "snapshots"

// Snapshots lists the computer's snapshots, newest first.
func (c *Computer) Snapshots(ctx context.Context) ([]apitype.Snapshot, error) {
	return store.Documents[apitype.Snapshot]{Store: c.registry.Store, Table: "snapshots"}.List(ctx, c.ID)
}

func snapshotIndex(all []apitype.Snapshot, labelOrID string) int {
	return slices.IndexFunc(all, func(s apitype.Snapshot) bool { return s.ID == labelOrID || strings.EqualFold(s.Label, labelOrID) })
}

// FindSnapshot returns the snapshot with this label or id; for "", the newest that was made by hand.
func (c *Computer) FindSnapshot(ctx context.Context, labelOrID string) (none apitype.Snapshot, _ error) {
	all, err := c.Snapshots(ctx)
	if err != nil {
		return none, err
	}
	at, missing := snapshotIndex(all, labelOrID), fault.New(fault.NotFound, "%s has no snapshot %.80q", c.Name, labelOrID)
	if labelOrID == "" {
		at, missing = slices.IndexFunc(all, func(s apitype.Snapshot) bool { return s.Note == "" }), fault.New(fault.NotFound, "no snapshot of %s was made", c.Name)
	}
	if at < 0 {
		return none, missing.Try("`computer-mcp snapshot list --name %s` shows them, and `snapshot create` makes one.", c.Name)
	}
	return all[at], nil
}

// numbered returns a label with the prefix and a higher number than any other has.
func numbered(all []apitype.Snapshot, prefix string) string {
	highest := 0
	for _, s := range all {
		var n int
		if _, err := fmt.Sscanf(strings.ToLower(s.Label), prefix+"-%d", &n); err == nil {
			highest = max(highest, n)
		}
	}
	return fmt.Sprintf("%s-%d", prefix, highest+1)
}

// Snapshot copies the computer's files, whether or not it runs.
func (c *Computer) Snapshot(ctx context.Context, label string, progress io.Writer) (made apitype.Snapshot, err error) {
	err = c.withVolume(ctx, func() error {
		all, err := c.Snapshots(ctx)
		switch {
		case err != nil:
			return err
		case len(all) >= limits.Snapshots:
			return fault.New(fault.TooLarge, "%s has %d snapshots, which is the limit", c.Name, len(all)).Try("Delete one with `computer-mcp snapshot delete LABEL`.")
		case label == "":
			label = numbered(all, "snapshot")
		case checkName(label) != nil:
			return fault.New(fault.InvalidArgument, "%.80q cannot label a snapshot", label).Try("%s", fault.From(checkName(label)).Hint)
		case snapshotIndex(all, label) >= 0:
			return fault.New(fault.AlreadyExists, "%s already has a snapshot %s", c.Name, label).Try("Choose another label, or delete that one first.")
		}
		made, err = c.snapshot(ctx, label, "", progress)
		return err
	})
	return made, err
}

func (c *Computer) snapshot(ctx context.Context, label, note string, progress io.Writer) (apitype.Snapshot, error) {
	s, r := apitype.Snapshot{ID: uuid.NewString(), Label: label, Note: note, CreatedAt: store.Now()}, c.registry
	if err := r.note(ctx, c.leftover(s.ID)); err != nil {
		return s, err
	}
	err := c.withCopier(ctx, runtime.Copier{Source: c.ID, Target: s.ID}, progress, func(copier *link.Client) (err error) {
		if s.Usage, err = c.copyHome(ctx, copier); err != nil {
			return err
		}
		if _, err := wire.SyncVolume.Call(ctx, copier, link.None{}); err != nil {
			return err
		}
		return r.keep(ctx, s.ID, func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, `INSERT INTO snapshots VALUES (?, ?, ?)`, s.ID, c.ID, store.JSON(s))
			return err
		})
	})
	if err != nil {
		_ = r.discard(ctx, c.leftover(s.ID))
	}
	r.Events.Publish(snapshotTopic, c.ID)
	return s, err
}

// Rollback gives the computer a snapshot's files, having kept its present ones as another. One that ran is started again, whatever came of it.
func (c *Computer) Rollback(ctx context.Context, labelOrID string, progress io.Writer) (done apitype.RolledBack, err error) {
	err = c.withVolume(ctx, func() (err error) {
		if done.Restored, err = c.FindSnapshot(ctx, labelOrID); err != nil {
			return err
		}
		_, place := c.settings()
		if err := c.stop(ctx); err != nil {
			return err
		}
		err = c.rollback(ctx, &done, progress)
		if !place.Wanted {
			return err
		}
		if err != nil {
			// The copier may still be at work if the caller has left.
			c.registry.awaitRemovals()
		}
		started := c.start(c.registry.life, apitype.Shell{}, progress)
		if err == nil && started != nil {
			cause := fault.From(started)
			return fault.New(cause.Code, "%s was restored, and the files from before are in %s, but %s did not start again: %s",
				done.Restored.Label, done.Kept.Label, c.Name, cause.Message).Try("%s", cause.Hint)
		}
		return errors.Join(err, started)
	})
	return done, err
}

func (c *Computer) rollback(ctx context.Context, done *apitype.RolledBack, progress io.Writer) error {
	all, err := c.Snapshots(ctx)
	if err != nil {
		return err
	}
	if done.Kept, err = c.snapshot(ctx, numbered(all, "before-restore"), "Kept before restoring "+done.Restored.Label, progress); err != nil {
		return err
	}
	err = c.giveFiles(ctx, done.Restored, c, progress)
	// These refusals come before any file is exchanged, and each new try must not fill the disk further.
	if fault.Is(err, fault.TooLarge) || fault.Is(err, fault.Conflict) {
		_ = c.deleteSnapshot(ctx, done.Kept.ID)
	}
	return err
}

// Seed gives a computer that has never run the files of another's snapshot.
func (c *Computer) Seed(ctx context.Context, source *Computer, labelOrID string, progress io.Writer) error {
	_, from := source.settings()
	if _, to := c.settings(); to.Made || source == c || to.Engine != from.Engine {
		return fault.New(fault.Conflict, "only a new computer on the engine of %s can begin with one of its snapshots", source.Name).
			Try("Delete %s, and make it again on that engine.", c.Name)
	}
	return source.withVolume(ctx, func() error {
		s, err := source.FindSnapshot(ctx, labelOrID)
		if err != nil {
			return err
		}
		return c.withVolume(ctx, func() error { return source.giveFiles(ctx, s, c, progress) })
	})
}

// giveFiles replaces the files of a stopped computer with those of one of c's snapshots.
func (c *Computer) giveFiles(ctx context.Context, s apitype.Snapshot, to *Computer, progress io.Writer) error {
	return c.withCopier(ctx, runtime.Copier{Source: s.ID, Target: to.ID}, progress, func(copier *link.Client) error {
		if err := c.checkWhole(ctx, copier, s); err != nil {
			return err
		}
		_, err := wire.ReplaceVolume.Call(ctx, copier, link.None{})
		return err
	})
}

// checkWhole refuses a snapshot whose volume was removed behind the daemon's back, and so has just been made again, empty.
func (c *Computer) checkWhole(ctx context.Context, copier *link.Client, s apitype.Snapshot) error {
	found, err := wire.MeasureVolume.Call(ctx, copier, link.None{})
	if err == nil && found.Files != s.Files {
		return fault.New(fault.Conflict, "the snapshot %s had %d files and now has %d: its volume was changed or pruned in the engine", s.Label, s.Files, found.Files).
			Try("Nothing was changed. Delete it with `computer-mcp snapshot delete %s --name %s`.", s.Label, c.Name)
	}
	return err
}

// DeleteSnapshot removes a snapshot and its volume.
func (c *Computer) DeleteSnapshot(ctx context.Context, labelOrID string) (gone apitype.Snapshot, err error) {
	err = c.exclusive(ctx, func() (err error) {
		if gone, err = c.FindSnapshot(ctx, labelOrID); err != nil {
			return err
		}
		return c.deleteSnapshot(ctx, gone.ID)
	})
	return gone, err
}

func (c *Computer) deleteSnapshot(ctx context.Context, id string) error {
	volume := c.leftover(id)
	if err := c.registry.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, noted := tx.ExecContext(ctx, noteLeftover, id, store.JSON(volume.place))
		_, err := tx.ExecContext(ctx, `DELETE FROM snapshots WHERE id = ?`, id)
		return errors.Join(noted, err)
	}); err != nil {
		return err
	}
	c.registry.Events.Publish(snapshotTopic, c.ID)
	return c.registry.discard(ctx, volume)
}

func (c *Computer) deleteSnapshots(ctx context.Context) error {
	all, err := c.Snapshots(ctx)
	for _, s := range all {
		if err == nil {
			err = c.deleteSnapshot(ctx, s.ID)
		}
	}
	return err
}
