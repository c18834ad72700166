package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type fixture struct {
	*testing.T
	shell  *Shell
	mux    *link.Mux
	client *link.Client
}

func setUp(t *testing.T) fixture {
	f := fixture{T: t, shell: New(t.TempDir(), logs.Dir(t.TempDir())), mux: link.NewMux()}
	f.shell.Handle(f.mux)
	f.client = linktest.Dial(t, f.mux)
	t.Cleanup(func() {
		f.shell.mu.Lock()
		defer f.shell.mu.Unlock()
		for _, j := range f.shell.jobs {
			if !closed(j.silent) {
				j.stop()
			}
		}
	})
	return f
}

func (f fixture) run(request wire.RunRequest) wire.RunResult {
	f.Helper()
	result, err := wire.Run.Call(f.Context(), f.client, request)
	if err != nil {
		f.Fatal(err)
	}
	return result
}

func (f fixture) tail(request wire.TailRequest) wire.LogPage {
	f.Helper()
	page, err := wire.LogsTail.Call(f.Context(), f.client, request)
	if err != nil {
		f.Fatal(err)
	}
	return page
}

func (f fixture) await(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("waited in vain for", what)
		}
	}
}

// pid waits for a command to write a process id to the file `pid`.
func (f fixture) pid() (pid string) {
	f.await("a pid", func() bool {
		text, _ := os.ReadFile(filepath.Join(f.shell.workspace, "pid"))
		pid = strings.TrimSpace(string(text))
		return pid != ""
	})
	return pid
}

func alive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z")
}

const awaitGo = "until [ -e go ]; do sleep 0.01; done"

func TestFinishedCommands(t *testing.T) {
	f := setUp(t)
	for _, c := range []struct {
		command, stdout, stderr, signal string
		code                            int
	}{
		{"echo 测试; echo no >&2; exit 3", "测试\n", "no\n", "", 3},
		{"cat; read line", "", "", "", 1},
		{"kill -9 $$", "", "", "SIGKILL", 137},
		{`printf 'a\377b'`, "a\uFFFDb", "", "", 0},
		{"echo one > /dev/stdout; echo two > /dev/stdout", "one\ntwo\n", "", "", 0},
		{"yes | head -1", "y\n", "", "", 0},
	} {
		got := f.run(wire.RunRequest{Command: c.command})
		if got.Stdout != c.stdout || got.Stderr != c.stderr || got.Signal != c.signal || *got.ExitCode != c.code || got.JobID != "" || got.Truncated {
			t.Errorf("%s: got %+v, exit code %d", c.command, got, *got.ExitCode)
		}
	}
}

func TestBadRequestsRunNothing(t *testing.T) {
	f := setUp(t)
	for request, code := range map[wire.RunRequest]fault.Code{
		{Command: " "}:                      fault.InvalidArgument,
		{Command: "touch x", StopJob: "j"}:  fault.InvalidArgument,
		{Command: "touch x\x00"}:            fault.InvalidArgument,
		{Command: "touch x", Cwd: "nosuch"}: fault.NotFound,
		{StopJob: "job-nosuch"}:             fault.NotFound,
		{Command: "touch x #" + strings.Repeat("-", limits.CommandBytes)}: fault.TooLarge,
	} {
		if _, err := wire.Run.Call(t.Context(), f.client, request); !fault.Is(err, code) {
			t.Errorf("%.40v: got %v, want %s", request, err, code)
		}
	}
	if got := f.run(wire.RunRequest{Command: "ls"}); got.Stdout != "" {
		t.Errorf("something ran: %q", got.Stdout)
	}
}

func TestAChildOutlivesItsCommandAndKeepsWriting(t *testing.T) {
	f := setUp(t)
	got := f.run(wire.RunRequest{Command: "(" + awaitGo + "; echo later) & echo hi"})
	if got.Stdout != "hi\n" || got.ExitCode == nil || got.JobID != "" {
		t.Fatalf("got %+v", got)
	}
	f.run(wire.RunRequest{Command: "touch go"})
	if page := f.tail(wire.TailRequest{Channel: got.Channel, Cursor: got.Cursor, WaitMs: 30000}); page.Text != "later\n" {
		t.Errorf("got %+v", page)
	}
}

func TestAFloodingChildDoesNotHoldTheCall(t *testing.T) {
	f := setUp(t)
	if got := f.run(wire.RunRequest{Command: "yes & exit 4"}); got.ExitCode == nil || *got.ExitCode != 4 {
		t.Errorf("got %.80v", got)
	}
}

func TestASlowCommandBecomesAJobThatOutlivesTheLink(t *testing.T) {
	f := setUp(t)
	got := f.run(wire.RunRequest{Command: "echo first; " + awaitGo + "; echo ok; exit 7", TimeoutMs: 100})
	if got.JobID == "" || got.ExitCode != nil {
		t.Fatalf("got %+v", got)
	}
	_ = f.client.Close()
	f.client = linktest.Dial(t, f.mux)
	if page := f.tail(wire.TailRequest{Channel: got.JobID}); page.State != wire.JobRunning || page.ExitCode != nil {
		t.Fatalf("got %+v", page)
	}
	f.run(wire.RunRequest{Command: "touch go"})
	page := f.tail(wire.TailRequest{Channel: got.JobID, Cursor: got.Cursor, WaitMs: 30000})
	if got.Stdout+page.Text != "first\nok\n" || page.State != wire.JobExited || *page.ExitCode != 7 {
		t.Errorf("got %q, then %+v", got.Stdout, page)
	}
}

