package worktree

import "io/fs"

const nonblocking = 0

func inode(fs.FileInfo) uint64 { return 0 }

// desktopMay is everything, because Docker Desktop shows a shared folder as open to all.
func desktopMay(fs.FileInfo) fs.FileMode { return 7 }
