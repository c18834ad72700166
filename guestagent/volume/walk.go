// Package volume copies, replaces, packs and unpacks home folders. It keeps owners, modes, times, links and holes.
// It runs as root on files that a guest or a stranger made, so every path stays inside an os.Root.
package volume

import (
	"archive/tar"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// mostExtents keeps a file's map within a tar header. Holes past it are copied as zeros.
const mostExtents = 10_000

// extent is a stretch of a file that holds data.
type extent struct{ Offset, Length int64 }

// entry is one thing in a home. A regular file has its extents.
type entry struct {
	tar.Header
	extents []extent
}

func (e entry) bytes() (n int64) {
	for _, x := range e.extents {
		n += x.Length
	}
	return n
}

// disposable reports whether a path is a cache that is made again without the network, or is no part of a home.
// The rest of ~/.cache stays, since programs keep downloads and even logins there.
func disposable(name string) bool {
	switch dir, base := path.Split(name); dir {
	case "":
		return base == stage
	case ".cache/":
		return slices.Contains([]string{"chromium", "fontconfig", "mesa_shader_cache", "thumbnails"}, base)
	case ".config/chromium/":
		return slices.Contains([]string{"ShaderCache", "GrShaderCache", "GraphiteDawnCache", "BrowserMetrics", "DeferredBrowserMetrics",
			"SingletonLock", "SingletonSocket", "SingletonCookie"}, base)
	case ".config/chromium/Default/":
		return slices.Contains([]string{"Cache", "Code Cache", "GPUCache", "DawnGraphiteCache", "DawnWebGPUCache"}, base)
	}
	return false
}

// walker visits a tree, each folder before its contents. visit is given a regular file open, and closes it.
type walker struct {
	skip  func(name string) bool
	visit func(entry, *os.File) error
	wire.Usage
	// linked has the first name of each file that has several.
	linked map[[2]uint64]string
}

// walk visits the folder, under the name that it is to have.
func (w *walker) walk(ctx context.Context, folder, as string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	w.linked = map[[2]uint64]string{}
	return w.one(ctx, root, ".", as)
}

func (w *walker) one(ctx context.Context, parent *os.Root, base, name string) error {
	e, file, err := w.read(parent, base, name)
	// A frozen program cannot give up its lease on a file, but the kernel takes it away after a while.
	for errors.Is(err, syscall.EWOULDBLOCK) && ctx.Err() == nil {
		time.Sleep(20 * time.Millisecond)
		e, file, err = w.read(parent, base, name)
	}
	// The worker is not frozen, and may just have renamed a file that it was writing.
	if errors.Is(err, fs.ErrNotExist) || err == nil && e.Typeflag == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	w.Files, w.Bytes = w.Files+1, w.Bytes+e.bytes()
	if err := errors.Join(w.visit(e, file), ctx.Err()); err != nil || e.Typeflag != tar.TypeDir {
		return err
	}
	dir, err := parent.OpenRoot(base)
	if err != nil {
		return err
	}
	defer dir.Close()
	children, err := names(dir, ".")
	for _, child := range children {
		if below := path.Join(name, child); err == nil && !w.skip(below) {
			err = w.one(ctx, dir, child, below)
		}
	}
	return err
}

func names(root *os.Root, folder string) ([]string, error) {
	dir, err := root.Open(folder)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// read gives a socket or a device no type: they mean nothing without their programs.
func (w *walker) read(parent *os.Root, base, name string) (e entry, file *os.File, _ error) {
	info, err := parent.Lstat(base)
	if err != nil {
		return e, nil, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	e.Header = tar.Header{Name: name, Mode: int64(stat.Mode & 0o7777), Uid: int(stat.Uid), Gid: int(stat.Gid), ModTime: info.ModTime(), Format: tar.FormatPAX}
	inode := [2]uint64{stat.Dev, stat.Ino}
	switch kind := info.Mode().Type(); {
	case kind == fs.ModeDir:
		e.Typeflag = tar.TypeDir
	case kind == fs.ModeNamedPipe:
		e.Typeflag = tar.TypeFifo
	case kind == fs.ModeSymlink:
		e.Typeflag = tar.TypeSymlink
		e.Linkname, err = parent.Readlink(base)
	case kind == 0 && w.linked[inode] != "":
		e.Typeflag, e.Linkname = tar.TypeLink, w.linked[inode]
	case kind == 0:
		if file, err = parent.OpenFile(base, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
			return e, nil, err
		}
		e.Typeflag, e.Size, e.extents = tar.TypeReg, info.Size(), extentsOf(file, info.Size())
		if stat.Nlink > 1 {
			w.linked[inode] = name
		}
	}
	return e, file, err
}

func extentsOf(file *os.File, size int64) (extents []extent) {
	for at := int64(0); at < size; {
		start, err := file.Seek(at, unix.SEEK_DATA)
		if errors.Is(err, syscall.ENXIO) || start >= size {
			break
		}
		end, failed := file.Seek(start, unix.SEEK_HOLE)
		if err != nil || failed != nil || end <= start || len(extents) == mostExtents-1 {
			start, end = at, size
		}
		at = min(end, size)
		extents = append(extents, extent{start, at - start})
	}
	return extents
}
