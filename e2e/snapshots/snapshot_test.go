package snapshots

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

type snapshot struct{ ID, Label string }

func labels(t *testing.T, m *harness.Computer) string {
	t.Helper()
	var all []snapshot
	m.JSON(t, &all, "snapshot", "list")
	var names []string
	for _, s := range all {
		names = append(names, s.Label)
	}
	return strings.Join(names, " ")
}

func forkOf(t *testing.T, m *harness.Computer, name string, flags ...string) *harness.Computer {
	t.Helper()
	fork := &harness.Computer{Catalog: m.Catalog}
	m.JSON(t, fork, append([]string{"fork", name}, flags...)...)
	return fork
}

const login = `<title>Login</title><p id=state></p>
<button onclick="document.cookie='session=s3ss10n';localStorage.token='t0k3n'">Log in</button>
<script>state.textContent = "cookie [" + document.cookie + "] storage [" + localStorage.token + "]"</script>`

func TestAForkHasALoginMadeAMomentAgoAndNothingOfAnybodys(t *testing.T) {
	m := start(t, "--timezone", "Asia/Tokyo")
	skill := teach(t, m, greeting)
	m.Sh(t, oddFiles)
	site, a := m.Serve(t, map[string]string{"index.html": login}), m.Agent(t)
	a.Must(t, "browser_action", args{"action": "navigate", "url": site.URL})
	a.Must(t, "browser_action", args{"action": "click", "ref": regexp.MustCompile(`"Log in" \[ref=(e\d+)`).FindStringSubmatch(a.Must(t, "browser_snapshot", nil).Text)[1]})
	fork := forkOf(t, m, "second")

	if fork.ComputerID == m.ComputerID || fork.WorkspaceID == m.WorkspaceID {
		t.Errorf("the fork has its source's ids: %+v", fork)
	}
	equal(t, "the fork's connections", strings.TrimSpace(fork.Must(t, "--json", "connection", "list")), "[]")
	want(t, fork.Must(t, "status"), "Asia/Tokyo", "running")
	want(t, fork.Must(t, "teach", "list"), "Greet")
	want(t, m.Must(t, "teach", "list"), skill)
	equal(t, "the fork's files", fork.Sh(t, inventory), m.Sh(t, inventory))
	equal(t, "the browser's cache", fork.Sh(t, "ls ~/.cache/chromium 2>/dev/null; true"), "")

	fork.Put(t, "/tmp/site/index.html", login)
	b := fork.Agent(t)
	b.Must(t, "terminal_run", args{"command": fmt.Sprintf("cd /tmp/site; python3 -m http.server %d -b 127.0.0.1 &>/dev/null & until curl -s %s; do sleep 0.05; done", site.Port, site.URL)})
	b.Must(t, "browser_action", args{"action": "navigate", "url": site.URL})
	want(t, b.Must(t, "browser_snapshot", nil).Text, "session=s3ss10n", "t0k3n")
	want(t, a.Must(t, "browser_snapshot", nil).Text, "Log in")

	m.Refused(t, "already_exists", "fork", "second")
	m.Refused(t, "invalid_argument", "fork", "no good")
	m.Refused(t, "not_found", "fork", "third", "--snapshot", "nothing")
}

// writer keeps two files in step, so a copy in which they differ by more than one was not of one moment.
const writer = `head -c 60M /dev/urandom > /workspace/big; mkdir -p ~/a ~/z; cat > /tmp/writer.py <<'X'
import os
files, n = [os.open(os.path.expanduser(p), os.O_CREAT | os.O_WRONLY) for p in ("~/a/n", "/workspace/n", "~/z/n")], 0
while True:
    n += 1
    for f in files: os.pwrite(f, b"%20d\n" % n, 0)
X
setsid nice python3 /tmp/writer.py &>/dev/null & until [ -s ~/z/n ]; do sleep 0.01; done`

