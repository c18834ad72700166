package runtime

import (
	"os"
	"strings"
)

// Mount shows a file or folder of the host inside a computer.
type Mount struct {
	Source, Target string
	Writable       bool
	// Inode, unless zero, is what the host checked. A guest that finds another does not start, since
	// a second guest may have swapped the source for a link in between.
	Inode uint64
}

// Local reports whether the engine sees this machine's folders.
func (e Engine) Local() bool {
	return e.Host == "" || strings.HasPrefix(e.Host, "unix://") || strings.HasPrefix(e.Host, "npipe://")
}

// DesktopIDs are the desktop user's uid and gid: the caller's, so that shared files keep their owner, but never root's.
func DesktopIDs() (uid, gid int) {
	const standIn = 1000
	if os.Getuid() <= 0 {
		return standIn, standIn
	}
	if os.Getgid() == 0 {
		return os.Getuid(), standIn
	}
	return os.Getuid(), os.Getgid()
}
