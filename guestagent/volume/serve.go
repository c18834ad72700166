package volume

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"syscall"

	"github.com/docker/go-units"
	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Mux serves the volumes that are mounted in this container.
func Mux() *link.Mux {
	mux := link.NewMux()
	wire.CopyVolume.Handle(mux, func(ctx context.Context, _ link.None) (wire.Usage, error) {
		worktree, err := mountedWorktree()
		if err != nil {
			return wire.Usage{}, err
		}
		return intoTarget(func(target *os.Root) (wire.Usage, error) { return Copy(ctx, wire.SourceMount, worktree, target) })
	})
	wire.ReplaceVolume.Handle(mux, func(ctx context.Context, _ link.None) (wire.Usage, error) {
		return intoTarget(func(target *os.Root) (wire.Usage, error) { return Replace(ctx, wire.SourceMount, target) })
	})
	wire.MeasureVolume.Handle(mux, func(ctx context.Context, _ link.None) (wire.Usage, error) { return Measure(ctx, wire.SourceMount) })
	wire.SyncVolume.Handle(mux, func(_ context.Context, none link.None) (link.None, error) {
		target, err := os.Open(wire.TargetMount)
		if err != nil {
			return none, err
		}
		defer target.Close()
		return none, explain(unix.Syncfs(int(target.Fd())))
	})
	wire.PackVolume.Handle(mux, func(ctx context.Context, _ link.None, s *link.Stream) error {
		usage, err := Measure(ctx, wire.SourceMount)
		if err := errors.Join(err, checkSettled()); err != nil {
			return explain(err)
		}
		if err := s.Send(usage); err != nil {
			return err
		}
		return explain(Pack(ctx, wire.SourceMount, s))
	})
	wire.UnpackVolume.Handle(mux, unpack)
	return mux
}

// mountedWorktree is empty if there is none. Another guest may have swapped its folder for a link since the host looked.
func mountedWorktree() (string, error) {
	inode, mounted := os.LookupEnv(wire.WorktreeInode)
	if !mounted {
		return "", nil
	}
	var found unix.Stat_t
	if err := unix.Lstat(wire.WorktreeMount, &found); err != nil || inode != "0" && inode != strconv.FormatUint(found.Ino, 10) {
		return "", fault.New(fault.Conflict, "the worktree was replaced just now, so it was not copied").Try("Look at its folder, and try again.")
	}
	return wire.WorktreeMount, nil
}

func intoTarget(work func(*os.Root) (wire.Usage, error)) (usage wire.Usage, _ error) {
	if err := checkSettled(); err != nil {
		return usage, err
	}
	target, err := os.OpenRoot(wire.TargetMount)
	if err != nil {
		return usage, err
	}
	defer target.Close()
	usage, err = work(target)
	return usage, explain(err)
}

// checkSettled refuses a home whose files are half exchanged, which a read-only mount cannot mend.
func checkSettled() error {
	for _, name := range []string{whole, arriving} {
		if info, err := os.Lstat(wire.SourceMount + "/" + name); err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 {
			return fault.New(fault.Conflict, "a restore of this computer was interrupted in its last step").Try("Start the computer, which finishes it.")
		}
	}
	return nil
}

func unpack(ctx context.Context, announced wire.Usage, s *link.Stream) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(wire.TargetMount, &disk); err != nil {
		return err
	}
	if free := float64(disk.Bavail) * float64(disk.Bsize); float64(announced.Bytes) > free || disk.Files > 0 && announced.Files > int64(disk.Ffree) {
		return fault.New(fault.TooLarge, "the backup's %d files take %s, and the engine's disk has room for %d files and %s",
			announced.Files, units.BytesSize(float64(announced.Bytes)), disk.Ffree, units.BytesSize(free)).Try("Free some space there, and try again.")
	}
	_, err := intoTarget(func(target *os.Root) (wire.Usage, error) {
		err := Unpack(ctx, s, announced, target)
		if err != nil && !full(err) {
			err = fault.New(fault.InvalidArgument, "the backup's home folder is not valid: %.500v", err).Try("Check where the file came from. Nothing was changed.")
		}
		return announced, err
	})
	if err == nil {
		_, err = io.Copy(io.Discard, s)
	}
	return err
}

func full(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

func explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); err == nil || known {
		return err
	}
	if full(err) {
		return fault.New(fault.TooLarge, "the engine's disk is full, so the copy was given up and the computer's files are as they were").
			Try("Free some space there, or delete a snapshot, and try again.")
	}
	return fault.New(fault.Unavailable, "the computer's files could not be copied: %.500v", err).Try("Try again, or stop the computer first.")
}
