package wire

import "github.com/computer-mcp/computer-mcp/shared/link"

// RoleVolume is the only process of a short-lived container that copies volumes. It serves a link on standard input and output.
const RoleVolume Role = "volume"

// What such a container may have mounted. Only the target can be written.
const (
	SourceMount   = "/source"
	TargetMount   = "/target"
	WorktreeMount = "/worktree"
)

// WorktreeInode names the variable that is set if a worktree is mounted. Unless it is 0, it is the inode that the host checked.
const WorktreeInode = "WORKTREE_INODE"

// RefCounter is the file, below Home, with the highest ref that may have been given out.
const RefCounter = ".local/state/computer/refs"

const (
	// Freeze saves the browser's state and stops the desktop user's programs, and sends one message then.
	// They stay stopped for as long as the caller keeps sending. It ends without an error only if they did until the caller finished.
	Freeze link.Channel[link.None] = "freeze"

	// CopyVolume copies the source into an empty target.
	CopyVolume link.Method[link.None, Usage] = "volume.copy"
	// ReplaceVolume gives the target the source's files in place of its own, wholly or not at all.
	ReplaceVolume link.Method[link.None, Usage] = "volume.replace"
	// MeasureVolume tells what the source holds.
	MeasureVolume link.Method[link.None, Usage] = "volume.measure"
	// SyncVolume returns once the target is on disk.
	SyncVolume link.Method[link.None, link.None] = "volume.sync"
	// PackVolume sends the Usage of the source, and then its files as tar in zstd.
	PackVolume link.Channel[link.None] = "volume.pack"
	// UnpackVolume fills an empty target from such bytes, which may hold no more than is announced.
	UnpackVolume link.Channel[Usage] = "volume.unpack"
)

// Usage is the size of a volume's files, without caches and holes.
type Usage struct {
	Files int64 `json:"files" doc:"Folders and links count too"`
	Bytes int64 `json:"bytes"`
}
