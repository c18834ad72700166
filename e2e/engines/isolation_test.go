package engines_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (r *rig) unprivileged(t *testing.T) {
	uid := os.Getuid()
	if uid == 0 {
		uid = 1000
	}
	equal(t, "the desktop user", r.Sh(t, "echo $(id -u) $(id -un) $(stat -Lc %u ~ /workspace)"), fmt.Sprintf("%d user %[1]d %[1]d", uid))
	contains(t, "the user's status", r.Sh(t, "cat /proc/self/status"),
		"CapPrm:\t0000000000000000", "CapEff:\t0000000000000000", "CapAmb:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
	// CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, SETGID, SETUID, NET_ADMIN and SYS_CHROOT.
	contains(t, "root's status", r.root(t, "cat /proc/self/status"), "CapBnd:\t00000000000410fb", "NoNewPrivs:\t1", "Seccomp:\t2")
	harness.Eventually(t, "root to run only PID 1 and the link", func() bool {
		return r.Sh(t, "ps -U root -o args= | cut -d' ' -f2 | sort -u | xargs") == "attach supervise"
	})
	equal(t, "/dev/shm", r.Sh(t, "df -B1 --output=size /dev/shm | tail -1"), fmt.Sprint(2<<30))

	const connect = `python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect("/run/computer/agent.sock")' 2>&1 | tail -1`
	contains(t, "a user's try at the agent's socket", r.Sh(t, connect), "PermissionError")
	equal(t, "the socket", r.Sh(t, "stat -c '%U %a %F' /run/computer/agent.sock"), "root 600 socket")
	if r.succeeds("cat /proc/$(pgrep -x computer-worker)/environ") || !r.succeeds("pgrep -x computer-worker && cat /proc/$(pgrep -x openbox)/environ") {
		t.Error("the user must be able to look into openbox, and not into the worker")
	}
	equal(t, "a command's sockets", r.Sh(t, "find /proc/$$/fd -lname 'socket:*'"), "")
}

func (r *rig) hostIsAbsent(t *testing.T) {
	file := filepath.Join(t.TempDir(), "canary")
	if err := os.WriteFile(file, []byte(canary), 0o644); err != nil {
		t.Fatal(err)
	}
	r.root(t, "test ! -e "+file+" && test ! -e "+r.Catalog.Home)
	// Root's own commands have the container's environment as the engine made it.
	seen := r.root(t, `env; cat /etc/computer.json /run/computer/logs/*`) + r.Sh(t, "env")
	if contains(t, "the environment", seen, "PATH="); strings.Contains(seen, canary) {
		t.Errorf("a variable of the host is inside:\n%s", seen)
	}
	equal(t, "the mounts", fmt.Sprint(r.container(t).Mounts), "[{volume /home/user}]")
	equal(t, "the interfaces that are up", r.Sh(t, "ip -o link show up | cut -d: -f2"), "lo")
	equal(t, "the host names", r.Sh(t, "cut -d' ' -f2 /etc/hosts | sort -u | xargs"), "computer localhost")
}

func (r *rig) hostPort(t *testing.T) {
	serve := func() string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the host") }))
		t.Cleanup(server.Close)
		return server.URL
	}
	given, other := serve(), serve()
	fetch := func(url string) string { return r.Sh(t, "curl -sf -m 50 "+url+" || echo closed") }
	r.Must(t, "configure", "--host-port", given)
	equal(t, "the given port", fetch(given), "the host")
	equal(t, "another port", fetch(other), "closed")
	r.Must(t, "configure", "--remove-host-port", given)
	equal(t, "the port that was taken back", fetch(given), "closed")
}

func (r *rig) browserSandbox(t *testing.T) {
	r.Agent(t).Must(t, "browser_action", harness.Args{"action": "navigate", "url": "about:blank"})
	// A process in a PID namespace of its own has a second id, and Chromium's filter comes on top of the engine's.
	const renderers = `for p in $(pgrep -f -- '--type=[r]enderer'); do awk '/^NSpid/ {ids = NF-1} /^Seccomp_filters/ {print (ids > 1 && $2 > 1)}' /proc/$p/status; done | sort -u`
	harness.Eventually(t, "every renderer to be in the sandbox", func() bool { return r.Sh(t, renderers) == "1" })
	// A computer that could have no TUN device has the agent's proxy, and nothing else.
	equal(t, "the listening ports", r.Sh(t, "ss -Hltun | awk '{print $5}'"), r.Sh(t, `echo "${http_proxy#http://}"`))
}

func (r *rig) displays(t *testing.T) {
	other := r.init(t, r.Catalog, "other")
	other.Must(t, "start")
	defer other.Must(t, "delete", "--yes")
	cookie := other.Sh(t, "xauth list | cut -d' ' -f5")
	with := func(cookie string) string {
		return "export XAUTHORITY=$(mktemp); xauth add :0 . " + cookie + " && xprop -root -len 0"
	}
	if !other.succeeds(with(cookie)) || r.succeeds(with(cookie)) {
		t.Error("a cookie must open its own computer's display, and no other")
	}
	if !r.succeeds("xprop -root -len 0") || r.succeeds("XAUTHORITY=/dev/null xprop -root -len 0") {
		t.Error("the display must admit a client with the cookie, and none without")
	}
	const network = "readlink /proc/self/ns/net"
	if host, _ := os.Readlink("/proc/self/ns/net"); r.Sh(t, network) == other.Sh(t, network) || r.Sh(t, network) == host {
		t.Error("each computer must have a network namespace, and so abstract sockets, of its own")
	}
}
