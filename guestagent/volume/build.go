package volume

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// strideBytes is how much is copied between two looks at whether the caller has left.
const strideBytes = 32 << 20

// builder makes entries in an empty folder.
type builder struct {
	root *os.Root
	// folders get their modes and times last, since filling one changes its time.
	folders []entry
}

// add makes an entry. It returns a regular file open and empty, for fill.
func (b *builder) add(e entry) (*os.File, error) {
	switch e.Typeflag {
	case tar.TypeReg:
		return b.root.OpenFile(e.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	case tar.TypeDir:
		b.folders = append(b.folders, e)
		if e.Name == "." {
			return nil, nil
		}
		return nil, b.root.Mkdir(e.Name, 0o700)
	case tar.TypeLink:
		return nil, b.root.Link(e.Linkname, e.Name)
	case tar.TypeSymlink, tar.TypeFifo:
		return nil, b.addSpecial(e)
	}
	return nil, fmt.Errorf("%.200q is a device or of an unknown type", e.Name)
}

func (b *builder) addSpecial(e entry) error {
	parent, err := b.root.OpenFile(path.Dir(e.Name), os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer parent.Close()
	at, base := int(parent.Fd()), path.Base(e.Name)
	if e.Typeflag == tar.TypeSymlink {
		err = unix.Symlinkat(e.Linkname, at, base)
	} else if err = unix.Mkfifoat(at, base, 0o600); err == nil {
		err = unix.Fchmodat(at, base, uint32(e.Mode), 0)
	}
	if err != nil {
		return &os.PathError{Op: "make", Path: e.Name, Err: err}
	}
	return errors.Join(unix.Fchownat(at, base, e.Uid, e.Gid, unix.AT_SYMLINK_NOFOLLOW), unix.UtimesNanoAt(at, base, e.times(), unix.AT_SYMLINK_NOFOLLOW))
}

func (e entry) times() []unix.Timespec {
	modified, _ := unix.TimeToTimespec(e.ModTime) // Any time fits on a 64-bit system.
	return []unix.Timespec{modified, modified}
}

// fill writes a file's extents from content, and closes it. Between two files the kernel copies, or shares blocks where it can.
func fill(ctx context.Context, file *os.File, e entry, content io.Reader) (err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	for _, x := range e.extents {
		if source, ok := content.(*os.File); ok {
			if _, err := source.Seek(x.Offset, io.SeekStart); err != nil {
				return err
			}
		}
		if _, err := file.Seek(x.Offset, io.SeekStart); err != nil {
			return err
		}
		for left := x.Length; left > 0; left -= strideBytes {
			_, err := io.CopyN(file, content, min(left, strideBytes))
			if errors.Is(err, io.EOF) {
				return fmt.Errorf("%.200q became shorter while it was read", e.Name)
			}
			if err := errors.Join(err, ctx.Err()); err != nil {
				return err
			}
		}
	}
	if e.bytes() < e.Size {
		err = file.Truncate(e.Size)
	}
	return errors.Join(err, stamp(file, e))
}

// stamp sets the mode after the owner, whose change would clear a set-id bit.
func stamp(file *os.File, e entry) error {
	fd := int(file.Fd())
	return errors.Join(unix.Fchown(fd, e.Uid, e.Gid), unix.Fchmod(fd, uint32(e.Mode)),
		unix.UtimesNano(fmt.Sprint("/proc/self/fd/", fd), e.times()))
}

func (b *builder) finish() error {
	for _, e := range slices.Backward(b.folders) {
		folder, err := b.root.Open(e.Name)
		if err != nil {
			return err
		}
		if err := errors.Join(stamp(folder, e), folder.Close()); err != nil {
			return err
		}
	}
	return nil
}
