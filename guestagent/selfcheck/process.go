package selfcheck

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// restart kills the desktop's own programs of these names. PID 1, or the session bus, starts them again.
func restart(action string, programs ...string) repair {
	return func(context.Context) (string, error) {
		done := ""
		for pid := range processes(programs) {
			if unix.Kill(pid, unix.SIGKILL) == nil {
				done = action
			}
		}
		return done, nil
	}
}

// resume continues those of the programs that have been stopped. Killing a bus would cut off every application on it.
func resume(programs ...string) repair {
	return func(context.Context) (string, error) {
		var resumed []string
		for pid, name := range processes(programs) {
			status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
			if bytes.Contains(status, []byte("\nState:\tT")) && unix.Kill(pid, unix.SIGCONT) == nil {
				resumed = append(resumed, "resumed "+name+", which had been stopped")
			}
		}
		return strings.Join(resumed, "; "), nil
	}
}

// processes returns the running programs of these names, by process id. It finds none unless the agent is PID 1:
// anywhere else they could be somebody's real desktop.
func processes(programs []string) map[int]string {
	found := map[int]string{}
	if programOf("1") != filepath.Base(wire.AgentPath) {
		return found
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if name := programOf(entry.Name()); slices.Contains(programs, name) {
				found[pid] = name
			}
		}
	}
	return found
}

func programOf(pid string) string {
	arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	program, _, _ := strings.Cut(string(arguments), "\x00")
	return filepath.Base(program)
}
