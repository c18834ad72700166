package container

import (
	"fmt"
	goruntime "runtime"
	"strings"

	"github.com/docker/docker/api/types/mount"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// labelMounts holds mountsHash, since no engine can change the mounts of a container that exists.
const labelMounts = "computer-mcp.mounts"

// mountsHash is empty for a computer with none.
func mountsHash(spec runtime.Spec) string {
	if len(spec.Mounts) == 0 {
		return ""
	}
	return digest(fmt.Appendf(nil, "%v", bindMounts(spec)))
}

func bindMounts(spec runtime.Spec) (binds []mount.Mount) {
	for _, m := range spec.Mounts {
		binds = append(binds, mount.Mount{Type: mount.TypeBind, Source: m.Source, Target: m.Target, ReadOnly: !m.Writable})
	}
	return binds
}

// checkMounts refuses a path in which Podman, which joins a mount's fields with commas, would read options.
func checkMounts(spec runtime.Spec, f facts) error {
	for _, m := range spec.Mounts {
		for _, path := range []string{m.Source, m.Target} {
			if at := strings.IndexAny(path, `,"`); f.podman && at >= 0 {
				return fault.New(fault.InvalidArgument, "Podman cannot mount %q, because of the %q in it", path, path[at]).
					Try("Rename the folder (`git worktree move` renames a worktree), or use Docker.")
			}
		}
	}
	return nil
}

// inodes are what the guest must find at each target. An engine in a virtual machine numbers files in its own way.
func (d *driver) inodes(spec runtime.Spec) map[string]uint64 {
	native := goruntime.GOOS == "linux" && !strings.Contains(d.engine.Host, "/.docker/desktop/")
	inodes := map[string]uint64{}
	for _, m := range spec.Mounts {
		if inodes[m.Target] = 0; native {
			inodes[m.Target] = m.Inode
		}
	}
	return inodes
}
