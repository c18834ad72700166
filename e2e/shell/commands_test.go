package shell

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

func start(t *testing.T) *harness.Computer {
	t.Parallel()
	return harness.NewCatalog(t).Start(t, "box")
}

// answer has the members of every result that these tests read.
type answer struct {
	Stdout, Stderr, JobID, Channel, Cursor, Text, State string
	ExitCode                                            *int
	Truncated, More                                     bool
	NextOffset, DroppedBytes                            int
	Entries                                             []struct{ Name, Type string }
}

func (a answer) exited(code int) bool { return a.ExitCode != nil && *a.ExitCode == code }

func ask(t *testing.T, a *harness.Agent, tool string, arguments args) (got answer) {
	t.Helper()
	r := a.Must(t, tool, arguments)
	if len(r.Text) > 25_000 {
		t.Errorf("%s answered with %d bytes", tool, len(r.Text))
	}
	r.Decode(t, &got)
	return got
}

func runs(m *harness.Computer, pattern string) bool {
	return m.Run("exec", "--", "pgrep", "-fx", pattern).Status == 0
}

func TestACommandOutlastsTheClientsMinute(t *testing.T) {
	a := harness.NewCatalog(t).Start(t, "box").Agent(t)
	var r harness.Result
	answered := make(chan error, 1)
	go func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var err error
		r, err = a.Try(ctx, "terminal_run", args{"command": "echo begun; sleep 61; echo ok", "timeoutMs": 120_000})
		answered <- err
	}()
	t.Parallel() // Only now, so that the minute passes while the other tests run.
	check(t, <-answered)
	var job answer
	if r.Decode(t, &job); job.JobID == "" || job.Stdout != "begun\n" || job.ExitCode != nil {
		t.Fatalf("got %s", r.Text)
	}
	if got := ask(t, a, "tail_logs", args{"channel": job.JobID, "cursor": job.Cursor, "waitMs": 50_000}); got.Text != "ok\n" || !got.exited(0) {
		t.Errorf("got %+v", got)
	}
}

func TestTerminalRun(t *testing.T) {
	m := start(t)
	a := m.Agent(t)

	t.Run("runs as the desktop user in the workspace", func(t *testing.T) {
		got := ask(t, a, "terminal_run", args{"command": `echo "$PWD $HOME 测试"; [ $(id -u) != 0 ] && xprop -root >/dev/null && cat; echo bad >&2; exit 3`})
		if got.Stdout != "/workspace /home/user 测试\n" || got.Stderr != "bad\n" || !got.exited(3) {
			t.Errorf("got %+v", got)
		}
		a.Refused(t, "not_found", "terminal_run", args{"command": "true", "cwd": "nosuch"})
		a.Refused(t, "invalid_argument", "terminal_run", args{})
	})

	t.Run("a background child does not hold the call", func(t *testing.T) {
		fastest := time.Hour
		for range 3 {
			begun := time.Now()
			got := ask(t, a, "terminal_run", args{"command": "sleep 300 & echo hi"})
			fastest = min(fastest, time.Since(begun))
			if got.Stdout != "hi\n" || !got.exited(0) {
				t.Fatalf("got %+v", got)
			}
			harness.Eventually(t, "the child to be seen alive", func() bool { return runs(m, "sleep 300") })
			if ask(t, a, "terminal_run", args{"stopJob": got.Channel}); runs(m, "sleep 300") {
				t.Fatal("the child outlived stopJob")
			}
		}
		if fastest > time.Second {
			t.Errorf("it took %v", fastest)
		}
	})

	t.Run("a flood is cut and can be paged", func(t *testing.T) {
		got := ask(t, a, "terminal_run", args{"command": "seq 1400000"})
		if !got.Truncated || !strings.HasPrefix(got.Stdout, "1\n2\n") || !strings.HasSuffix(got.Stdout, "\n1400000\n") || !strings.Contains(got.Stdout, "bytes cut") {
			t.Fatalf("got %.100v", got)
		}
		first := ask(t, a, "tail_logs", args{"channel": got.Channel, "cursor": "0", "lines": 2})
		if next := ask(t, a, "tail_logs", args{"channel": got.Channel, "cursor": first.Cursor}); first.Text != "1\n2\n" || !strings.HasPrefix(next.Text, "3\n") || !next.More {
			t.Errorf("got %.20q, then %.20q", first.Text, next.Text)
		}
		if whole := m.Must(t, "logs", got.Channel); strings.Count(whole, "\n") != 1400000 {
			t.Errorf("logs printed %d lines", strings.Count(whole, "\n"))
		}
	})

	t.Run("a binary flood is bounded in the answer and on disk", func(t *testing.T) {
		got := ask(t, a, "terminal_run", args{"command": "head -c 100M /dev/zero; head -c 1M /dev/urandom >&2"})
		if page := ask(t, a, "tail_logs", args{"channel": got.Channel, "cursor": "0"}); page.DroppedBytes != 85<<20 {
			t.Errorf("%d bytes were dropped", page.DroppedBytes)
		}
		if size := m.Sh(t, "du -m /run/computer/logs/"+got.Channel+".log"); !strings.HasPrefix(size, "17\t") && !strings.HasPrefix(size, "16\t") {
			t.Errorf("the log takes %s", size)
		}
	})

	t.Run("the audit log has the program and no arguments", func(t *testing.T) {
		ask(t, a, "terminal_run", args{"command": "printf canary-1"})
		ask(t, a, "terminal_run", args{"command": "TOKEN=canary-2 true"})
		ask(t, a, "files_write", args{"path": "note", "text": "canary-3"})
		m.Must(t, "exec", "-e", "A=canary-4", "--", "/bin/echo", "canary-5")
		if log := m.Must(t, "activity", "--json"); strings.Contains(log, "canary") || !strings.Contains(log, `"printf"`) || !strings.Contains(log, `"echo"`) {
			t.Errorf("the log is %s", log)
		}
	})

	t.Run("an unknown channel names the known", func(t *testing.T) {
		if r := a.Refused(t, "not_found", "tail_logs", args{"channel": "nosuch"}); !strings.Contains(r.Hint, "desktop, browser") {
			t.Errorf("got %s", r.Text)
		}
	})

	t.Run("a job outlives the daemon", func(t *testing.T) {
		job := ask(t, a, "terminal_run", args{"command": "until [ -e go ]; do sleep 0.02; done; echo survived", "background": true})
		var daemon struct{ PID int }
		m.Catalog.JSON(t, &daemon, "daemon", "status")
		if p, err := os.FindProcess(daemon.PID); err != nil || p.Kill() != nil {
			t.Fatal("cannot kill the daemon")
		}
		harness.Eventually(t, "a new daemon", func() bool { return m.Run("exec", "--", "touch", "go").Status == 0 })
		if got := ask(t, a, "tail_logs", args{"channel": job.JobID, "waitMs": 50_000}); got.Text != "survived\n" || got.State != "exited" {
			t.Errorf("got %+v", got)
		}
	})

	for i, how := range []string{"cancelling", "a takeover"} {
		t.Run(how+" stops a foreground command", func(t *testing.T) {
			command := fmt.Sprint("sleep 40", i)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _, _ = a.Try(ctx, "terminal_run", args{"command": command + " | cat", "timeoutMs": 50_000}) }()
			harness.Eventually(t, "the command to start", func() bool { return runs(m, command) })
			if i == 0 {
				cancel()
			} else {
				m.Must(t, "call", "--take", "control_release")
			}
			harness.Eventually(t, "the command to stop", func() bool { return !runs(m, command) })
		})
	}
}

