package shell

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

var terminalID = regexp.MustCompile(`^[\w-]{1,64}$`)

// terminal is a login shell on a PTY, with any number of viewers. It never waits for them:
// one that falls behind by more than the scrollback skips ahead.
type terminal struct {
	id      string
	process *process
	drain   *drain
	exited  chan struct{}

	mu         sync.Mutex
	scrollback []byte
	total      int64
	grown      chan struct{}
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.scrollback) > 2*limits.ScrollbackBytes {
		t.scrollback = append(t.scrollback[:0], t.scrollback[len(t.scrollback)-limits.ScrollbackBytes:]...)
	}
	t.scrollback, t.total = append(t.scrollback, p...), t.total+int64(len(p))
	close(t.grown)
	t.grown = make(chan struct{})
	return len(p), nil
}

// since returns the output after an offset, the next offset, and a channel that is closed when there is more.
func (t *terminal) since(offset int64) ([]byte, int64, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.scrollback[len(t.scrollback)-int(min(t.total-offset, limits.ScrollbackBytes)):]
	if int64(len(text)) < t.total-offset {
		text = clip.FromLineStart(clip.Resume(text))
	}
	return slices.Clone(text), t.total, t.grown
}

func (s *Shell) attach(ctx context.Context, request wire.TerminalRequest, viewer *link.Stream) error {
	t, err := s.openTerminal(request)
	if err != nil {
		return err
	}
	go feed(viewer, t.process, t.drain.from, true)
	var offset int64
	for replay := true; ; replay = false {
		exited := closed(t.exited)
		text, next, grown := t.since(offset)
		if offset = next; replay || len(text) > 0 {
			if err := viewer.Send(wire.ProcessOutput{Blob: link.Blob{Data: text}, Replay: replay}); err != nil {
				return err
			}
		}
		if exited {
			return viewer.Send(wire.ProcessOutput{ExitCode: &t.process.code})
		}
		select {
		case <-grown:
		case <-t.exited:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Shell) openTerminal(request wire.TerminalRequest) (*terminal, error) {
	if !terminalID.MatchString(request.ID) {
		return nil, fault.New(fault.InvalidArgument, "%.80q is not a terminal's id", request.ID).Try("Use up to 64 letters, digits, hyphens and underscores.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.terminal(request.ID); t != nil {
		resize(t.drain.from, request.Size)
		return t, nil
	}
	if len(s.terminals) >= limits.Terminals {
		return nil, fault.New(fault.TooLarge, "%d terminals are open, which is the limit", len(s.terminals)).Try("Close one first.")
	}
	cmd, err := command(s.workspace, "", []string{termVariable, "COLORTERM=truecolor"}, "bash", "--login")
	if err != nil {
		return nil, err
	}
	t := &terminal{id: request.ID, exited: make(chan struct{}), grown: make(chan struct{})}
	if t.process, t.drain, err = startOnPTY(cmd, request.Size, t); err != nil {
		return nil, err
	}
	s.terminals = append(s.terminals, t)
	go func() {
		<-t.process.done
		catchUp(t.drain)
		_ = t.drain.from.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.terminals = slices.DeleteFunc(s.terminals, func(other *terminal) bool { return other == t })
		close(t.exited)
	}()
	return t, nil
}

// terminal needs s.mu, and returns nil if there is none with the id.
func (s *Shell) terminal(id string) *terminal {
	if at := slices.IndexFunc(s.terminals, func(t *terminal) bool { return t.id == id }); at >= 0 {
		return s.terminals[at]
	}
	return nil
}

func (s *Shell) listTerminals(context.Context, link.None) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := []string{}
	for _, t := range s.terminals {
		ids = append(ids, t.id)
	}
	return ids, nil
}

func (s *Shell) closeTerminal(ctx context.Context, request wire.TerminalRequest) (link.None, error) {
	s.mu.Lock()
	t := s.terminal(request.ID)
	s.mu.Unlock()
	if t == nil {
		return link.None{}, fault.New(fault.NotFound, "there is no terminal %.80q", request.ID).Try("It may have exited already.")
	}
	t.process.stop(unix.SIGHUP)
	select {
	case <-t.exited:
		return link.None{}, nil
	case <-ctx.Done():
		return link.None{}, ctx.Err()
	}
}
