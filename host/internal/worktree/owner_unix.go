//go:build unix

package worktree

import (
	"io/fs"
	"syscall"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
)

const nonblocking = syscall.O_NONBLOCK

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// desktopMay returns the three permission bits that apply to the desktop user.
func desktopMay(info fs.FileInfo) fs.FileMode {
	uid, gid := runtime.DesktopIDs()
	switch owner := info.Sys().(*syscall.Stat_t); {
	case int(owner.Uid) == uid:
		return info.Mode() >> 6 & 7
	case int(owner.Gid) == gid:
		return info.Mode() >> 3 & 7
	}
	return info.Mode() & 7
}