func TestFileTools(t *testing.T) {
	m := start(t)
	work, read := m.Agent(t), m.Grant(t, "read").Connect(t)

	text := strings.Repeat("测试 <b>\"é\"</b> 😀\r\n", 4000)
	ask(t, work, "files_write", args{"path": "a/b.txt", "text": text})
	ask(t, work, "files_write", args{"path": "/workspace/a/b.txt", "text": "ZW5k", "encoding": "base64", "append": true})
	m.Must(t, "restart")
	got := ""
	for page := (answer{Truncated: true}); page.Truncated; got += page.Text {
		page = ask(t, read, "files_read", args{"path": "a/b.txt", "offset": page.NextOffset})
	}
	if got != text+"end" {
		t.Errorf("read %d bytes after a restart, not the %d written", len(got), len(text)+3)
	}
	if listed := ask(t, read, "files_list", args{"path": "a"}).Entries; fmt.Sprint(listed) != "[{b.txt file}]" {
		t.Errorf("listed %v", listed)
	}

	m.Put(t, "shot.png", string(work.Must(t, "desktop_screenshot", nil).Image))
	if r := read.Must(t, "files_read", args{"path": "shot.png"}); r.Picture(t).Bounds().Dx() != 1280 || r.Raw.StructuredContent != nil {
		t.Errorf("got %s", r.Text)
	}

	cookie := m.Sh(t, `echo secret > ~/canary; ln -s ~/canary link; ln -s ~ home; mkfifo pipe; cp /bin/true binary; echo "${XAUTHORITY:-$HOME/.Xauthority}"`)
	for _, path := range []string{"../canary", "/home/user/canary", "link", "home/.config/chromium/Default/Cookies", cookie, "/etc/computer.json", "/proc/self/environ"} {
		read.Refused(t, "forbidden", "files_read", args{"path": path})
		read.Refused(t, "forbidden", "files_list", args{"path": path})
		work.Refused(t, "forbidden", "files_write", args{"path": path, "text": "x"})
	}
	read.Refused(t, "invalid_argument", "files_read", args{"path": "pipe"})
	read.Refused(t, "invalid_argument", "files_read", args{"path": "binary"})
	read.Refused(t, "not_found", "files_read", args{"path": "nosuch"})
}
