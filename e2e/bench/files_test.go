package bench

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
	"github.com/computer-mcp/computer-mcp/host/client"
)

// engineCommand runs the engine's own client, which is the peer of `exec` and `cp`.
func engineCommand(b *testing.B, m *harness.Computer) (name string, run func(args ...string)) {
	if name = "podman"; exec.Command(name, "container", "exists", "computer-mcp-"+m.ComputerID).Run() != nil {
		name = "docker"
	}
	return name, func(args ...string) {
		if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
			b.Fatalf("%s %v: %v: %s", name, args, err, out)
		}
	}
}

func BenchmarkCommands(b *testing.B) {
	m := harness.NewCatalog(b).Start(b, "bench")
	a, container := m.Agent(b), "computer-mcp-"+m.ComputerID
	peer, engine := engineCommand(b, m)
	tool := func(n int, name string, args harness.Args, want string) times {
		return sample(n, func() {
			if r := a.Must(b, name, args); !strings.Contains(r.Text, want) {
				b.Fatalf("%s gave %.200s", name, r.Text)
			}
		})
	}
	inside := func(n int, script string) times {
		return sample(n, func() { engine("exec", container, "bash", "-c", script) })
	}
	text := strings.Repeat("0123456789abcde\n", 64)
	m.Sh(b, "mkdir many; touch many/{1..200}")
	report(
		row{"terminal_run, `echo hi`", tool(50, "terminal_run", harness.Args{"command": "echo hi"}, `"hi\n"`), peer + " exec", inside(10, "echo hi"), "output"},
		row{"terminal_run, 10 MB of output", tool(10, "terminal_run", harness.Args{"command": "seq 1400000"}, `1400000\n`), peer + " exec", inside(5, "seq 1400000"), "last line"},
		row{"`exec -- true`, with the client's start", sample(20, func() { m.Must(b, "exec", "--", "true") }), peer + " exec", sample(10, func() { engine("exec", container, "true") }), "status"},
		row{name: "files_write, 1 KB, synced", ours: tool(50, "files_write", harness.Args{"path": "small", "text": text}, `"size":1024`), note: "size"},
		row{"files_read, 1 KB", tool(50, "files_read", harness.Args{"path": "small"}, strings.ReplaceAll(text, "\n", `\n`)), peer + " exec", inside(10, "cat /workspace/small"), "text"},
		row{"files_list, 200 entries", tool(50, "files_list", harness.Args{"path": "many"}, `"total":200`), peer + " exec", inside(10, "ls -l /workspace/many"), "count"},
	)
}

// peaks returns the most memory that the daemon and the guest's worker have ever held.
func peaks(b *testing.B, m *harness.Computer) string {
	var daemon struct{ PID int }
	m.Catalog.JSON(b, &daemon, "daemon", "status")
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", daemon.PID))
	if err != nil {
		b.Fatal(err)
	}
	megabytes := func(status string) (kilobytes int) {
		_, line, _ := strings.Cut(status, "VmHWM:")
		_, _ = fmt.Sscan(line, &kilobytes)
		return kilobytes >> 10
	}
	return fmt.Sprintf("daemon %d MB, agent %d MB", megabytes(string(status)), megabytes(m.Sh(b, "cat /proc/$PPID/status")))
}

func BenchmarkTransfer(b *testing.B) {
	const size = 1 << 30
	m, dir := harness.NewCatalog(b).Start(b, "bench"), b.TempDir()
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	a, container := m.Agent(b), "computer-mcp-"+m.ComputerID
	peer, engine := engineCommand(b, m)
	c, err := client.New(client.Options{Home: m.Catalog.Home, Executable: harness.Binary})
	must(err)
	large, back := filepath.Join(dir, "large"), filepath.Join(dir, "back")
	file, err := os.Create(large)
	must(err)
	defer file.Close()
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), size)
	must(err)
	must(file.Sync())

	site := m.Serve(b, map[string]string{"index.html": desktopPage})
	m.Launch(b, a, "Bench", "xdg-open "+site.URL)
	button := a.Spot(b, 0x01fe01)
	a.Must(b, "desktop_action", harness.Args{"action": "wait", "ms": 3000})
	click := func() {
		if a.Must(b, "desktop_action", harness.Args{"action": "click", "x": button.X, "y": button.Y}).Image == nil {
			b.Error("a click's effect was not seen")
		}
	}
	idle := row{name: "Click and see, no transfer", ours: sample(30, click), note: "peak memory: " + peaks(b, m)}

	upload, during := row{name: "Upload 1 GB, synced, while clicking"}, row{name: "Click and see during that upload", note: "each seen"}
	done := make(chan error, 1)
	go func() {
		begun := time.Now()
		_, err := c.Computer(m.Name).Upload(context.Background(), "large", io.NewSectionReader(file, 0, size), false)
		upload.ours = times{time.Since(begun)}
		done <- err
	}()
	for during.ours.add(click); len(done) == 0; {
		during.ours.add(click)
	}
	must(<-done)
	upload.note = "peak memory: " + peaks(b, m)

	// compare times one copy by each, and clears its result first.
	compare := func(name string, clear func(), from, to string) row {
		r := row{name: name, peer: peer + " cp"}
		clear()
		r.theirs.add(func() { engine("cp", strings.Replace(from, "@", container, 1), strings.Replace(to, "@", container, 1)) })
		clear()
		r.ours.add(func() { m.Must(b, "cp", strings.Replace(from, "@", m.Name, 1), strings.Replace(to, "@", m.Name, 1)) })
		return r
	}
	clearGuest := func() { m.Must(b, "exec", "--root", "--", "sh", "-c", "rm -rf large many; sync -f .") }
	in := compare("`cp` 1 GB in", clearGuest, large, "@:/home/user/workspace/large")
	out := compare("`cp` 1 GB out", func() { must(os.RemoveAll(back)) }, "@:/home/user/workspace/large", back)
	must(exec.Command("cmp", large, back).Run())
	out.note = "identical; peak memory: " + peaks(b, m)
	must(os.Remove(back))
	must(exec.Command("bash", "-c", `mkdir "$0"; head -c 5000K "$1" | split -b 1K -a 3 - "$0/"`, back, large).Run())
	many := compare("`cp` 5,000 files of 1 KB in", clearGuest, back, "@:/home/user/workspace/many")
	many.note = m.Sh(b, "ls many | wc -l") + " arrived"
	report(idle, upload, during, in, out, many)
}
