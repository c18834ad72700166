package worker

import (
	"testing"
	"testing/fstest"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestReadLimits(t *testing.T) {
	const version1 = "5:pids:/c\n4:cpu,cpuacct:/c\n3:memory:/c\n0::/\n"
	set := wire.Resources{CPUs: 1.5, MemoryBytes: 4096, Processes: 100}
	for name, c := range map[string]struct {
		membership string
		files      map[string]string
		want       wire.Resources
	}{
		"version 2":           {"0::/\n", map[string]string{"cpu.max": "150000 100000", "memory.max": "4096", "pids.max": "100"}, set},
		"version 2, no limit": {"0::/\n", map[string]string{"cpu.max": "max 100000", "memory.max": "max", "pids.max": "max"}, wire.Resources{}},
		"version 1": {version1, map[string]string{
			"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000", "memory/memory.limit_in_bytes": "4096",
			"pids/pids.max": "7", "pids/c/pids.max": "100",
		}, set},
		"version 1, no limit": {version1, map[string]string{
			"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000", "memory/memory.limit_in_bytes": "9223372036854771712",
		}, wire.Resources{}},
	} {
		files := fstest.MapFS{}
		for path, text := range c.files {
			files[path] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if got := readLimits(files, c.membership); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
