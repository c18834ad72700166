package tunnel

import (
	"context"
	"sync"

	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

var errNoHost = fault.New(fault.Unavailable, "the computer is offline").Try("The owner can change that with `computer-mcp configure`.")

// switchboard asks the host for connections. Only the host opens streams, so it is asked to open one for each.
type switchboard struct {
	log func(string)

	mu      sync.Mutex
	line    *line
	lastID  uint64
	waiting map[uint64]chan answer
}

// line is the stream on which the host listens for calls.
type line struct {
	*link.Stream
	ended <-chan struct{}
}

// answer is the host's stream, which stays open until hangUp is called, or its refusal.
type answer struct {
	duplex.Stream
	hangUp func()
	err    error
}

func (b *switchboard) serve(ctx context.Context, _ link.None, s *link.Stream) error {
	b.mu.Lock()
	b.line = &line{s, ctx.Done()}
	b.mu.Unlock()
	err := s.Send(wire.NetworkCall{})
	for err == nil {
		var note wire.NetworkNote
		switch err = s.Recv(&note); {
		case err != nil:
		case note.ID == 0:
			b.log(note.Text)
		case note.Forbidden:
			b.deliver(note.ID, answer{err: fault.New(fault.Forbidden, "%s", note.Text)})
		default:
			b.deliver(note.ID, answer{err: fault.New(fault.Unavailable, "%s", note.Text)})
		}
	}
	return err
}

func (b *switchboard) answer(_ context.Context, id uint64, s *link.Stream) error {
	done := make(chan struct{})
	if !b.deliver(id, answer{Stream: duplex.Stream{Stream: s}, hangUp: func() { close(done) }}) {
		return errNoHost
	}
	<-done
	return nil
}

// deliver ends the wait of a call, and reports whether it was still waiting.
func (b *switchboard) deliver(id uint64, a answer) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	waiter, ok := b.waiting[id]
	if ok {
		delete(b.waiting, id)
		waiter <- a
	}
	return ok
}

func (b *switchboard) call(host string, port uint16) answer {
	answered := make(chan answer, 1)
	b.mu.Lock()
	b.lastID++
	id, line := b.lastID, b.line
	b.waiting[id] = answered
	b.mu.Unlock()
	if line != nil && line.Send(wire.NetworkCall{ID: id, Host: host, Port: port}) == nil {
		select {
		case a := <-answered:
			return a
		case <-line.ended:
		}
	}
	b.deliver(id, answer{err: errNoHost})
	return <-answered
}

// join carries a connection of the guest's until it ends. It has no context, because the
// stream's ends as soon as the host has finished, when its last bytes may still be unread.
func (a answer) join(local duplex.Conn) {
	defer a.hangUp()
	duplex.Join(context.Background(), local, a.Stream)
}
