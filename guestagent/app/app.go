// Package app runs a copy's application: its set-up once, and its commands at each start.
package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Options say where the application lives.
type Options struct {
	Workspace string
	Logs      logs.Dir
	// Mark is a file that lasts, and says which set-up has succeeded. Sessions is a folder that is emptied at each start.
	Mark, Sessions string
}

type runner struct {
	Options
	life context.Context

	mu    sync.Mutex
	round *round
	// programs and opened belong to the round in progress.
	programs map[string]*shell.Program
	opened   bool
}

// round is one attempt to bring the application up. Its results are set before done is closed.
type round struct {
	done     chan struct{}
	problems []string
	err      error
}

// Serve makes mux answer the application's methods. Its programs outlive any link.
func Serve(ctx context.Context, mux *link.Mux, o Options) {
	r := &runner{Options: o, life: ctx, programs: map[string]*shell.Program{}}
	wire.AppStart.Handle(mux, func(_ context.Context, app wire.App) (link.None, error) { return r.begin(app, false) })
	wire.AppRevive.Handle(mux, func(_ context.Context, app wire.App) (link.None, error) { return r.begin(app, true) })
	wire.AppAwait.Handle(mux, r.await)
	wire.Connect.Handle(mux, connect)
}

func (r *runner) begin(app wire.App, again bool) (link.None, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.round == nil || again && closed(r.round.done) {
		next := &round{done: make(chan struct{})}
		r.round = next
		go func() {
			defer close(next.done)
			if next.err = r.setUp(app); next.err == nil {
				next.problems = r.run(app)
			}
			var mount unix.Statfs_t
			if unix.Statfs(r.Workspace, &mount) == nil && mount.Flags&unix.ST_RDONLY == 0 && unix.Access(r.Workspace, unix.W_OK) != nil {
				next.problems = append(next.problems, "The engine does not let the desktop user write to the worktree, as happens with rootless Docker and with SELinux.")
			}
		}()
	}
	return link.None{}, nil
}

func (r *runner) await(ctx context.Context, _ link.None) ([]string, error) {
	r.mu.Lock()
	current := r.round
	r.mu.Unlock()
	if current == nil {
		return nil, fault.New(fault.Unavailable, "the application was not started").Try("Run `computer-mcp restart`.")
	}
	select {
	case <-current.done:
		return current.problems, current.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// launch runs a command with its output in a channel. What is left of the channel's last command ends first,
// since it may hold a port, and if an earlier worker started it, nobody reads its output.
func (r *runner) launch(channel, command string) (*shell.Program, error) {
	session := filepath.Join(r.Sessions, channel)
	var pid int
	if text, err := os.ReadFile(session); err == nil {
		if _, err := fmt.Sscan(string(text), &pid); err == nil && pid > 1 {
			_ = unix.Kill(-pid, unix.SIGKILL)
		}
	}
	log, err := r.Logs.Open(channel)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Fprintln(log, "$", command)
	p, err := shell.Launch(r.Workspace, []string{"PYTHONUNBUFFERED=1"}, []string{"bash", "-ec", "--", command}, log, log, func() { _ = log.Close() })
	if err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return p, errors.Join(os.MkdirAll(r.Sessions, 0o700), os.WriteFile(session, fmt.Append(nil, p.PID()), 0o600))
}

// lastLines is the end of a channel, for a message.
func (r *runner) lastLines(channel string) string {
	page, _ := r.Logs.Read(channel, 5, "", true)
	text := []rune(strings.TrimSpace(page.Text))
	return string(text[max(0, len(text)-600):])
}

func (r *runner) setUp(app wire.App) error {
	mark := fmt.Appendf(nil, "%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", app.For, app.Setup)))
	if done, _ := os.ReadFile(r.Mark); len(app.Setup) == 0 || slices.Equal(done, mark) {
		return nil
	}
	for _, command := range app.Setup {
		p, err := r.launch(wire.SetupLog, command)
		if err != nil {
			return err
		}
		code, _ := p.Status()
		// What a finished step left running is meant to stay.
		_ = os.Remove(filepath.Join(r.Sessions, wire.SetupLog))
		if code != 0 {
			return fault.New(fault.NotVerified, "the set-up command %.200q exited with status %d:\n%s", command, code, r.lastLines(wire.SetupLog))
		}
	}
	return errors.Join(os.MkdirAll(filepath.Dir(r.Mark), 0o755), os.WriteFile(r.Mark, mark, 0o644))
}

// run starts the commands that do not run, waits for the ports, and opens the start page.
func (r *runner) run(app wire.App) (problems []string) {
	failed := make(chan string, len(app.Run))
	for _, name := range slices.Sorted(maps.Keys(app.Run)) {
		if p := r.programs[name]; p != nil && !closed(p.Exited()) {
			continue
		}
		p, err := r.launch(name, app.Run[name])
		if err != nil {
			failed <- fmt.Sprintf("The command %s did not start: %v.", name, err)
			continue
		}
		r.programs[name] = p
		go r.watch(name, p, failed)
	}
	if len(app.Run) > 0 {
		problems = awaitPorts(r.life, app.Ports, failed)
	}
	if app.URL != "" && !r.opened && (len(problems) == 0 || slices.ContainsFunc(app.Ports, answers)) {
		var output strings.Builder
		p, err := shell.Launch(r.Workspace, nil, []string{"xdg-open", app.URL}, io.Discard, &output, func() {})
		if err == nil {
			code, _ := p.Status()
			r.opened = code == 0
		}
		if !r.opened {
			problems = append(problems, fmt.Sprintf("The start URL did not open: %s", strings.TrimSpace(output.String())))
		}
	}
	return problems
}

// watch notes a command's end in its channel. One that succeeds may have left a server in the background.
func (r *runner) watch(name string, p *shell.Program, failed chan<- string) {
	code, _ := p.Status()
	if code != 0 {
		failed <- fmt.Sprintf("The command %s exited with status %d. Its log channel ends:\n%s", name, code, r.lastLines(name))
	}
	if log, err := r.Logs.Open(name); err == nil {
		_, _ = fmt.Fprintf(log, "(exited with status %d)\n", code)
		_ = log.Close()
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
