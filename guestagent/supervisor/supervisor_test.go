package supervisor

import (
	"bufio"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestReaperReportsHowEachProgramEnded(t *testing.T) {
	r := newReaper()
	go r.run()
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, c := range []struct {
		script string
		ctx    context.Context
		grace  time.Duration
		want   string
	}{
		{"echo; exit 7", t.Context(), 0, "status 7"},
		{"echo; kill -STOP $$; exit 8", t.Context(), 0, "status 8"},
		{"trap 'exit 9' TERM; echo; while :; do sleep 0.01; done", stopped, time.Minute, "status 9"},
		{"trap '' TERM; echo; exec sleep 600", stopped, time.Millisecond, "signal 9"},
	} {
		ready, output, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		p, err := r.start("/bin/sh", []string{"sh", "-c", c.script}, &os.ProcAttr{Files: []*os.File{nil, output}})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = bufio.NewReader(ready).ReadString('\n')
		if err := p.wait(c.ctx, c.grace); !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v, want %s", c.script, err, c.want)
		}
		_, _ = ready.Close(), output.Close()
	}
}

func TestKeepSlowsDownAndStops(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	runs, began := 0, time.Now()
	keep(ctx, "a failing program", func(context.Context) error {
		if runs++; runs == 5 {
			stop()
		}
		return errors.New("failed")
	})
	if least := (1 + 2 + 4 + 8) * firstRetry; runs != 5 || time.Since(began) < least {
		t.Errorf("%d runs in %v, want 5 in at least %v", runs, time.Since(began), least)
	}
}

func TestTheUsersEntryComesFirstAndOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "group")
	if err := os.WriteFile(path, []byte("root:x:0:\ndialout:x:20:\nusers:x:100:\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(setEntry(path, "user:*:1000:\n"), setEntry(path, "user:*:20:\n"), setEntry(path, "user:*:20:\n")); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "user:*:20:\nroot:x:0:\ndialout:x:20:\nusers:x:100:\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheSessionKeepsTheImagesVariablesButNotRootsHome(t *testing.T) {
	t.Setenv("HOME", "/root")
	t.Setenv("JAVA_HOME", "/opt/java")
	t.Setenv("http_proxy", "")
	env := sessionEnv(wire.Settings{UID: 501, Locale: "de_DE.UTF-8"})
	for entry, want := range map[string]bool{
		"JAVA_HOME=/opt/java": true, "HOME=" + wire.Home: true, "LANG=de_DE.UTF-8": true, "XDG_RUNTIME_DIR=/run/user/501": true,
		"HOME=/root": false, "http_proxy=": false,
	} {
		if slices.Contains(env, entry) != want {
			t.Errorf("has %s: want %v", entry, want)
		}
	}
}
