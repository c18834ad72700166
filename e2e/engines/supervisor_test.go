package engines_test

import (
	"fmt"
	"image"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (r *rig) orphans(t *testing.T) {
	pid := r.Sh(t, "sleep 600 >/dev/null 2>&1 & echo $!")
	harness.Eventually(t, "PID 1 to adopt the orphan", func() bool { return r.Sh(t, "ps -o ppid= -p "+pid) == "1" })
	r.Sh(t, "kill "+pid)
	harness.Eventually(t, "the orphan to be reaped", func() bool { return r.succeeds("test ! -e /proc/" + pid) })
}

// whole is a script that succeeds when every supervised program runs and answers.
const whole = `pgrep -x Xvfb && pgrep -x tint2 && xprop -root _NET_CLIENT_LIST | grep -q 0x && pgrep -x openbox &&
	dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Get string:org.a11y.Status string:IsEnabled | grep -q true`

func (r *rig) supervision(t *testing.T) {
	const started = "cut -d' ' -f22 /proc/1/stat"
	boot := r.Sh(t, started)
	for _, name := range []string{"tint2", "openbox", "dbus-daemon", "Xvfb"} {
		old := r.Sh(t, "pgrep -P 1 -x "+name)
		r.Run("exec", "--", "kill", "-9", old) // The link ends with the X server.
		harness.Eventually(t, "a new "+name, func() bool {
			return r.succeeds("test ! -e /proc/" + old + " && pgrep -P 1 -x " + name + " && " + whole)
		})
	}
	r.root(t, "kill -STOP $(pgrep -x Xvfb)")
	r.Sh(t, "xprop -root -len 0")

	worker := r.Sh(t, "pgrep -x computer-worker")
	r.Run("exec", "--", "bash", "-c", "kill -9 -1")
	harness.Eventually(t, "the whole desktop to return", func() bool { return r.succeeds("test ! -e /proc/" + worker + " && " + whole) })
	equal(t, "the start of PID 1", r.Sh(t, started), boot)
	contains(t, "the desktop's log", r.Agent(t).Must(t, "tail_logs", harness.Args{"channel": "desktop", "lines": 500}).Text, "openbox: ended by signal 9")
}

// hog takes every thread that it can get, shows that on the screen, and holds them until a key is pressed.
const hog = `import subprocess, sys, threading
threading.stack_size(1 << 16)
window = subprocess.Popen(["xterm", "-T", "hog", "-e", "sh", "-c", "read line"])
subprocess.run("until xprop -name hog >/dev/null 2>&1; do sleep 0.02; done", shell=True)
held = 0
try:
    while held < 5000:
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        held += 1
except RuntimeError:
    pass
open("/workspace/held", "w").write(str(held))
window.wait()`

func (r *rig) runaway(t *testing.T) {
	agent, worker := r.Agent(t), r.Sh(t, "pgrep -x computer-worker")
	r.Put(t, "/tmp/hog.py", hog)
	agent.Must(t, "terminal_run", harness.Args{"command": "python3 /tmp/hog.py", "background": true})
	var file struct{ Text string }
	harness.Eventually(t, "the threads to run out", func() bool {
		agent.Call(t, "files_read", harness.Args{"path": "held"}).Decode(t, &file)
		return file.Text != ""
	})
	if held, _ := strconv.Atoi(file.Text); held >= 4096 && r.checks["limits"].Result == "ok" {
		t.Errorf("a program got %d threads", held)
	}
	agent.Must(t, "desktop_screenshot", nil).Picture(t)
	agent.Must(t, "desktop_action", harness.Args{"action": "focus_window", "window": "hog"})
	agent.Must(t, "desktop_action", harness.Args{"action": "key", "key": "enter"})
	harness.Eventually(t, "the program to end", func() bool { return r.succeeds("! pgrep -f '[h]og.py'") })
	equal(t, "the worker", r.Sh(t, "pgrep -x computer-worker"), worker)
}

func (r *rig) hardKill(t *testing.T) {
	agent := r.Agent(t)
	page := harness.Args{"action": "navigate", "url": "data:text/html,<body style='background:rgb(1,254,1)'>"}
	agent.Must(t, "browser_action", page)
	// The locks are made to name PID 1, which is alive in the next run too.
	r.Sh(t, `cd ~/.config/chromium && test -L SingletonLock && ln -sfn another-host-1 SingletonLock && rm -f /tmp/.X0-lock && printf '%10d\n' 1 >/tmp/.X0-lock`)
	for _, action := range []string{"/kill?signal=KILL", "/wait"} {
		if _, err := r.engine.Request(http.MethodPost, r.containerPath(action), nil); err != nil {
			t.Fatal(err)
		}
	}
	harness.Eventually(t, "the computer to start again", func() bool { return r.Run("start").Status == 0 && r.succeeds(whole) })
	agent.Must(t, "browser_action", page)
	agent.Spot(t, 0x01fe01)
	// A prompt to restore pages would cover the page's top right corner.
	picture := agent.Must(t, "desktop_screenshot", nil).Picture(t)
	area := harness.Find(picture, 0x01fe01)
	for x := area.Min.X; x < area.Max.X; x += 10 {
		if harness.ColourAt(picture, image.Pt(x, area.Min.Y+40)) != 0x01fe01 {
			t.Fatalf("something covers the page at x = %d", x)
		}
	}
}

func (r *rig) stop(t *testing.T) {
	marker := "deaf-" + r.ComputerID
	r.Sh(t, fmt.Sprintf(`(trap '' TERM HUP; exec -a %s sleep 600) >/dev/null 2>&1 &`, marker))
	harness.Eventually(t, "the host to see the guest's process", func() bool { return len(processes(marker+"\x00600")) == 1 })
	r.Must(t, "stop")
	equal(t, "the survivors", fmt.Sprint(processes(marker)), "[]")
	r.Must(t, "start")
}

// processes lists the host's processes whose command line has the text.
func processes(text string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestEmbeddedServiceLivesAsLongAsTheDaemon(t *testing.T) {
	// A short path, so that the service's socket is inside the catalog and names its processes.
	dir, err := os.MkdirTemp("/tmp", "service-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	m := harness.NewCatalog(t)
	m.Home, m.Env = dir, append(m.Env, "COMPUTER_MCP_HOME="+dir)
	computer := m.Start(t, "main", "--context", "embedded")
	service := func() []int { return processes("unix://" + dir + "/run/podman-") }
	sleeper := computer.Sh(t, "sleep 600 >/dev/null 2>&1 & echo $!")
	alive := func() bool { return computer.Run("exec", "--", "kill", "-0", sleeper).Status == 0 }

	killed := service()
	if len(killed) == 0 {
		t.Fatal("no service runs")
	}
	for _, pid := range killed {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	harness.Eventually(t, "a new service to reach the same desktop", func() bool { return alive() && len(service()) > 0 && service()[0] != killed[0] })

	var daemon struct{ PID int }
	m.JSON(t, &daemon, "daemon", "status")
	if daemon.PID <= 1 || syscall.Kill(daemon.PID, syscall.SIGKILL) != nil {
		t.Fatalf("could not kill the daemon %d", daemon.PID)
	}
	harness.Eventually(t, "the service to end with the daemon", func() bool { return len(service()) == 0 })
	harness.Eventually(t, "a new daemon to reach the same desktop", alive)
}
