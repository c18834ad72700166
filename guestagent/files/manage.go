package files

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (w *workspace) mkdir(request wire.PathRequest) (link.None, error) {
	name, err := w.resolve(request.Path)
	if err != nil {
		return link.None{}, err
	}
	return link.None{}, w.about(name, w.root.MkdirAll(name, 0o777))
}

func (w *workspace) delete(request wire.PathRequest) (link.None, error) {
	name, err := w.existingEntry(request.Path)
	if err != nil {
		return link.None{}, err
	}
	return link.None{}, w.about(name, w.root.RemoveAll(name))
}

func (w *workspace) rename(request wire.RenameRequest) (link.None, error) {
	from, err := w.existingEntry(request.From)
	if err != nil {
		return link.None{}, err
	}
	to, err := w.resolveEntry(request.To)
	if err != nil || from == to {
		return link.None{}, err
	}
	err = w.move(from, to, unix.RENAME_NOREPLACE)
	switch {
	case errors.Is(err, unix.EINVAL):
		return link.None{}, fault.New(fault.InvalidArgument, "%s cannot be moved to %s", w.shown(from), w.shown(to)).Try("Choose a place outside the folder itself.")
	case errors.Is(err, unix.ENOENT):
		to = filepath.Dir(to)
	}
	return link.None{}, w.about(to, err)
}

func (w *workspace) existingEntry(path string) (string, error) {
	name, err := w.resolveEntry(path)
	if err == nil {
		_, err = w.root.Lstat(name)
	}
	return name, w.about(name, err)
}

// move renames with renameat2's flags, and returns when the new name is on disk.
func (w *workspace) move(from, to string, flags uint) error {
	source, err := w.root.OpenFile(filepath.Dir(from), unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := w.root.OpenFile(filepath.Dir(to), unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	if err := unix.Renameat2(int(source.Fd()), filepath.Base(from), int(target.Fd()), filepath.Base(to), flags); err != nil {
		return err
	}
	return target.Sync()
}
