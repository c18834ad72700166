// Package application starts programs on the desktop and finds out what came of it: a window, a crash or nothing.
package application

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// lookEvery is how often the windows are listed while one is awaited.
const lookEvery = 10 * time.Millisecond

var isURL = regexp.MustCompile(`^(?i)([a-z][a-z0-9+.-]*://|about:|data:)`)

// Opener starts programs on one desktop.
type Opener struct {
	Desktop   *desktop.Desktop
	Browser   *browser.Browser
	Native    *a11y.Client
	Logs      logs.Dir
	Workspace string
	// Vet, if set, gives the command line to run for what was asked, or refuses it.
	Vet func(command string, args []string) ([]string, error)
	// OwnersBrowser sends URLs through Vet too, and not to Browser.
	OwnersBrowser bool
	// Observe, if set, is told of each request before it is carried out, and then whether a window opened.
	Observe func(ctx context.Context, request wire.OpenRequest) (done func(opened bool))
}

// Serve makes mux open applications.
func (o *Opener) Serve(mux *link.Mux) {
	wire.OpenApplication.Handle(mux, func(ctx context.Context, request wire.OpenRequest) (opening wire.Opening, err error) {
		if o.Observe != nil {
			done := o.Observe(ctx, request)
			defer func() { done(opening.Outcome == wire.Opened) }()
		}
		return o.Open(ctx, request)
	})
}

// Open starts a program or shows a URL, and waits for its window.
func (o *Opener) Open(ctx context.Context, request wire.OpenRequest) (wire.Opening, error) {
	end, err := o.Desktop.Admit(string(wire.OpenApplication))
	if err != nil {
		return wire.Opening{}, err
	}
	defer end()
	command := strings.TrimSpace(request.Command)
	switch {
	case command == "" || strings.ContainsRune(command+strings.Join(request.Args, ""), 0):
		return wire.Opening{}, fault.New(fault.InvalidArgument, "the command is empty or holds a NUL character").Try("Name a program, such as mousepad, or a URL.")
	case isURL.MatchString(command) && len(request.Args) > 0:
		return wire.Opening{}, fault.New(fault.InvalidArgument, "a URL takes no args").Try("Open one URL a call.")
	case isURL.MatchString(command) && !o.OwnersBrowser:
		return o.openURL(ctx, command)
	case o.Vet != nil:
		argv, err := o.Vet(command, request.Args)
		if err != nil {
			return wire.Opening{}, err
		}
		return o.openProgram(ctx, argv[0], argv[1:])
	}
	return o.openProgram(ctx, command, request.Args)
}

func (o *Opener) openURL(ctx context.Context, url string) (wire.Opening, error) {
	note, err := o.Browser.Load(ctx, url)
	if err != nil {
		return wire.Opening{}, err
	}
	return o.await(ctx, nil, wire.Opening{Log: logs.Browser, Note: note}, func(windows []wire.Window) int {
		return slices.IndexFunc(windows, func(w wire.Window) bool { return w.PID == o.Browser.PID() })
	})
}

func (o *Opener) openProgram(ctx context.Context, command string, args []string) (wire.Opening, error) {
	opening := wire.Opening{Log: logs.Name(command)}
	log, err := o.Logs.Open(opening.Log)
	if err != nil {
		return opening, err
	}
	// Asking starts the accessibility registry, without which Qt does not describe its windows. The program runs either way.
	_, _ = o.Native.Check(ctx)
	s := &start{command: command, mark: "COMPUTER_MCP_LAUNCH=" + rand.Text(), before: window.List(o.Desktop.X), browser: o.Browser}
	s.program, err = shell.Launch(o.Workspace, []string{s.mark}, append([]string{command}, args...),
		io.MultiWriter(log, &s.stdout), io.MultiWriter(log, &s.stderr), func() { _ = log.Close() })
	if err != nil {
		_ = log.Close()
		return opening, explain(err, command)
	}
	if opening, err = o.await(ctx, s.crashed, opening, s.window); err == nil {
		s.report(&opening)
	}
	return opening, err
}

func explain(err error, command string) error {
	switch {
	case fault.Is(err, fault.Forbidden):
		return fault.From(err).Try("To open a document or a folder, give xdg-open as `command` and the path in `args`. A program must be executable.")
	case !fault.Is(err, fault.NotFound):
		return err
	case strings.ContainsRune(command, ' '):
		return fault.From(err).Try("There is no shell: give the program alone as `command`, and its arguments as `args`.")
	}
	return fault.From(err).Try("Check the name; a URL needs its https://. The owner adds a program with `computer-mcp configure --apt PACKAGE`.")
}

// await waits until pick finds a window that is still there once the desktop has settled, and brings it to the front.
func (o *Opener) await(ctx context.Context, crashed func() bool, opening wire.Opening, pick func([]wire.Window) int) (wire.Opening, error) {
	deadline := time.Now().Add(limits.WindowWait)
	for {
		if crashed != nil && crashed() {
			opening.Outcome = wire.Crashed
			return opening, nil
		}
		windows := window.List(o.Desktop.X)
		if i := pick(windows); i >= 0 {
			w, stayed, err := o.present(ctx, windows[i])
			if err != nil || stayed {
				w.Box = o.Desktop.Screen.View.BoxToShot(w.Box)
				opening.Outcome, opening.Window = wire.Opened, &w
				return opening, err
			}
		}
		if time.Now().After(deadline) {
			opening.Outcome, opening.Note = wire.NoWindow, fmt.Sprintf("No window appeared within %v.", limits.WindowWait)
			return opening, nil
		}
		select {
		case <-ctx.Done():
			return opening, ctx.Err()
		case <-time.After(lookEvery):
		}
	}
}

// present returns the window as it is when it has finished drawing, unless it has gone by then, as a splash screen does.
func (o *Opener) present(ctx context.Context, w wire.Window) (_ wire.Window, stayed bool, err error) {
	find := func() bool {
		windows := window.List(o.Desktop.X)
		i := slices.IndexFunc(windows, func(now wire.Window) bool { return now.ID == w.ID })
		if i >= 0 {
			w = windows[i]
		}
		return i >= 0
	}
	settle := func() error {
		watch, err := o.Desktop.Settler.Begin()
		if err == nil {
			_, err = watch.Wait(ctx)
		}
		return err
	}
	if err := settle(); err != nil || !find() {
		return w, false, err
	}
	if !w.Active {
		_, _ = window.Focus(ctx, o.Desktop.X, w) // Some windows take no keyboard; the result says which has it.
		err = settle()
	}
	stayed = find()
	return w, stayed, err
}
