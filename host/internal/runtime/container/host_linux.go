package container

import (
	"syscall"

	"github.com/docker/docker/api/types/container"
	"golang.org/x/sys/unix"
)

// endWithParent also leaves the terminal's process group, whose Ctrl-C is meant for us alone.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM, Setpgid: true}
}

// ownUlimits are this process's ceilings. Podman's defaults may lie above them, and then no container starts.
func ownUlimits() (ulimits []*container.Ulimit) {
	add := func(name string, resource int, enough uint64) {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil {
			most := int64(min(limit.Max, enough))
			ulimits = append(ulimits, &container.Ulimit{Name: name, Soft: most, Hard: most})
		}
	}
	add("nofile", unix.RLIMIT_NOFILE, 1<<20)
	// Podman lowers its own ceiling to the kernel's pid_max, which is at least this by default.
	add("nproc", unix.RLIMIT_NPROC, 1<<15)
	return ulimits
}
