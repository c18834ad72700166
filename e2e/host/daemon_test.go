package host

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func daemonPID(t *testing.T, c *harness.Catalog) int {
	t.Helper()
	var d struct{ PID int }
	c.JSON(t, &d, "daemon", "status")
	return d.PID
}

func kill(t *testing.T, pid int) {
	t.Helper()
	if pid <= 1 {
		t.Fatal("no daemon runs")
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
}

func TestTheDesktopOutlivesAKilledDaemonAndTheNextCallWorks(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	var job struct{ JobID string }
	a.Must(t, "terminal_run", args{"command": "xterm -T survivor -e sleep 600", "background": true}).Decode(t, &job)
	harness.Eventually(t, "the window", func() bool { return strings.Contains(a.Must(t, "computer_info", nil).Text, "survivor") })
	defer m.Sh(t, "kill $(pgrep -x xterm)")
	for range 3 {
		kill(t, daemonPID(t, m.Catalog))
		a.Must(t, "desktop_action", move)
		if info := a.Must(t, "computer_info", nil).Text; !strings.Contains(info, "survivor") {
			t.Fatalf("the window has gone: %s", info)
		}
	}
	if tail := a.Must(t, "tail_logs", args{"channel": job.JobID}).Text; !strings.Contains(tail, "running") {
		t.Errorf("the job has gone: %s", tail)
	}
}

func TestACallCutOffByACrashIsUnknownAndNeverRepeated(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	running := begin(t, a, "terminal_run", args{"command": "echo ran >> once.txt; sleep 40"})
	harness.Eventually(t, "the command", func() bool { return m.Sh(t, "cat once.txt 2>/dev/null; true") != "" })
	kill(t, daemonPID(t, m.Catalog))
	wantCode(t, running(), "outcome_unknown")
	if got := m.Sh(t, "cat once.txt; rm once.txt"); got != "ran" {
		t.Errorf("the command left %q", got)
	}
	if rows := latest(t, m, "--tool", "terminal_run", "--limit", "1"); rows[0].Outcome != "outcome_unknown" {
		t.Errorf("the log has %+v", rows)
	}
	m.Must(t, "activity", "--verify")
}

func TestCommandsStartedTogetherShareOneDaemonAtAnyPath(t *testing.T) {
	c := harness.NewCatalog(t, "SOME_API_KEY=canary")
	c.Home = filepath.Join(c.Home, strings.Repeat("long ?#% name/", 15))
	c.Env = append(c.Env, "COMPUTER_MCP_HOME="+c.Home)
	if pid := daemonPID(t, c); pid != 0 {
		t.Fatalf("asking started daemon %d", pid)
	}
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if out := c.Run("list", "--json"); out.Stdout != "[]\n" {
				t.Error(out)
			}
		})
	}
	all.Wait()
	if log, _ := os.ReadFile(filepath.Join(c.Home, "daemon.log")); strings.Count(string(log), " serves ") != 1 {
		t.Errorf("the log has:\n%s", log)
	}
	if env, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(daemonPID(t, c)), "environ")); err != nil || strings.Contains(string(env), "canary") {
		t.Errorf("the daemon has the caller's key (%v)", err)
	}
	if info, _ := os.Stat(c.Home); info.Mode().Perm() != 0o700 {
		t.Errorf("the catalog has mode %v", info.Mode())
	}
}

func TestOnlyANewerBuildReplacesTheDaemonAndOnlyWhenItIsIdle(t *testing.T) {
	m := shared(t)
	build := func(age time.Duration) func() {
		path := filepath.Join(t.TempDir(), "computer-mcp")
		info, _ := os.Stat(harness.Binary)
		if err := errors.Join(exec.Command("cp", harness.Binary, path).Run(), os.Chtimes(path, time.Now(), info.ModTime().Add(-age))); err != nil {
			t.Fatal(err)
		}
		return func() {
			cmd := exec.Command(path, "list")
			cmd.Env = m.Catalog.Env
			if out := harness.Finish(cmd); out.Status != 0 {
				t.Fatal(out)
			}
		}
	}
	older, newer := build(time.Hour), build(-time.Hour)
	defer m.Must(t, "daemon", "stop")
	before, a := daemonPID(t, m.Catalog), m.Agent(t)
	older()
	holding := beginAndSee(t, m, a, "desktop_action", holdShift)
	newer()
	if pid := daemonPID(t, m.Catalog); pid != before {
		t.Fatal("the daemon was replaced")
	}
	m.Must(t, "call", "--take", "control_release")
	wantCode(t, holding(), "computer_busy")
	harness.Eventually(t, "the newer build to take over", func() bool { newer(); return daemonPID(t, m.Catalog) != before })
	a.Must(t, "desktop_action", move)
}
