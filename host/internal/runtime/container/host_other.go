//go:build !linux

package container

import (
	"syscall"

	"github.com/docker/docker/api/types/container"
)

func endWithParent() *syscall.SysProcAttr { return nil }

// ownUlimits is empty, because the engine runs in a virtual machine with limits of its own.
func ownUlimits() []*container.Ulimit { return nil }