func TestRestoreKeepsThePresentStateAndASnapshotIsOfOneMoment(t *testing.T) {
	m := start(t)
	m.Refused(t, "not_found", "snapshot", "restore")
	m.Sh(t, "echo first > /workspace/note; "+writer)
	m.Sh(t, "setsid sleep 600 &>/dev/null & sleep 0.1; kill -STOP $!")
	want(t, m.Must(t, "snapshot", "create", "clean"), "not running programs")
	equal(t, "programs that are stopped afterwards", m.Sh(t, "ps -eo state=,comm= | grep ^T"), "T sleep")
	m.Refused(t, "already_exists", "snapshot", "create", "CLEAN")
	m.Refused(t, "invalid_argument", "snapshot", "create", "../up")

	m.Sh(t, "kill $(pgrep -f ^python3./tmp/writer); echo second > /workspace/note; touch ~/new; mkdir -p ~/.local/state/computer; printf 5000 > ~/.local/state/computer/refs")
	m.Must(t, "exec", "--root", "--", "touch", "/opt/system-file")
	want(t, m.Must(t, "snapshot", "restore"), "Restored clean", "before-restore-1")
	equal(t, "after the restore", m.Sh(t, "cat /workspace/note ~/.local/state/computer/refs; ls -d ~/new ~/.computer-restore /opt/system-file 2>/dev/null; true"), "first\n5000/opt/system-file")
	if spread := m.Sh(t, "sort -n ~/a/n /workspace/n ~/z/n | awk 'NR == 1 {low = $1} END {print $1 - low}'"); spread != "0" && spread != "1" {
		t.Errorf("the snapshot's counters differ by %s", spread)
	}

	m.Must(t, "stop")
	m.Must(t, "snapshot", "restore", "before-restore-1")
	want(t, m.Must(t, "status"), "stopped")
	equal(t, "the snapshots", labels(t, m), "before-restore-2 before-restore-1 clean")
	equal(t, "a fork of a snapshot", forkOf(t, m, "old", "--snapshot", "clean").Sh(t, "cat /workspace/note"), "first")

	var all []snapshot
	m.JSON(t, &all, "snapshot", "list")
	run(t, "podman", "volume", "rm", "--force", "computer-mcp-"+all[0].ID)
	want(t, m.Refused(t, "conflict", "snapshot", "restore", all[0].Label).Message, "pruned")
	m.Must(t, "start")
	equal(t, "the state that was kept", m.Sh(t, "cat /workspace/note; ls ~/new"), "second\n/home/user/new")

	m.Must(t, "snapshot", "delete", "clean")
	if hasVolume(all[2].ID) || !hasVolume(all[1].ID) {
		t.Error("deleting a snapshot must remove its volume and no other")
	}
	m.Must(t, "delete", "--yes")
	if hasVolume(all[0].ID) || hasVolume(all[1].ID) || containers(t, m) != nil {
		t.Error("a deleted computer has left a snapshot or a container")
	}
}

// leased starts a program whose lease on a file holds up a copy, with the programs frozen, until the kernel breaks it.
const leased = `setsid python3 -c '
import fcntl, signal, sys, tempfile
signal.signal(signal.SIGIO, signal.SIG_IGN)
file = tempfile.NamedTemporaryFile(dir="/workspace")
fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
open("/tmp/leased", "w")
signal.pause()' &>/dev/null & until rm /tmp/leased 2>/dev/null; do sleep 0.01; done`

// awaitCopy returns the volume that is being filled.
func awaitCopy(t *testing.T, m *harness.Computer) (volume string) {
	t.Helper()
	harness.Eventually(t, "the programs to freeze", func() bool {
		return run(t, "podman", "exec", "computer-mcp-"+m.ComputerID, "ps", "-C", "sleep", "-o", "state=") == "T"
	})
	for _, id := range containers(t, m) {
		if id != m.ComputerID {
			return strings.TrimPrefix(run(t, "podman", "inspect", `--format={{range .Mounts}}{{if .RW}}{{.Name}}{{end}}{{end}}`, "computer-mcp-"+id), "computer-mcp-")
		}
	}
	t.Fatal("there is no copier")
	return ""
}

