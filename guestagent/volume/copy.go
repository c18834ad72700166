package volume

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const workspace = "workspace"

// Copy fills the empty target with the source's files. A worktree, if one is named, becomes its workspace.
func Copy(ctx context.Context, source, worktree string, target *os.Root) (wire.Usage, error) {
	b := &builder{root: target}
	filling, ctx := errgroup.WithContext(ctx)
	filling.SetLimit(min(runtime.NumCPU(), 8))
	w := &walker{visit: func(e entry, content *os.File) error {
		file, err := b.add(e)
		if file == nil {
			_ = content.Close()
			return err
		}
		filling.Go(func() error {
			defer content.Close()
			return fill(ctx, file, e, content)
		})
		return nil
	}}
	w.skip = func(name string) bool { return disposable(name) || worktree != "" && name == workspace }
	err := w.walk(ctx, source, ".")
	if err == nil && worktree != "" {
		// The repository stays the host's: it holds credentials, and a worktree's .git names a path there.
		w.skip = func(name string) bool { return strings.EqualFold(path.Base(name), ".git") }
		// The files become the desktop user's, whoever owns them on the host.
		visit, home := w.visit, b.folders[0]
		w.visit = func(e entry, content *os.File) error {
			e.Uid, e.Gid, e.Mode = home.Uid, home.Gid, e.Mode&0o1777
			return visit(e, content)
		}
		err = w.walk(ctx, worktree, workspace)
	}
	if err := cmp.Or(filling.Wait(), err); err != nil {
		return w.Usage, err
	}
	return w.Usage, b.finish()
}

// Measure returns what a copy of the folder would hold.
func Measure(ctx context.Context, folder string) (wire.Usage, error) {
	w := &walker{skip: disposable, visit: func(_ entry, file *os.File) error {
		if err := file.Close(); !errors.Is(err, os.ErrInvalid) {
			return err
		}
		return nil
	}}
	err := w.walk(ctx, folder, ".")
	return w.Usage, err
}
