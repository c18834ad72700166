// Package worktree finds git worktrees, and works out how a computer may see one. A guest can write anything
// below a worktree, so the package believes only the repository's own records and follows no link in there.
package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Worktree is a checkout that its repository knows of. No path in it holds a link.
type Worktree struct {
	Path string `json:"path"`
	// Repository is the main checkout, or else the bare repository.
	Repository string `json:"repository"`
	// GitDir holds this checkout's HEAD and index, and Common what all checkouts share. For the main one they are the same.
	GitDir string `json:"gitDir"`
	Common string `json:"common"`
}

// Find returns the worktree that holds a folder, given by its absolute path.
func Find(dir string) (Worktree, error) {
	if !filepath.IsAbs(dir) {
		return Worktree{}, fault.New(fault.InvalidArgument, "%.300q is not an absolute path", dir).Try("Give the worktree's whole path on the host.")
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return Worktree{}, fault.New(fault.NotFound, "there is no folder %.300q", dir).Try("`git worktree list` shows a repository's worktrees.")
	} else if err != nil {
		return Worktree{}, fault.New(fault.InvalidArgument, "%v", err).Try("Give a folder that you can open.")
	}
	for path := resolved; ; path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return at(path)
		}
		if path == filepath.Dir(path) {
			return Worktree{}, fault.New(fault.InvalidArgument, "%.300q is not in a git worktree", dir).
				Try("Name a checkout of a repository, or make a computer without one with `computer-mcp init`.")
		}
	}
}

func at(path string) (Worktree, error) {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return Worktree{}, fault.New(fault.InvalidArgument, "the path %.300q holds a control character", path).Try("Rename it with `git worktree move`.")
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return Worktree{}, err
	}
	defer root.Close()
	return identify(root)
}

// identify reads the open folder's .git, and checks it against the repository's records.
func identify(root *os.Root) (Worktree, error) {
	path := root.Name()
	dotGit := filepath.Join(path, ".git")
	unlisted := func(why string) (Worktree, error) {
		return Worktree{}, fault.New(fault.InvalidArgument, "%q is not a worktree that a repository lists: %s", path, why).
			Try("If it or its repository was moved, run `git worktree repair` in it. For a submodule, name the checkout around it.")
	}
	if info, err := root.Lstat(".git"); err == nil && info.IsDir() {
		if _, err := root.Lstat(".git/commondir"); err == nil || readLine(dotGit, "HEAD") == "" {
			return unlisted("its .git folder is no repository of its own")
		}
		return Worktree{Path: path, Repository: path, GitDir: dotGit, Common: dotGit}, nil
	}
	text, _ := readRegular(root, ".git", lineBytes)
	named, ok := strings.CutPrefix(strings.TrimSpace(string(text)), "gitdir: ")
	if !ok {
		return unlisted("its .git is a link, or names no repository")
	}
	gitDir, err := filepath.EvalSymlinks(against(path, named))
	if err != nil {
		return unlisted("the repository has no record of it any more, or has moved")
	}
	if filepath.Base(filepath.Dir(gitDir)) != "worktrees" || listedAt(gitDir) != path {
		return unlisted("the repository that its .git file names has no such worktree")
	}
	w := Worktree{Path: path, GitDir: gitDir, Common: filepath.Dir(filepath.Dir(gitDir))}
	if Within(path, w.Common) {
		return unlisted("its repository lies inside it")
	}
	if w.Repository = w.Common; filepath.Base(w.Common) == ".git" {
		w.Repository = filepath.Dir(w.Common)
	}
	return w, nil
}

// listedAt is where a record in a repository's worktrees folder says that its worktree is. Git writes it with
// links resolved, so one that is found there now was put there later, and is not followed.
func listedAt(gitDir string) string {
	return filepath.Dir(against(gitDir, readLine(gitDir, "gitdir")))
}

// Branch is the branch that is checked out now, or the start of the commit's id. It is empty if the worktree is gone.
func (w Worktree) Branch() string {
	if _, err := os.Lstat(filepath.Join(w.Path, ".git")); err != nil {
		return ""
	}
	head := readLine(w.GitDir, "HEAD")
	if head == "ref: refs/heads/.invalid" {
		// The repository keeps its references in a table.
		name, _ := git(w.GitDir, "branch", "--show-current")
		return strings.TrimSpace(name)
	}
	if ref, ok := strings.CutPrefix(head, "ref: "); ok {
		return strings.TrimPrefix(ref, "refs/heads/")
	}
	return head[:min(len(head), 12)]
}

// Added is when git added the worktree, which tells it from an earlier one at its path. It is zero for the main checkout.
func (w Worktree) Added() (at time.Time) {
	if info, err := os.Lstat(filepath.Join(w.GitDir, "commondir")); err == nil {
		at = info.ModTime()
	}
	return at
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// against makes a path absolute, as git does with one that it reads in dir.
func against(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// lineBytes is more than a path or a reference needs.
const lineBytes = 8 << 10

// readLine returns a small file's text, or "".
func readLine(dir, name string) string {
	text, _ := Read(dir, name, lineBytes)
	return strings.TrimSpace(string(text))
}

// Read returns up to most bytes of a regular file in dir.
func Read(dir, name string, most int64) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return readRegular(root, name, most)
}

func readRegular(root *os.Root, name string, most int64) ([]byte, error) {
	file, _, err := openRegular(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}

// openRegular neither leaves the root nor waits on a pipe.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|nonblocking, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New(name + " is not a regular file")
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}
