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
	worktree, gitDir, common string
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

// open follows no link out of the worktree, where a guest may have put one in place of a git folder.
func (m *mirror) open(dir string) (*os.Root, error) {
	if !Within(m.worktree, dir) {
		return os.OpenRoot(dir)
	}
	root, err := os.OpenRoot(m.worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	rel, _ := filepath.Rel(m.worktree, dir)
	return root.OpenRoot(rel)
}

// folder describes a folder in a git folder, and is nil for anything else.
func (m *mirror) folder(dir, name string) fs.FileInfo {
	root, err := m.open(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		return info
	}
	return nil
}

// refresh brings the mirror up to date. While nothing has changed, it costs a dozen stats.
func (m *mirror) refresh() error {
	var errs []error
	for name := range strings.FieldsSeq(sharedFiles) {
		if m.changed(m.common, name) {
			errs = append(errs, m.copyFile(m.common, name, m.dir))
		}
	}
	private := filepath.Join(m.dir, m.private())
	for name := range strings.FieldsSeq(privateFiles) {
		if !m.changed(m.gitDir, name) {
			continue
		}
		if name == "index" {
			errs = append(errs, m.copySharedIndexes(m.gitDir, private))
		}
		errs = append(errs, m.copyFile(m.gitDir, name, private))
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
func (m *mirror) copySharedIndexes(from, to string) (err error) {
	for _, dir := range []string{from, to} {
		names, _ := fs.Glob(os.DirFS(dir), "sharedindex.*")
		for _, name := range names {
			err = errors.Join(err, m.copyFile(from, name, to))
		}
	}
	return err
}

// copyFile keeps the file's time, by which git knows whether its index can be trusted. What is no regular file counts as absent.
func (m *mirror) copyFile(from, name, to string) error {
	root, err := m.open(from)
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
