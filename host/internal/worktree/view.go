package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Mounted is what holds for a guest from one start to the next.
type Mounted struct {
	ReadOnly bool `json:"readOnly,omitempty"`
	// Inode tells the worktree from a later one at the same path.
	Inode uint64 `json:"inode,omitempty"`
	// Closed are the nested worktrees that are read-only.
	Closed   []string `json:"closed,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// View is how a guest sees a worktree.
type View struct {
	// Mounts has each folder before what lies in it.
	Mounts []runtime.Mount
	Mounted

	mu      sync.Mutex
	mirrors []*mirror
}

// Refresh passes on what git has done on the host since the last call.
func (v *View) Refresh() (err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, m := range v.mirrors {
		err = errors.Join(err, m.refresh())
	}
	return err
}

// survey is a View in the making.
type survey struct {
	View
	Worktree
	root    *os.Root
	scratch string
	mounts  map[string]runtime.Mount
}

// View checks that the worktree is still what it was, and mirrors its git folders in scratch.
func (w Worktree) View(scratch string) (*View, error) {
	if resolved, err := filepath.EvalSymlinks(w.Path); err != nil || resolved != w.Path {
		return nil, w.gone()
	}
	root, err := os.OpenRoot(w.Path)
	if err != nil {
		return nil, w.gone()
	}
	defer root.Close()
	info, err := root.Stat(".")
	if now, _ := identify(root); err != nil || now != w {
		return nil, w.gone()
	}
	const enter, write = 0o5, 0o2
	if desktopMay(info)&enter != enter {
		return nil, fault.New(fault.Forbidden, "the desktop user cannot read %q, which is another user's and has mode %#o", w.Path, info.Mode().Perm()).
			Try("Open it to others with `chmod o+rx`, or run computer-mcp as its owner, unless that is root.")
	}
	s := &survey{Worktree: w, root: root, scratch: scratch, mounts: map[string]runtime.Mount{}}
	s.ReadOnly, s.Inode = desktopMay(info)&write == 0, inode(info)
	s.add(runtime.Mount{Source: w.Path, Target: wire.Workspace, Writable: !s.ReadOnly, Inode: s.Inode})
	if err := s.checkout(".", w.GitDir, w.Common); err != nil {
		return nil, err
	}
	for _, rel := range w.Nested() {
		if s.guard(rel) {
			s.Closed = append(s.Closed, rel)
		}
	}
	if len(s.mounts) > limits.CopyMounts {
		return nil, fault.New(fault.TooLarge, "%q needs %d mounts, and the limit is %d", w.Path, len(s.mounts), limits.CopyMounts).
			Try("Use a worktree with fewer submodules checked out.")
	}
	for _, target := range slices.Sorted(maps.Keys(s.mounts)) {
		s.Mounts = append(s.Mounts, s.mounts[target])
	}
	return &s.View, s.Refresh()
}

func (w Worktree) gone() error {
	return fault.New(fault.NotFound, "the worktree %q was removed or moved, or is no longer one of %q", w.Path, w.Repository).
		Try("Bring it back with `git worktree add`, or delete the copy with `computer-mcp down` and that path.")
}

func (s *survey) add(m runtime.Mount) { s.mounts[m.Target] = m }

func (s *survey) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// inside is the guest's path of a path that is relative to the worktree.
func inside(rel string) string { return path.Join(wire.Workspace, filepath.ToSlash(rel)) }

// checkout covers the .git of the worktree, or of a submodule at rel, with a mirror.
func (s *survey) checkout(rel, gitDir, common string) error {
	name := fmt.Sprintf("%.6x", sha256.Sum256([]byte(rel)))
	m := &mirror{worktree: s.Path, gitDir: gitDir, common: common, dir: filepath.Join(s.scratch, name), seen: map[string]fs.FileInfo{}}
	s.mirrors = append(s.mirrors, m)
	// A file that a running copy has mounted must stay the same file.
	write := func(file, text string) error {
		if readLine(filepath.Split(file)) == text {
			return nil
		}
		return replace(file, strings.NewReader(text+"\n"), time.Time{})
	}
	target := inside(filepath.Join(rel, ".git"))
	var errs []error
	if gitDir != filepath.Join(s.Path, rel, ".git") {
		s.add(runtime.Mount{Source: m.dir + ".git", Target: target})
		target = "/git/" + name
		errs = append(errs, write(m.dir+".git", "gitdir: "+path.Join(target, m.private())))
	}
	if gitDir != common {
		errs = append(errs, write(filepath.Join(m.dir, m.private(), "commondir"), "../.."), write(filepath.Join(m.dir, m.private(), "gitdir"), inside(".git")))
	}
	s.add(runtime.Mount{Source: m.dir, Target: target})
	s.pin(rel)
	for _, live := range [][3]string{{common, ".", "objects"}, {common, ".", "refs"}, {common, ".", "reftable"}, {gitDir, m.private(), "reftable"}} {
		source := filepath.Join(live[0], live[2])
		if info := m.folder(live[0], live[2]); info != nil {
			s.add(runtime.Mount{Source: source, Target: path.Join(target, live[1], live[2]), Inode: inode(info)})
			errs = append(errs, makeDir(filepath.Join(m.dir, live[1], live[2])))
		} else if live[2] != "reftable" {
			s.warn("%q is a link or is missing, so git does not work inside.", source)
		}
	}
	if readLine(common, "objects/info/alternates") != "" {
		s.warn("%q borrows objects from another repository, which is not mounted, so git may fail inside. `git repack -a` copies them in.", common)
	}
	c, err := readConfig(gitDir)
	if err = errors.Join(append(errs, err)...); err != nil {
		return err
	}
	s.guardHooks(rel, common, c)
	return s.submodules(rel, gitDir)
}

// submodules covers the submodules of the checkout at rel.
func (s *survey) submodules(rel, gitDir string) error {
	var errs []error
	_ = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(dir string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() || readLine(dir, "HEAD") == "" {
			return nil
		}
		// Git refuses to read a repository whose checkout is gone, but not its file.
		c, _ := readConfig(s.GitDir, "--file", filepath.Join(dir, "config"))
		sub, _ := filepath.Rel(s.Path, against(dir, c.get("core.worktree")))
		if info := s.plain(filepath.Join(sub, ".git")); info != nil && info.Mode().IsRegular() && sub != rel && Within(rel, sub) {
			errs = append(errs, s.checkout(sub, dir, dir))
		}
		return filepath.SkipDir
	})
	if info := s.plain(filepath.Join(rel, ".gitmodules")); info == nil || !info.Mode().IsRegular() {
		return errors.Join(errs...)
	}
	// Git on the host enters whatever repository it finds at a submodule's path, so one that is not checked out is closed.
	declared, _ := readConfig(s.GitDir, "--no-includes", "--file", filepath.Join(s.Path, rel, ".gitmodules"))
	for _, setting := range declared {
		sub := filepath.Join(rel, setting.value)
		if _, covered := s.mounts[inside(filepath.Join(sub, ".git"))]; covered || !strings.HasSuffix(setting.key, ".path") {
			continue
		}
		if info := s.plain(filepath.Join(sub, ".git")); info != nil && info.IsDir() && sub != rel && Within(rel, sub) {
			own := filepath.Join(s.Path, sub, ".git")
			errs = append(errs, s.checkout(sub, own, own))
		} else {
			s.guard(sub)
		}
	}
	return errors.Join(errs...)
}
