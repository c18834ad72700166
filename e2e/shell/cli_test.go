package shell

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// transcript collects what a running command prints.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) expect(t *testing.T, text string) {
	t.Helper()
	harness.Eventually(t, "the output "+text, func() bool { return s.has(text) })
}

func (s *transcript) has(text string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Contains(s.text.String(), text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, cmd *exec.Cmd) *transcript {
	out := new(transcript)
	cmd.Stdout = out
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return out
}

func onTerminal(t *testing.T, cmd *exec.Cmd) (*os.File, *transcript) {
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 101, Rows: 31})
	check(t, err)
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), terminal.Close() })
	out := new(transcript)
	go func() { _, _ = io.Copy(out, terminal) }()
	return terminal, out
}

func status(cmd *exec.Cmd) int {
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func TestExec(t *testing.T) {
	m := start(t)
	// The owner needs no lease.
	m.Agent(t).Must(t, "terminal_run", args{"command": "true"})

	t.Run("streams, status and flags", func(t *testing.T) {
		out := m.Run("exec", "-w", "/tmp", "-e", "A=b c", "-e", "COMPUTER_MCP_BASE_IMAGE", "sh", "-c", `echo "$PWD $A ${COMPUTER_MCP_BASE_IMAGE:+passed}"; echo no >&2; exit 7`)
		if out.Stdout != "/tmp b c passed\n" || out.Stderr != "no\n" || out.Status != 7 {
			t.Error(out)
		}
		if out := m.Run("exec", "--", "nosuch"); out.Status != 127 || !strings.Contains(out.Stderr, "nosuch") {
			t.Error(out)
		}
		m.Refused(t, "not_found", "exec", "-w", "nosuch", "--", "true")
		var got answer
		if m.JSON(t, &got, "exec", "--", "echo", "hi"); got.Stdout != "hi\n" || !got.exited(0) {
			t.Errorf("got %+v", got)
		}
		if user, root := m.Sh(t, "id -u"), m.Must(t, "exec", "--root", "--", "id", "-u"); user == "0" || root != "0\n" {
			t.Errorf("the user is %s and root %s", user, root)
		}
	})

	t.Run("bytes pass exactly", func(t *testing.T) {
		sent, _ := io.ReadAll(noise(20 << 20))
		cmd := m.Catalog.Command("exec", "--", "cat")
		cmd.Stdin = bytes.NewReader(sent)
		if out := harness.Finish(cmd); out.Stdout != string(sent) || out.Status != 0 {
			t.Errorf("got %d bytes back; %s", len(out.Stdout), out.Stderr)
		}
	})

	t.Run("a signal passes unread input", func(t *testing.T) {
		cmd := m.Catalog.Command("exec", "--", "bash", "-c", `trap "exit 9" INT; echo ready; while :; do sleep 0.05; done`)
		cmd.Stdin = noise(1 << 40)
		begin(t, cmd).expect(t, "ready")
		check(t, cmd.Process.Signal(os.Interrupt))
		if code := status(cmd); code != 9 {
			t.Errorf("exit status %d", code)
		}
	})

	t.Run("a killed client leaves nothing running", func(t *testing.T) {
		for _, user := range []string{"--root=false", "--root"} {
			cmd := m.Catalog.Command("exec", user, "--", "sleep", "500")
			begin(t, cmd)
			harness.Eventually(t, "the program to start", func() bool { return runs(m, "sleep 500") })
			check(t, cmd.Process.Kill())
			harness.Eventually(t, "the program to stop", func() bool { return !runs(m, "sleep 500") })
		}
	})

	t.Run("a terminal resizes", func(t *testing.T) {
		cmd := m.Catalog.Command("exec", "-it", "--", "bash")
		terminal, out := onTerminal(t, cmd)
		_, _ = terminal.WriteString("while stty size; [ \"$(stty size)\" != '20 60' ]; do sleep 0.05; done; exit 5\n")
		out.expect(t, "31 101")
		check(t, pty.Setsize(terminal, &pty.Winsize{Cols: 60, Rows: 20}))
		if code := status(cmd); code != 5 {
			t.Errorf("exit status %d", code)
		}
	})

	t.Run("without -t a guest cannot drive the terminal", func(t *testing.T) {
		_, out := onTerminal(t, m.Catalog.Command("exec", "--", "printf", `\033]0;测试\007`))
		out.expect(t, `\x1b]0;测试\x07`)
	})
}

func TestCp(t *testing.T) {
	m, dir := start(t), t.TempDir()
	local := func(script string) string {
		t.Helper()
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", script, harness.Binary)
		cmd.Dir, cmd.Env = dir, m.Catalog.Env
		out := harness.Finish(cmd)
		check(t, out.Err())
		return out.Stdout
	}
	local(`mkdir -p tree/sub tree/empty; head -c 5M /dev/urandom > "tree/sub/测 a:b"; echo 'echo ran' > tree/run; chmod 755 tree/run; ln -s ../run tree/sub/link
		$0 cp tree box:; $0 cp box:tree back; diff -r --no-dereference tree back
		$0 cp tree/run :/tmp/renamed; $0 cp box:/workspace whole; diff -r tree whole/tree
		tar -c tree | $0 cp - box:/tmp; mkdir piped; $0 cp box:/tmp/tree/. - | tar -xC piped; diff -r tree piped`)
	if got := m.Sh(t, "/tmp/renamed; echo more >> tree/run"); got != "ran" {
		t.Errorf("the copy printed %q", got)
	}

	m.Refused(t, "not_found", "cp", "box:nosuch", dir)
	m.Refused(t, "not_found", "cp", filepath.Join(dir, "nosuch"), "box:")
	m.Refused(t, "not_found", "cp", dir, "other:")
	m.Refused(t, "invalid_argument", "cp", "box:/proc/version", dir)
	m.Refused(t, "forbidden", "cp", dir, "box:/etc")
	if out := m.Run("cp", "a", "b"); out.Status != 2 {
		t.Error(out)
	}

	// A failure far into a folder is explained, and leaves no part of the copy.
	m.Sh(t, "mkdir out; ln -s /etc/passwd tree/escape; touch tree/z; chmod 0 tree/z")
	if f := m.Refused(t, "forbidden", "cp", "box:tree", filepath.Join(dir, "failed")); !strings.Contains(f.Message, "tree/z") {
		t.Errorf("got %+v", f)
	}
	m.Sh(t, "rm -f tree/z")
	if out := m.Run("cp", "box:tree", filepath.Join(dir, "linked")); out.Status != 0 || !strings.Contains(out.Stderr, "tree/escape") {
		t.Error(out)
	}
	if got := local("LC_ALL=C ls -A . linked | xargs"); got != ".: back linked piped tree whole linked: empty run sub\n" {
		t.Errorf("the folder holds %s", got)
	}
	local(`! tar -c tree | head -c 1000000 | $0 cp - box:out`)
	if got := m.Sh(t, "ls -A out"); got != "" {
		t.Errorf("a cut archive left %s", got)
	}
}

func TestLogs(t *testing.T) {
	m := start(t)
	job := ask(t, m.Agent(t), "terminal_run", args{"background": true, "command": `printf '\033[2Jfirst\n'; until [ -e go ]; do sleep 0.02; done; echo last`})
	follow := m.Catalog.Command("logs", "-f", job.JobID)
	out := begin(t, follow)
	out.expect(t, `\x1b[2Jfirst`)
	m.Sh(t, "touch go")
	if code := status(follow); code != 0 || !out.has("first\nlast\n") {
		t.Errorf("following ended with %d", code)
	}
	if last, list := m.Must(t, "logs", "-n", "1", job.JobID), m.Must(t, "logs", "--list"); last != "last\n" || !strings.Contains(list, "exited 0") {
		t.Errorf("the last line is %q, and the list %s", last, list)
	}
	m.Refused(t, "not_found", "logs", "nosuch")

	follow = m.Catalog.Command("logs", "-f")
	begin(t, follow).expect(t, "starting the desktop")
	check(t, follow.Process.Signal(os.Interrupt))
	if code := status(follow); code != 0 {
		t.Errorf("Ctrl-C ended following with %d", code)
	}

	running, _, _ := strings.Cut(m.Must(t, "logs"), "\n")
	m.Must(t, "stop")
	if stopped := m.Must(t, "logs"); running == "" || !strings.Contains(stopped, running) {
		t.Errorf("the log began with %q, and is now %q", running, stopped)
	}
	m.Refused(t, "not_running", "logs", "browser")
	m.Refused(t, "not_running", "exec", "--", "true")

	m.Must(t, "configure", "--locale", "xx_XX.UTF-8")
	if failed, log := m.Run("start"), m.Must(t, "logs"); failed.Status == 0 || !strings.Contains(log, "xx_XX") {
		t.Errorf("%v\nand the log is %s", failed, log)
	}
}
