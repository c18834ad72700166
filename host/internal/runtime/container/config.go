package container

import (
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"

	"github.com/computer-mcp/computer-mcp/docker"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	labelID     = "computer-mcp.id"
	labelName   = "computer-mcp.name"
	labelRecipe = "computer-mcp.recipe"

	tunDevice = "/dev/net/tun"
	cpuPeriod = 100_000
	// stopSeconds outlasts PID 1's own grace periods.
	stopSeconds = 6
)

// objectName names both the container and the volume of a computer.
func objectName(id string) string { return "computer-mcp-" + id }

// launch is everything that a container's configuration depends on.
type launch struct {
	spec          runtime.Spec
	image, recipe string
	facts         facts
	ulimits       []*container.Ulimit
	tun           bool
}

// configure builds a container's whole configuration. Nothing of the host is in it but the TUN device and a copy's mounts.
func configure(l launch) (*container.Config, *container.HostConfig) {
	config := &container.Config{
		Image: l.image, Hostname: "computer", User: "0:0", WorkingDir: "/",
		Entrypoint: []string{wire.AgentPath}, Cmd: []string{string(wire.RoleSupervise)},
		Labels:     map[string]string{labelID: l.spec.ID, labelName: l.spec.Name, labelRecipe: l.recipe},
		StopSignal: "SIGTERM", StopTimeout: new(stopSeconds),
	}
	host := &container.HostConfig{
		NetworkMode: "none", IpcMode: "private", Init: new(false),
		CapDrop: []string{"ALL"},
		// For PID 1 and `exec --root`. The desktop user has none of them.
		CapAdd:      []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "NET_ADMIN", "SETGID", "SETUID", "SYS_CHROOT"},
		SecurityOpt: []string{"no-new-privileges"},
		Sysctls:     map[string]string{"net.ipv4.ip_unprivileged_port_start": "0"},
		ShmSize:     limits.SharedMemoryBytes,
		Mounts:      []mount.Mount{{Type: mount.TypeVolume, Source: objectName(l.spec.ID), Target: wire.Home}},
		LogConfig:   container.LogConfig{Type: "json-file", Config: map[string]string{"max-size": "1m"}},
		Resources:   resources(l.spec.Resources, l.facts),
	}
	if len(l.spec.Mounts) > 0 {
		config.Labels[labelMounts], host.Mounts = mountsHash(l.spec), append(host.Mounts, bindMounts(l.spec)...)
		// Git would refuse a worktree that is another user's, and its mirror, which is the daemon's.
		config.Env = []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=safe.directory", "GIT_CONFIG_VALUE_0=*"}
	}
	if l.tun {
		host.Devices = []container.DeviceMapping{{PathOnHost: tunDevice, PathInContainer: tunDevice, CgroupPermissions: "rw"}}
	}
	if !l.facts.podman {
		host.SecurityOpt = append(host.SecurityOpt, "seccomp="+docker.Seccomp())
		return config, host
	}
	// Podman takes no profile through this API, and its own allows Chromium's sandbox.
	host.Ulimits = l.ulimits
	if l.facts.rootless {
		host.UsernsMode = "keep-id"
	}
	// Podman would hand its own proxy settings, passwords and all, to the guest.
	for _, name := range runtime.ProxyEnv {
		config.Env = append(config.Env, name+"=")
	}
	return config, host
}

// resources leaves out what the engine cannot enforce, which it would refuse. The guest reads back what holds.
func resources(want wire.Resources, f facts) (r container.Resources) {
	if f.cpu && want.CPUs > 0 {
		r.CPUPeriod, r.CPUQuota = cpuPeriod, int64(want.CPUs*cpuPeriod+0.5)
	}
	if f.memory {
		r.Memory = want.MemoryBytes
	}
	if f.memory && f.swap {
		r.MemorySwap = want.MemoryBytes
	}
	if f.pids && want.Processes > 0 {
		r.PidsLimit = &want.Processes
	}
	return r
}
