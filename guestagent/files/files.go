// Package files lists, reads, writes and transfers a computer's files as the desktop user.
// All but the owner's `cp` is confined to the workspace: the rest of the home folder holds
// the browser's cookies and the display's key, which a read grant must not reach.
package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Handle makes mux answer the file methods for the workspace at dir.
func Handle(mux *link.Mux, dir string) {
	handle(mux, dir, wire.FilesList, (*workspace).listForModel)
	handle(mux, dir, wire.FilesBrowse, (*workspace).list)
	handle(mux, dir, wire.FilesRead, (*workspace).read)
	handle(mux, dir, wire.FilesWrite, (*workspace).write)
	handle(mux, dir, wire.FilesMkdir, (*workspace).mkdir)
	handle(mux, dir, wire.FilesRename, (*workspace).rename)
	handle(mux, dir, wire.FilesDelete, (*workspace).delete)
	handleStream(mux, dir, wire.FilesUpload, (*workspace).upload)
	handleStream(mux, dir, wire.FilesDownload, (*workspace).download)
	handleCopy(mux, dir)
}

func handle[Request, Reply any](mux *link.Mux, dir string, m link.Method[Request, Reply], fn func(*workspace, Request) (Reply, error)) {
	handleStream(mux, dir, link.Channel[Request](m), func(w *workspace, request Request, s *link.Stream) error {
		reply, err := fn(w, request)
		if err != nil {
			return err
		}
		return s.Send(reply)
	})
}

func handleStream[Request any](mux *link.Mux, dir string, c link.Channel[Request], fn func(*workspace, Request, *link.Stream) error) {
	c.Handle(mux, func(_ context.Context, request Request, s *link.Stream) error {
		// It is opened for each call, since a command may have replaced the folder.
		real, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return archive.Explain(err)
		}
		root, err := os.OpenRoot(real)
		if err != nil {
			return archive.Explain(err)
		}
		defer root.Close()
		return archive.Explain(fn(&workspace{root: root, dir: dir}, request, s))
	})
}

// workspace is opened for one call. Its root does the confining, whatever changes meanwhile;
// resolve only lets in the absolute paths and links that a root would refuse, and words the refusals.
type workspace struct {
	root *os.Root
	dir  string
}

// within makes an absolute path relative to the workspace, under any of its names.
func (w *workspace) within(path string) (string, bool) {
	for _, dir := range []string{w.dir, w.root.Name(), wire.Workspace} {
		if rest, ok := strings.CutPrefix(path+"/", dir+"/"); ok {
			return rest, true
		}
	}
	return "", false
}

// resolve gives a path's name in the root, free of links. The path need not exist.
// It looks at nothing outside the workspace, so a refusal tells nothing of what is there.
func (w *workspace) resolve(path string) (string, error) {
	outside := fault.New(fault.Forbidden, "%.300q leads outside %s", path, w.dir).
		Try("The file tools reach only %s. With a work grant, use terminal_run for other paths.", w.dir)
	name, rest := ".", path
	if after, ok := strings.CutPrefix(path, "~/"); ok {
		rest = filepath.Join(wire.Home, after)
	}
	for links := 0; rest != ""; {
		if filepath.IsAbs(rest) {
			var ok bool
			if rest, ok = w.within(rest); !ok {
				return "", outside
			}
			name, rest = ".", strings.TrimLeft(rest, "/")
		}
		part, after, _ := strings.Cut(rest, "/")
		next := filepath.Join(name, part)
		if rest = strings.TrimLeft(after, "/"); !filepath.IsLocal(next) {
			return "", outside
		}
		target, err := w.root.Readlink(next)
		switch links++; {
		case errors.Is(err, unix.ENAMETOOLONG), len(rest) > unix.PathMax:
			return "", &fs.PathError{Path: path, Err: unix.ENAMETOOLONG}
		case links > unix.PathMax:
			return "", &fs.PathError{Path: path, Err: unix.ELOOP}
		case err == nil:
			rest = strings.TrimSuffix(target+"/"+rest, "/")
			if rest == "" {
				return "", outside
			}
		default:
			name = next
		}
	}
	return name, nil
}

// resolveEntry is resolve for a name that is itself to be moved or deleted, even if it is a link.
func (w *workspace) resolveEntry(path string) (string, error) {
	dir, base := filepath.Split(strings.TrimRight(path, "/"))
	if rest, ok := w.within(filepath.Clean(path)); base == "" || base == "." || base == ".." || ok && rest == "" {
		return "", fault.New(fault.InvalidArgument, "%.300q does not name something inside the workspace", path).Try("Name a file or folder in it.")
	}
	dir, err := w.resolve(dir)
	return filepath.Join(dir, base), err
}

// shown is the path that results give for a name in the root.
func (w *workspace) shown(name string) string { return filepath.Join(w.dir, name) }

// open opens a regular file or a folder for reading, and never waits for a pipe's writer.
func (w *workspace) open(path string) (file *os.File, info fs.FileInfo, name string, err error) {
	if name, err = w.resolve(path); err != nil {
		return nil, nil, "", err
	}
	if file, err = w.root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0); err != nil {
		return nil, nil, "", w.about(name, err)
	}
	if info, err = file.Stat(); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		err = archive.ErrSpecial
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, "", w.about(name, err)
	}
	return file, info, name, nil
}

// about makes an error of the file system name the path that the caller knows, and not a temporary or relative one.
func (w *workspace) about(name string, err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		err = errno
	} else if !errors.Is(err, archive.ErrSpecial) {
		return err
	}
	return &fs.PathError{Op: "use", Path: w.shown(name), Err: err}
}