func TestStoppingReachesStubbornChildrenInOtherGroups(t *testing.T) {
	f := setUp(t)
	job := f.run(wire.RunRequest{Command: `set -m; bash -c 'trap "" TERM; echo $$ > pid; exec sleep 300' & wait`, Background: true})
	pid := f.pid()
	if got := f.run(wire.RunRequest{StopJob: job.JobID}); *got.ExitCode != 143 || alive(pid) {
		t.Errorf("got %+v; the child lives: %v", got, alive(pid))
	}
	if page := f.tail(wire.TailRequest{Channel: job.JobID}); page.State != wire.JobStopped {
		t.Errorf("got %+v", page)
	}
}

func TestCancellingStopsTheCommand(t *testing.T) {
	f := setUp(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = wire.Run.Call(ctx, f.client, wire.RunRequest{Command: "sleep 300 & echo $! > pid; wait"})
	}()
	pid := f.pid()
	cancel()
	f.await("the command to stop", func() bool { return !alive(pid) })
}

func TestAFloodIsCutAndTheRestIsInTheLog(t *testing.T) {
	f := setUp(t)
	got := f.run(wire.RunRequest{Command: "seq 1400000; echo failed >&2"})
	if !got.Truncated || !strings.HasPrefix(got.Stdout, "1\n2\n") || !strings.HasSuffix(got.Stdout, "\n1400000\n") || got.Stderr != "failed\n" {
		t.Fatalf("got %.200v", got)
	}
	if found := f.run(wire.RunRequest{Command: "grep -ax 700000 " + f.shell.logs.Path(got.Channel)}); found.Stdout != "700000\n" {
		t.Errorf("the middle is not in the log: %+v", found)
	}
}

func TestJobsAreBoundedInNumber(t *testing.T) {
	f := setUp(t)
	long := f.run(wire.RunRequest{Command: awaitGo, Background: true})
	for range limits.FinishedJobs + 5 {
		f.tail(wire.TailRequest{Channel: f.run(wire.RunRequest{Command: "true", Background: true}).JobID, WaitMs: 30000})
	}
	f.run(wire.RunRequest{Command: "touch go"})
	f.tail(wire.TailRequest{Channel: long.JobID, WaitMs: 30000})
	for range limits.RunningJobs {
		f.run(wire.RunRequest{Command: "exec sleep 300", Background: true})
	}
	if _, err := wire.Run.Call(t.Context(), f.client, wire.RunRequest{Command: "true"}); !fault.Is(err, fault.TooLarge) {
		t.Errorf("one more job gave %v", err)
	}
	if page := f.tail(wire.TailRequest{Channel: long.JobID}); page.State != wire.JobExited {
		t.Errorf("the job that began first and ended last is %+v", page)
	}
	if files, _ := os.ReadDir(string(f.shell.logs)); len(files) != limits.FinishedJobs+limits.RunningJobs {
		t.Errorf("%d logs are kept", len(files))
	}
}

func TestCuttingAccountsForEveryByte(t *testing.T) {
	mark := regexp.MustCompile(`\n\[\.\.\. (\d+) bytes cut \.\.\.\]\n`)
	rapid.Check(t, func(t *rapid.T) {
		var captures [2]capture
		var whole [2]string
		for i := range captures {
			unit := rapid.StringOf(rapid.SampledFrom([]rune("ab\n\"测😀\x00"))).Draw(t, fmt.Sprint("unit", i))
			whole[i] = strings.Repeat(unit, rapid.IntRange(0, 6000).Draw(t, "times"))
			for rest, step := whole[i], rapid.IntRange(500, 70000).Draw(t, "step"); rest != ""; rest = rest[min(step, len(rest)):] {
				captures[i].add([]byte(rest[:min(step, len(rest))]))
			}
		}
		out, errs, cut := share(&captures[0], &captures[1])
		if size := clip.Size([]byte(out + errs)); size > limits.TextBytes || cut != (clip.Size([]byte(whole[0]+whole[1])) > limits.TextBytes) {
			t.Fatalf("size %d, cut %v", size, cut)
		}
		for i, text := range []string{out, errs} {
			if text == whole[i] {
				continue
			}
			ends := mark.Split(text, 2)
			missing, _ := strconv.Atoi(mark.FindStringSubmatch(text)[1])
			if !utf8.ValidString(text) || !strings.HasPrefix(whole[i], ends[0]) || !strings.HasSuffix(whole[i], ends[1]) || len(ends[0])+missing+len(ends[1]) != len(whole[i]) {
				t.Fatalf("%d + %d + %d bytes are not the %d written", len(ends[0]), missing, len(ends[1]), len(whole[i]))
			}
		}
	})
}
