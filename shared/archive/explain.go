package archive

import (
	"archive/tar"
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

var (
	// ErrSpecial is the error of a pipe, socket or device where a file is needed.
	ErrSpecial = errors.New("not a regular file")
	errShrank  = errors.New("became shorter while it was read")
)

// Explain turns an error of the file system or of an archive into a fault with a next step. Others pass through.
func Explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); err == nil || known {
		return err
	}
	name, cause := "the file", err
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		name, cause = e.Path, e.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fault.New(fault.NotFound, "%.300s does not exist", name).Try("List its folder to check the name.")
	case errors.Is(err, fs.ErrExist):
		return fault.New(fault.AlreadyExists, "%.300s already exists", name).Try("Choose another name, or delete it first.")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fault.New(fault.Forbidden, "%.300s: %v", name, cause).Try("Check its owner and mode with `ls -l`, or choose another path.")
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fault.New(fault.TooLarge, "the disk is full, so %.300s was not written", name).Try("Free some space and try again.")
	case errors.Is(err, syscall.ENOTDIR):
		return fault.New(fault.InvalidArgument, "%.300s treats a file as a folder", name).Try("List the folders above it to check the path.")
	case errors.Is(err, syscall.EISDIR):
		return fault.New(fault.InvalidArgument, "%.300s is a folder", name).Try("Name a file in it.")
	case errors.Is(err, ErrSpecial), errors.Is(err, syscall.ENXIO):
		return fault.New(fault.InvalidArgument, "%.300s is a pipe, socket or device", name).Try("Name a regular file.")
	case errors.Is(err, syscall.ENAMETOOLONG), errors.Is(err, syscall.ELOOP), errors.Is(err, syscall.EINVAL):
		return fault.New(fault.InvalidArgument, "%.300q: %v", name, cause).Try("Check the path.")
	case errors.Is(err, errShrank):
		return fault.New(fault.Conflict, "%v", err).Try("Try again when nothing writes to it.")
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, tar.ErrHeader):
		return fault.New(fault.InvalidArgument, "the data was cut short or is not a plain tar archive, so nothing was copied").Try("Send it again, whole and uncompressed.")
	}
	return err
}
