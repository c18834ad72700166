package snapshots

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

var embedded = []string{"--context", "embedded"}

// start returns a computer on Podman, whose store the tests look into.
func start(t *testing.T, flags ...string) *harness.Computer {
	t.Helper()
	return harness.NewCatalog(t).Start(t, strings.ToLower(t.Name()[4:min(len(t.Name()), 30)]), append(flags, embedded...)...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func equal(t *testing.T, what, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, wanted)
	}
}

func run(t *testing.T, command ...string) string {
	t.Helper()
	out, err := exec.Command(command[0], command[1:]...).Output()
	if err != nil {
		t.Fatalf("%v: %v", command, err)
	}
	return strings.TrimSpace(string(out))
}

// containers lists the ids of a computer's own container, and of the copiers and throwaway forks made for it.
func containers(t *testing.T, m *harness.Computer) (ids []string) {
	t.Helper()
	for line := range strings.Lines(run(t, "podman", "ps", "--all", "--filter=label=computer-mcp.id", `--format={{index .Labels "computer-mcp.id"}} {{index .Labels "computer-mcp.name"}}`)) {
		if id, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, m.Name) {
			ids = append(ids, id)
		}
	}
	return ids
}

func hasVolume(id string) bool {
	return exec.Command("podman", "volume", "exists", "computer-mcp-"+id).Run() == nil
}

// awaitClean waits until the computer's is its only container, and the volumes have gone.
func awaitClean(t *testing.T, m *harness.Computer, volumes ...string) {
	t.Helper()
	harness.Eventually(t, "the leftovers to go", func() bool {
		return slices.Equal(containers(t, m), []string{m.ComputerID}) && !slices.ContainsFunc(volumes, hasVolume)
	})
}

func killDaemon(t *testing.T, c *harness.Catalog) {
	t.Helper()
	var daemon struct{ PID int }
	if c.JSON(t, &daemon, "daemon", "status"); daemon.PID <= 1 {
		t.Fatal("no daemon runs")
	}
	must(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
}

// smallDisk mounts a file system of this size until the test ends.
func smallDisk(t *testing.T, size string) string {
	t.Helper()
	var sudo []string
	if os.Getuid() != 0 {
		sudo = []string{"sudo"}
	}
	dir := t.TempDir()
	run(t, slices.Concat(sudo, []string{"mount", "-t", "tmpfs", "-o", "mode=1777,size=" + size, "small", dir})...)
	t.Cleanup(func() { run(t, slices.Concat(sudo, []string{"umount", "--lazy", dir})...) })
	return dir
}

// teach imports a plan as a draft, and returns its id.
func teach(t *testing.T, m *harness.Computer, plan string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "workflow.json")
	must(t, os.WriteFile(file, []byte(plan), 0o600))
	var w struct{ ID string }
	m.JSON(t, &w, "teach", "import", file)
	return w.ID
}

// oddFiles makes one of each thing that a copy can get wrong, and inventory describes them.
const (
	oddFiles = `cd /workspace; mkdir -p 'a b/ünï' empty locked; echo one > 'a b/ünï/file'; ln 'a b/ünï/file' hard; ln -s /nowhere dangling
		printf x > $'bytes\xff\nline'; mkfifo pipe; echo '#!' > tool; chmod 751 tool; echo in > locked/in; chmod 500 locked
		printf start > sparse; truncate -s 40G sparse; printf middle | dd of=sparse bs=1 seek=20G conv=notrunc status=none
		touch -h -d '2001-02-03 04:05:06.789' tool dangling empty
		mkdir -p ~/.cache/chromium ~/.cache/tool; echo junk > ~/.cache/chromium/junk; echo login > ~/.cache/tool/token`
	inventory = `cd /workspace; find . -mindepth 1 -printf '%p %y %m %u %n %T@ %l' \( -type f -printf ' %s' , -printf '\n' \) | LC_ALL=C sort | cat -v
		cat hard locked/in ~/.cache/tool/token; dd if=sparse bs=1 skip=20G count=6 status=none; [ $(stat -c %b sparse) -lt 10000 ] && echo ' has holes'`
)

const greeting = `{"title":"Greet","goal":"Greet somebody","parameters":[{"name":"who","description":"Whom"}],
	"steps":[{"action":"navigate","value":"about:blank#{{who}}"}]}`
