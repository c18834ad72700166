package worker

import (
	"context"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/guestagent/app"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// isCopy reports whether the workspace is a worktree of the host's, and not a link into the home folder.
func (w *worker) isCopy() bool {
	info, err := os.Lstat(w.workspace)
	return w.display == nil && err == nil && info.IsDir()
}

// downloads is never in a worktree, which it would dirty and which may be read-only.
func (w *worker) downloads() string {
	if w.isCopy() {
		return filepath.Join(w.home, filepath.Base(wire.Downloads))
	}
	return filepath.Join(w.workspace, filepath.Base(wire.Downloads))
}

func (w *worker) wireApp(ctx context.Context) {
	if w.isCopy() {
		app.Serve(ctx, w.mux, app.Options{
			Workspace: w.workspace, Logs: w.logs,
			Mark: filepath.Join(w.home, ".local/state/computer/setup"), Sessions: filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "app"),
		})
	}
}
