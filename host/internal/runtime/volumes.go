package runtime

import (
	"context"
	"io"
	"net"
)

// Volumes is a Runtime whose computers keep their files in volumes that can be copied.
// A snapshot is a volume under an id that has no container, so Remove deletes it too.
type Volumes interface {
	// OpenCopier runs the agent in wire.RoleVolume, in the spec's image, and returns its standard input and output.
	// It makes the volumes that are missing. The agent ends with the connection, and Remove(copier.ID) clears up after it.
	OpenCopier(ctx context.Context, spec Spec, copier Copier, progress io.Writer) (net.Conn, error)
}

// Copier is a short-lived container with no network.
type Copier struct {
	ID string
	// Source and Target are the ids of volumes. Either may be empty.
	Source, Target string
	// Worktree, if it has a source, is mounted read-only and takes the place of the source's workspace.
	Worktree Mount
}
