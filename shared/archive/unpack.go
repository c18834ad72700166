package archive

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// StagePrefix starts the name of a file or folder that holds a transfer until it is whole.
const StagePrefix = ".computer-mcp-partial-"

// Links says which symbolic links Unpack makes.
type Links bool

const (
	// AllLinks suits an archive from the owner.
	AllLinks Links = true
	// InnerLinks skips links that point out of the copy. Such a link from a guest
	// would turn a later read or write of the copy into one of the owner's other files.
	InnerLinks Links = false
)

// Unpack places an archive as `docker cp` does. The archive must hold only the file or folder named top, which goes
// into destination if that is a folder, and otherwise becomes destination. If top is empty, its entries go into
// the folder destination. Folders are merged and files replaced. Whatever fails before the end changes nothing.
func Unpack(r io.Reader, destination, top string, links Links) (wire.Copied, error) {
	copied, err := unpack(r, destination, top, links)
	return copied, Explain(err)
}

func unpack(r io.Reader, destination, top string, links Links) (wire.Copied, error) {
	target, intoFolder := filepath.Clean(destination), isFolder(destination)
	if intoFolder {
		target = filepath.Join(target, top)
	}
	// The stage must be on the target's file system, and a folder may be writable though its parent is not.
	near := filepath.Dir(target)
	if intoFolder && top == "" {
		near = target
	}
	stage, err := os.MkdirTemp(near, StagePrefix)
	if errors.Is(err, fs.ErrNotExist) {
		return wire.Copied{}, fault.New(fault.NotFound, "the folder %s does not exist", near).Try("Make it first.")
	} else if err != nil {
		return wire.Copied{}, &fs.PathError{Path: near, Err: errors.Unwrap(err)}
	}
	defer os.RemoveAll(stage)
	copied, err := extract(r, stage, top, links)
	if err != nil {
		return wire.Copied{}, err
	}
	copied.Path = target
	staged := filepath.Join(stage, stagedName)
	if !intoFolder && !isFolder(staged) && os.IsPathSeparator(destination[len(destination)-1]) {
		return wire.Copied{}, fault.New(fault.NotFound, "the folder %s does not exist", destination).Try("Make it first, or leave out the last slash to name the file.")
	}
	if intoFolder && top == "" {
		target += string(filepath.Separator) // The owner named this folder, so it may be a link.
	}
	if err := merge(staged, target, func(_, _ string) error { return nil }); err != nil {
		return wire.Copied{}, err
	}
	return copied, merge(staged, target, os.Rename)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// merge moves from over to. It replaces a link at to and never follows one.
func merge(from, to string, move func(from, to string) error) error {
	source, err := os.Lstat(from)
	if err != nil {
		return err
	}
	existing, err := os.Lstat(to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return move(from, to)
	case err != nil:
		return err
	case source.IsDir() != existing.IsDir():
		return fault.New(fault.Conflict, "%s would be replaced, but only one of it and its copy is a folder, so nothing was copied", to).
			Try("Move it away, or copy to another place.")
	case existing.Mode()&(fs.ModeDevice|fs.ModeNamedPipe|fs.ModeSocket) != 0:
		return &fs.PathError{Path: to, Err: ErrSpecial}
	case !source.IsDir():
		return move(from, to)
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if err := merge(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), move); err != nil {
			return err
		}
	}
	return err
}
