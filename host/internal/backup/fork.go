package backup

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/audit"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
)

// Keeper forks, backs up and restores a catalog's computers.
type Keeper struct {
	Store     *store.Store
	Dir       catalog.Dir
	Computers *computer.Registry
	Workflows *workflow.Library
	Tasks     *task.Board
	Audit     *audit.Log
}

// Fork makes a stopped computer with another's files, settings and skills. It has new ids, and no connections, secrets, tasks or history.
func (k *Keeper) Fork(ctx context.Context, c *computer.Computer, asked apitype.NewFork, progress io.Writer) (*computer.Computer, error) {
	fork, err := c.Fork(ctx, asked.Name, asked.Snapshot, progress)
	if err != nil {
		return nil, err
	}
	defer fork.Discard(ctx)
	r, err := k.skillsOf(ctx, c)
	if err != nil {
		return nil, err
	}
	rename, err := k.renaming(ctx, r, fork.Computer)
	if err != nil {
		return nil, err
	}
	for _, skill := range r.Skills {
		// A video is never changed, so both can have the one file.
		from := k.Workflows.VideoFile(skill.Workflow)
		to := k.Workflows.VideoFile(apitype.Workflow{ComputerID: fork.ID, ID: rename.Replace(skill.Workflow.ID)})
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Link(from, to)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return fork.Computer, fork.Keep(ctx, func(ctx context.Context, tx *sql.Tx) error { return r.insert(ctx, tx, fork.Computer, rename) })
}
