package archive

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// stagedName stands for the top of the archive inside the stage.
	stagedName = "copy"
	// longestPath is Linux's PATH_MAX.
	longestPath  = 4096
	skippedNamed = 10
)

type symlink struct{ name, target string }

type extraction struct {
	root   *os.Root
	top    string
	policy Links
	// links are made last, so that no entry is written through one.
	links  []symlink
	folder string // The last folder that was made.
	buffer []byte
	copied wire.Copied
}

func extract(r io.Reader, stage, top string, policy Links) (wire.Copied, error) {
	root, err := os.OpenRoot(stage)
	if err != nil {
		return wire.Copied{}, err
	}
	defer root.Close()
	x := &extraction{root: root, top: top, policy: policy, buffer: make([]byte, bufferBytes)}
	if top == "" {
		err = x.makeFolder(stagedName)
	}
	for in := tar.NewReader(bufio.NewReader(r)); err == nil; {
		var header *tar.Header
		if header, err = in.Next(); err == nil {
			err = x.entry(header, in)
		}
	}
	if !errors.Is(err, io.EOF) {
		return x.copied, err
	}
	// Only the transport knows whether the sender finished.
	if _, err := io.Copy(io.Discard, io.LimitReader(r, 1<<20)); err != nil {
		return x.copied, err
	}
	for _, l := range x.links {
		if err := root.Symlink(filepath.FromSlash(l.target), l.name); errors.Is(err, fs.ErrExist) {
			return x.copied, refuse("has two entries named", strings.TrimPrefix(l.name, stagedName+"/"))
		} else if err != nil {
			x.skip(path.Join(top, strings.TrimPrefix(l.name, stagedName))) // Windows lets few users make links.
		}
	}
	if _, err := root.Lstat(stagedName); err != nil {
		return x.copied, refuse("does not hold the file or folder", top)
	}
	return x.copied, nil
}

// staged is an entry's name in the stage.
func (x *extraction) staged(name string) (string, error) {
	clean := path.Clean(name)
	rest, under := strings.CutPrefix(clean+"/", x.top+"/")
	if x.top == "" {
		rest, under = clean, true
	}
	if _, err := filepath.Localize(strings.ToValidUTF8(clean, "_")); err != nil || !under || len(name) > longestPath {
		return "", refuse("reaches outside of what was asked for with", name)
	}
	return path.Join(stagedName, rest), nil
}

func (x *extraction) entry(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := x.staged(header.Name)
	if err == nil {
		err = x.makeFolder(path.Dir(name))
	}
	if err != nil {
		return err
	}
	mode := header.FileInfo().Mode().Perm()
	switch header.Typeflag {
	case tar.TypeDir:
		// Its owner must be able to fill and move it.
		if err := x.root.Mkdir(name, mode|0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	case tar.TypeReg, tar.TypeGNUSparse:
		return x.file(name, mode, header, content)
	case tar.TypeLink:
		original, err := x.staged(header.Linkname)
		if err != nil {
			return err
		}
		x.copied.Files++
		return x.root.Link(original, name)
	case tar.TypeSymlink:
		if len(x.links) == limits.CopiedLinks {
			return fault.New(fault.TooLarge, "there are more than %d symbolic links, so nothing was copied", limits.CopiedLinks).Try("Copy the folder in parts.")
		}
		if len(header.Linkname) > longestPath || x.policy == InnerLinks && !staysInside(name, header.Linkname) {
			x.skip(header.Name)
		} else {
			x.links = append(x.links, symlink{strings.Clone(name), strings.Clone(header.Linkname)})
		}
	default:
		x.skip(header.Name)
	}
	return nil
}

func (x *extraction) makeFolder(name string) error {
	if name == x.folder {
		return nil
	}
	x.folder = name
	return x.root.MkdirAll(name, 0o755)
}

func (x *extraction) file(name string, mode fs.FileMode, header *tar.Header, content io.Reader) error {
	f, err := x.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	n, err := io.CopyBuffer(struct{ io.Writer }{f}, content, x.buffer)
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	x.copied.Files, x.copied.Bytes = x.copied.Files+1, x.copied.Bytes+n
	return x.root.Chtimes(name, header.ModTime, header.ModTime)
}

func (x *extraction) skip(name string) {
	if x.copied.Skipped++; x.copied.Skipped <= skippedNamed {
		x.copied.SkippedNames = append(x.copied.SkippedNames, name)
	}
}

// staysInside reports whether a link climbs no higher than the top of the copy. A climb
// after a descent is refused, since the descent may itself have passed through a link.
func staysInside(name, target string) bool {
	depth := strings.Count(name, "/") - 1
	for part := range strings.SplitSeq(target, "/") {
		switch part {
		case "..":
			depth--
		case ".", "":
		default:
			depth = min(depth, 0)
		}
	}
	return depth >= 0 && !path.IsAbs(target) && !strings.ContainsAny(target, `\:`)
}

func refuse(why, name string) error {
	return fault.New(fault.Forbidden, "the archive %s %.200q, so nothing was copied", why, name).Try("Check where the archive came from.")
}
