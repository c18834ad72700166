package worker

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// readLimits reads a process's limits from the cgroup file system, version 1 or 2, given its /proc/PID/cgroup.
func readLimits(cgroups fs.FS, membership string) wire.Resources {
	// numbers reads a controller's file, in which anything but a positive number means no limit.
	numbers := func(controller, file string) (values [2]int64) {
		for _, dir := range directories(membership, controller) {
			text, err := fs.ReadFile(cgroups, path.Join(dir, file))
			if err != nil {
				continue
			}
			for i, field := range strings.Fields(string(text)) {
				const unlimited = 1 << 60 // Version 1 says so with nearly the largest number.
				if n, _ := strconv.ParseInt(field, 10, 64); i < len(values) && n > 0 && n < unlimited {
					values[i] = n
				}
			}
			break
		}
		return values
	}
	limits := wire.Resources{
		MemoryBytes: max(numbers("", "memory.max")[0], numbers("memory", "memory.limit_in_bytes")[0]),
		Processes:   max(numbers("", "pids.max")[0], numbers("pids", "pids.max")[0]),
	}
	cpu := numbers("", "cpu.max")
	if cpu[0] == 0 {
		cpu = [2]int64{numbers("cpu", "cpu.cfs_quota_us")[0], numbers("cpu", "cpu.cfs_period_us")[0]}
	}
	if cpu[1] > 0 {
		limits.CPUs = float64(cpu[0]) / float64(cpu[1])
	}
	return limits
}

// directories lists where a controller's files may be; version 2 has the empty name. A container
// sees its own group at the top of the mount, unless the host's whole hierarchy is mounted.
func directories(membership, controller string) []string {
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), controller) {
			return []string{path.Join(".", controller, fields[2]), path.Join(".", controller)}
		}
	}
	return nil
}
