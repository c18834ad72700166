// Package archive moves files and folders as streams, in constant memory.
// Unpacking trusts nothing in an archive, and changes the destination only once all of it has arrived.
package archive

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const bufferBytes = 128 << 10

// TopName is the name under which Pack stores the source. It is empty for `folder/.`,
// which stands for the folder's contents, and for a source that has no name.
func TopName(source string) string {
	switch name := path.Base(filepath.ToSlash(source)); name {
	case ".", "..", "/":
		return ""
	default:
		return name
	}
}

// Pack writes a file or folder as tar. The source itself may be a link, which is followed; links within it are kept as links.
func Pack(w io.Writer, source, top string) error {
	buffered := bufio.NewWriterSize(w, bufferBytes)
	out := tar.NewWriter(buffered)
	info, err := os.Stat(source)
	switch {
	case err != nil:
	case info.IsDir():
		err = filepath.WalkDir(source+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			// A folder that is copied into itself holds the copy in the making.
			if strings.HasPrefix(entry.Name(), StagePrefix) && entry.IsDir() {
				return fs.SkipDir
			}
			info, err := entry.Info()
			relative, _ := filepath.Rel(source, file)
			if name := path.Join(top, filepath.ToSlash(relative)); err == nil && name != "." {
				err = add(out, file, name, info)
			}
			return err
		})
	case info.Mode().IsRegular():
		err = add(out, source, top, info)
	default:
		err = &fs.PathError{Path: source, Err: ErrSpecial}
	}
	if err != nil {
		return Explain(err)
	}
	return errors.Join(out.Close(), buffered.Flush())
}

func add(out *tar.Writer, file, name string, info fs.FileInfo) (err error) {
	// Owners are left out: a copy belongs to whoever receives it.
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(1e9)}
	switch {
	case info.Mode().IsRegular():
		return addFile(out, file, header)
	case info.IsDir():
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
	case info.Mode()&fs.ModeSymlink != 0:
		if header.Linkname, err = os.Readlink(file); err != nil {
			return err
		}
		header.Typeflag, header.Linkname = tar.TypeSymlink, filepath.ToSlash(header.Linkname)
	default:
		header.Typeflag = tar.TypeFifo // Unpack reports every special file as skipped.
	}
	return out.WriteHeader(header)
}

func addFile(out *tar.Writer, file string, header *tar.Header) error {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	// Reading comes first, so that a file which is being written has a size by the time that it is asked.
	n, _ := f.ReadAt(make([]byte, 1), 0)
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if n > 0 && info.Size() == 0 {
		return fault.New(fault.InvalidArgument, "%s has content but no size, as the files in /proc do", file).Try("Read it with `cat` instead.")
	}
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	if err := out.WriteHeader(header); err != nil {
		return err
	}
	return CopyExactly(out, f, header.Size)
}

// CopyExactly copies the size that was announced for f, even if f has grown since.
func CopyExactly(w io.Writer, f *os.File, size int64) error {
	n, err := io.CopyBuffer(w, io.LimitReader(f, size), make([]byte, min(size+1, bufferBytes)))
	if err == nil && n < size {
		err = fmt.Errorf("%s %w", f.Name(), errShrank)
	}
	return err
}