func TestAnInterruptedCopyThawsAndLeavesNothing(t *testing.T) {
	m := start(t)
	m.Sh(t, `echo kept > /workspace/note; setsid sleep 600 &>/dev/null &`)
	for _, interrupt := range []string{"Ctrl-C", "the daemon's death"} {
		m.Sh(t, leased)
		command := m.Catalog.Command(m.Args("fork", "half")...)
		must(t, command.Start())
		volume := awaitCopy(t, m)
		if !hasVolume(volume) {
			t.Fatalf("%q is no volume", volume)
		}
		if interrupt == "Ctrl-C" {
			must(t, command.Process.Signal(os.Interrupt))
		} else {
			killDaemon(t, m.Catalog)
		}
		if command.Wait() == nil {
			t.Fatalf("the fork reported success after %s", interrupt)
		}
		harness.Eventually(t, "a thaw without the daemon's help", func() bool {
			return run(t, "podman", "exec", "computer-mcp-"+m.ComputerID, "ps", "-C", "sleep", "-o", "state=") == "S"
		})
		equal(t, "the files", m.Sh(t, "cat /workspace/note"), "kept")
		m.Catalog.Refused(t, "not_found", "status", "--name", "half")
		awaitClean(t, m, volume)
	}
}

func TestAFullDiskLeavesTheOldStateWhole(t *testing.T) {
	disk := smallDisk(t, "32m")
	home := filepath.Join(disk, "home")
	must(t, os.Mkdir(home, 0o777))
	m := harness.NewCatalog(t).Init(t, "on-a-small-disk", embedded...)
	run(t, "podman", "volume", "create", "--label", "computer-mcp.id="+m.ComputerID, "-o", "type=none", "-o", "o=bind", "-o", "device="+home, "computer-mcp-"+m.ComputerID)
	m.Must(t, "start")
	m.Sh(t, "head -c 20M /dev/urandom > /workspace/big; echo old > /workspace/note")
	m.Must(t, "snapshot", "create", "big")
	const state = "echo new > /workspace/note; ls -A ~; cat /workspace/* | md5sum"
	before := m.Sh(t, state)

	want(t, m.Refused(t, "too_large", "snapshot", "restore", "big").Message, "disk is full")
	equal(t, "the files after a restore that failed", m.Sh(t, strings.TrimPrefix(state, "echo new > /workspace/note;")), before)

	equal(t, "the snapshots", labels(t, m), "big")

	file := filepath.Join(disk, "old.backup")
	must(t, os.WriteFile(file, []byte("the last backup"), 0o600))
	want(t, m.Refused(t, "too_large", "backup", file, "--force").Message, "disk is full")
	equal(t, "the folder after a backup that failed", run(t, "sh", "-c", `cd "$0"; ls -A; cat old.backup`, disk), "home\nold.backup\nthe last backup")
	awaitClean(t, m)
}

func TestACopysForkHasPrivateFilesAndItsRestoreLeavesTheWorktree(t *testing.T) {
	dir := t.TempDir()
	run(t, "sh", "-ec", `cd "$0"; chmod 755 . ..; git init -q; echo first > page; git add page; git -c user.name=Test -c user.email=test@example.com commit -qm First`, dir)
	m := &harness.Computer{Catalog: harness.NewCatalog(t)}
	up := m.Catalog.Command(append([]string{"--json", "up"}, embedded...)...)
	up.Dir = dir
	out := harness.Finish(up)
	must(t, errors.Join(out.Err(), json.Unmarshal([]byte(out.Stdout), m)))
	m.Must(t, "snapshot", "create")
	must(t, os.WriteFile(filepath.Join(dir, "page"), []byte("second"), 0o644))
	m.Must(t, "snapshot", "restore")
	equal(t, "the worktree after a restore", m.Sh(t, "cat /workspace/page"), "second")

	fork := forkOf(t, m, "private")
	equal(t, "the fork's workspace", fork.Sh(t, "cd /workspace; ls -A; cat page; echo third > page; touch new"), "page\nsecond")
	equal(t, "the worktree after the fork's edits", run(t, "sh", "-c", `cd "$0"; ls; cat page`, dir), "page\nsecond")
}
