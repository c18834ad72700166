package worktree

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// mirror is the git folder that a guest sees in place of a checkout's own. Covering single files of the real one
// would not do: git replaces a file by renaming, which takes a mount off it and would bare the credentials.
type mirror struct {
	gitDir, common string
	// dir stands for common.
	dir string
	// seen holds each source file as it was when it was last read.
	seen map[string]fs.FileInfo
}

// The files that are copied. Folders of objects and references are mounted.
const (
	sharedFiles  = "packed-refs shallow info/exclude info/attributes"
	privateFiles = "HEAD index ORIG_HEAD MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD info/sparse-checkout"
)

// private is the part of the mirror that stands for gitDir.
func (m *mirror) private() string {
	if m.gitDir == m.common {
		return "."
	}
	return "worktrees/copy"
}

// refresh brings the mirror up to date. While nothing has changed, it costs a dozen stats.
func (m *mirror) refresh() error {
	var errs []error
	for name := range strings.FieldsSeq(sharedFiles) {
		if m.changed(m.common, name) {
			errs = append(errs, copyFile(m.common, name, m.dir))
		}
	}
	private := filepath.Join(m.dir, m.private())
	for name := range strings.FieldsSeq(privateFiles) {
		if !m.changed(m.gitDir, name) {
			continue
		}
		if name == "index" {
			errs = append(errs, copySharedIndexes(m.gitDir, private))
		}
		errs = append(errs, copyFile(m.gitDir, name, private))
	}
	if shared, own := m.changed(m.common, "config"), m.changed(m.gitDir, "config.worktree"); shared || own {
		c, err := readConfig(m.gitDir)
		if err == nil {
			err = replace(filepath.Join(m.dir, "config"), bytes.NewReader(c.masked()), time.Time{})
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (m *mirror) changed(dir, name string) bool {
	path := filepath.Join(dir, name)
	now, _ := os.Lstat(path)
	then, known := m.seen[path]
	m.seen[path] = now
	if now == nil || then == nil {
		return !known || now != nil || then != nil
	}
	return !os.SameFile(now, then) || !now.ModTime().Equal(then.ModTime()) || now.Size() != then.Size()
}

// copySharedIndexes brings along the other halves of a split index.
func copySharedIndexes(from, to string) (err error) {
	for _, dir := range []string{from, to} {
		names, _ := fs.Glob(os.DirFS(dir), "sharedindex.*")
		for _, name := range names {
			err = errors.Join(err, copyFile(from, name, to))
		}
	}
	return err
}

// copyFile keeps the file's time, by which git knows whether its index can be trusted. What is no regular file counts as absent.
func copyFile(from, name, to string) error {
	root, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer root.Close()
	file, info, err := openRegular(root, name)
	if err != nil {
		return os.RemoveAll(filepath.Join(to, name))
	}
	defer file.Close()
	return replace(filepath.Join(to, name), file, info.ModTime())
}

// replace writes a file whole, open to the desktop user whatever the umask.
func replace(path string, content io.Reader, modified time.Time) error {
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, content)
	if err = errors.Join(err, draft.Chmod(0o644), draft.Close(), os.Chtimes(draft.Name(), modified, modified)); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func makeDir(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(path, 0o755), os.Chmod(path, 0o755))
}
