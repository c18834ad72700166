package files

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (w *workspace) write(request wire.WriteRequest) (wire.Written, error) {
	data, err := bytesOf(request)
	if err != nil {
		return wire.Written{}, err
	}
	name, old, err := w.prepare(request.Path)
	if err != nil {
		return wire.Written{}, err
	}
	written := wire.Written{Path: w.shown(name), Written: int64(len(data))}
	if request.Append {
		written.Size, err = w.append(name, data)
	} else {
		written.Size, err = w.replace(name, old, bytes.NewReader(data), 0)
	}
	return written, w.about(name, err)
}

func bytesOf(request wire.WriteRequest) ([]byte, error) {
	e, label, err := charset(request.Encoding)
	switch {
	case err != nil:
		return nil, err
	case label == base64Name:
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(request.Text), ""), "="))
		if err != nil {
			return nil, fault.New(fault.InvalidArgument, "nothing was written: %v", err).Try("Give standard base64 as text, or leave out encoding to write the text itself.")
		}
		return data, nil
	case e != nil:
		data, err := e.NewEncoder().Bytes([]byte(request.Text))
		if err != nil {
			return nil, fault.New(fault.InvalidArgument, "nothing was written: the text has a character that %s lacks", label).Try("Use utf-8.")
		}
		return data, nil
	}
	return []byte(request.Text), nil
}

// prepare makes the folders for a file that is about to be written, and describes the file if it exists.
func (w *workspace) prepare(path string) (name string, old fs.FileInfo, err error) {
	if name, err = w.resolve(path); err != nil {
		return "", nil, err
	}
	old, err = w.root.Lstat(name)
	switch {
	case strings.HasSuffix(path, "/"), err == nil && old.IsDir():
		err = unix.EISDIR
	case errors.Is(err, fs.ErrNotExist):
		err = w.root.MkdirAll(filepath.Dir(name), 0o777)
	case err != nil:
	case !old.Mode().IsRegular():
		err = archive.ErrSpecial
	case old.Mode()&0o200 == 0: // A rename would replace a read-only file without asking.
		err = unix.EACCES
	}
	return name, old, w.about(name, err)
}

// replace gives name the content all at once, and returns when that is on disk. The flags are renameat2's.
func (w *workspace) replace(name string, old fs.FileInfo, content io.Reader, flags uint) (int64, error) {
	temporary := filepath.Join(filepath.Dir(name), archive.StagePrefix+rand.Text())
	file, err := w.root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var size int64
	if old != nil {
		err = file.Chmod(old.Mode())
	}
	if err == nil {
		size, err = io.CopyBuffer(&steadyWriter{file: file}, content, make([]byte, 128<<10))
	}
	if err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = w.move(temporary, name, flags)
	}
	if err != nil {
		_ = w.root.Remove(temporary)
	}
	return size, err
}

// steadyWriter sends a large file to the disk as it comes, so that the sync at its end does not stall the desktop.
type steadyWriter struct {
	file             *os.File
	written, started int64
}

func (s *steadyWriter) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if s.written += int64(n); s.written-s.started >= 8<<20 {
		_ = unix.SyncFileRange(int(s.file.Fd()), s.started, s.written-s.started, unix.SYNC_FILE_RANGE_WRITE) // Only a hint.
		s.started = s.written
	}
	return n, err
}

// append adds all of data or none of it, and returns the new size.
func (w *workspace) append(name string, data []byte) (int64, error) {
	file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE|unix.O_NONBLOCK, 0o666)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	n, err := file.Write(data)
	end, seekErr := file.Seek(0, io.SeekEnd)
	if err != nil && seekErr == nil && n > 0 {
		_ = file.Truncate(end - int64(n))
	}
	if err = errors.Join(err, seekErr, file.Sync()); err != nil || end > int64(n) {
		return end, err
	}
	folder, err := w.root.Open(filepath.Dir(name)) // The file may be new.
	if err != nil {
		return 0, err
	}
	defer folder.Close()
	return end, folder.Sync()
}
