package worktree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// plain describes a path below the worktree if it is there, outside any .git folder, and no link leads to it.
func (s *survey) plain(rel string) (info fs.FileInfo) {
	parts := strings.Split(rel, string(filepath.Separator))
	if !filepath.IsLocal(rel) || rel == "." || slices.ContainsFunc(parts[:len(parts)-1], isDotGit) {
		return nil
	}
	for i := range parts {
		if info, _ = s.root.Lstat(filepath.Join(parts[:i+1]...)); info == nil || !info.IsDir() && !info.Mode().IsRegular() {
			return nil
		}
	}
	return info
}

func isDotGit(name string) bool { return strings.EqualFold(name, ".git") }

// guard makes a path below the worktree read-only, and reports whether it could.
func (s *survey) guard(rel string) bool {
	info := s.plain(rel)
	if info == nil || isDotGit(filepath.Base(rel)) {
		return false
	}
	if !s.ReadOnly {
		s.pin(filepath.Dir(rel))
		s.add(runtime.Mount{Source: filepath.Join(s.Path, rel), Target: inside(rel), Inode: inode(info)})
		for target, m := range s.mounts {
			if m.Writable && strings.HasPrefix(target, inside(rel)+"/") {
				delete(s.mounts, target)
			}
		}
	}
	return true
}

// pin mounts a folder and those above it on themselves. None can then be renamed, and another made in its place.
func (s *survey) pin(rel string) {
	if rel == "." || s.ReadOnly {
		return
	}
	s.pin(filepath.Dir(rel))
	_, mounted := s.mounts[inside(rel)]
	if info := s.plain(rel); info != nil && !mounted && s.mounts[inside(filepath.Dir(rel))].Writable {
		s.add(runtime.Mount{Source: filepath.Join(s.Path, rel), Target: inside(rel), Writable: true, Inode: inode(info)})
	}
}

// Nested lists the repository's other worktrees that lie in this one. They are closed to its guest, which could redirect their .git files.
func (w Worktree) Nested() (nested []string) {
	records, _ := os.ReadDir(filepath.Join(w.Common, "worktrees"))
	for _, record := range records {
		path := listedAt(filepath.Join(w.Common, "worktrees", record.Name()))
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil && path != w.Path && Within(w.Path, path) {
			rel, _ := filepath.Rel(w.Path, path)
			nested = append(nested, rel)
		}
	}
	return nested
}

// guardHooks closes the places in the worktree from which git on the host takes hooks and settings for the checkout at rel.
func (s *survey) guardHooks(rel, common string, c config) {
	top := filepath.Join(s.Path, rel)
	// closePath makes a missing folder, since only what exists can be mounted. Git does not list an empty one.
	closePath := func(what, path string, folder bool) {
		sub, _ := filepath.Rel(s.Path, path)
		if s.ReadOnly || !Within(s.Path, path) || slices.ContainsFunc(strings.Split(sub, string(filepath.Separator)), isDotGit) {
			return
		}
		if folder {
			_ = s.root.MkdirAll(sub, 0o755)
		}
		if !s.guard(sub) {
			s.warn("Git on the host takes %s from %q, which cannot be made read-only, so a program in the copy can make git run its code.", what, path)
		}
	}
	hooks := filepath.Join(common, "hooks")
	if set := c.get("core.hookspath"); set != "" {
		hooks = against(top, expandHome(set))
	}
	if filepath.Base(hooks) == "_" {
		// Husky's hooks each run their namesake in the folder above.
		closePath("hooks", filepath.Dir(hooks), true)
	} else {
		closePath("hooks", hooks, true)
	}
	entries, _ := os.ReadDir(hooks)
	for _, entry := range entries {
		hook := filepath.Join(hooks, entry.Name())
		if target, err := filepath.EvalSymlinks(hook); err == nil && target != hook {
			closePath("a hook", target, false)
		}
	}
	for _, setting := range c {
		if setting.key == "include.path" || strings.HasPrefix(setting.key, "includeif.") {
			closePath("settings", against(filepath.Dir(setting.file), expandHome(setting.value)), false)
		}
	}
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

// ReadOnlyFolder mounts a folder whose path had no link in it when the owner agreed to it, and must have none now.
func ReadOnlyFolder(path, target string) (runtime.Mount, error) {
	info, err := os.Lstat(path)
	if resolved, _ := filepath.EvalSymlinks(path); err != nil || resolved != path || !info.IsDir() {
		return runtime.Mount{}, fault.New(fault.NotFound, "%q is no folder, so it cannot be mounted", path).Try("Bring it back, or take it out of computer.toml and run `computer-mcp up`.")
	}
	return runtime.Mount{Source: path, Target: target, Inode: inode(info)}, nil
}
