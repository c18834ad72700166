package shell

import (
	"cmp"
	"context"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// logPoll is how often a waiting reader looks at a channel, whose writer may be another process.
const logPoll = 50 * time.Millisecond

// page reads a channel, and reports whether it can grow no more.
func (s *Shell) page(request wire.TailRequest) (page wire.LogPage, finished bool, err error) {
	j := s.job(request.Channel)
	if finished = j != nil && closed(j.silent); finished {
		<-j.exited
	}
	state := j.state()
	page, err = s.logs.Read(cmp.Or(request.Channel, wire.DesktopLog), request.Lines, request.Cursor, finished)
	page.JobState = state
	return page, finished, err
}

func (s *Shell) tail(ctx context.Context, request wire.TailRequest) (wire.LogPage, error) {
	ctx, cancel := context.WithTimeout(ctx, waitOf(request.WaitMs))
	defer cancel()
	page, finished, err := s.page(request)
	if err != nil || finished || request.WaitMs <= 0 {
		return page, err
	}
	if j := s.job(request.Channel); j != nil && page.State == wire.JobRunning {
		select {
		case <-j.exited:
		case <-ctx.Done():
		}
		page, _, err = s.page(request)
		return page, err
	}
	for seen := cmp.Or(request.Cursor, page.Cursor); page.Cursor == seen && err == nil && !finished && pause(ctx); {
		page, finished, err = s.page(request)
	}
	return page, err
}

func (s *Shell) follow(ctx context.Context, request wire.TailRequest, out *link.Stream) error {
	for first, state := true, ""; ; first = false {
		page, finished, err := s.page(request)
		if err == nil && (first || page.Text != "" || page.State != state) {
			err = out.Send(page)
		}
		if err != nil || finished && !page.More {
			return err
		}
		request.Cursor, request.Lines, state = page.Cursor, 0, page.State
		if !page.More && !pause(ctx) {
			return ctx.Err()
		}
	}
}

// pause waits for the next look at a channel, unless ctx ends.
func pause(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(logPoll):
		return true
	}
}

func (s *Shell) channels(context.Context, link.None) ([]wire.LogChannel, error) {
	channels := s.logs.List()
	for i, c := range channels {
		channels[i].JobState = s.job(c.Name).state()
	}
	return channels, nil
}
