package link

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// chunkBytes is the size of the messages that Write makes.
const chunkBytes = 128 << 10

// Stream is one call's messages in both directions. Any number of goroutines may send, and one may receive.
// As an io.ReadWriter it carries plain bytes, and gives io.EOF only if the sender finished.
// A caller that sends much must receive meanwhile, or it misses a handler's early error.
type Stream struct {
	ctx     context.Context
	conn    net.Conn
	release func() bool
	next    func() (frame, error)

	sending sync.Mutex
	unread  []byte
	ended   error
}

func newStream(ctx context.Context, conn net.Conn) *Stream {
	s := &Stream{ctx: ctx, conn: conn}
	s.Limit(limits.MessageBytes)
	s.release = context.AfterFunc(ctx, s.abort)
	return s
}

// Limit sets the largest message that the opener of a stream takes from now on. Where
// the other end can cause many streams, it keeps their sum small.
func (s *Stream) Limit(bytes int64) {
	s.next = func() (frame, error) { return readFrame(s.conn, bytes) }
}

func (s *Stream) abort() {
	_ = s.conn.SetDeadline(time.Unix(1, 0))
	_ = s.conn.Close()
}

// Close ends the stream in both directions, which cancels the handler.
func (s *Stream) Close() error {
	s.release()
	s.abort()
	return nil
}

// Send writes one message.
func (s *Stream) Send(v any) error {
	f, err := encode(kindValue, v)
	if err != nil {
		return err
	}
	return s.send(f)
}

// CloseSend tells the other end that all was sent. Receiving goes on.
func (s *Stream) CloseSend() error { return s.send(frame{kind: kindEnd}) }

func (s *Stream) send(frames ...frame) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	return s.explain(writeFrames(s.conn, frames...))
}

// Recv reads one message into v. It returns io.EOF once the other end has finished, or that end's error.
func (s *Stream) Recv(v any) error {
	f, err := s.recv()
	if err != nil {
		return err
	}
	return f.decode(v)
}

func (s *Stream) recv() (frame, error) {
	if s.ended != nil {
		return frame{}, s.ended
	}
	f, err := s.next()
	switch {
	case err != nil:
		s.ended = s.explain(err)
	case f.kind == kindValue:
		return f, nil
	case f.kind == kindEnd:
		s.ended = io.EOF
	case f.kind == kindFault:
		s.ended = f.fault()
	default:
		s.ended = malformed("a stream was opened twice")
	}
	return frame{}, s.ended
}

// explain turns a transport error into what it means to the caller.
func (s *Stream) explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); err == nil || known {
		return err
	}
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	return fault.New(fault.OutcomeUnknown, "the connection was lost before the reply came, so the call may or may not have had its effect").
		Try("It was not sent again. Look at the present state before you repeat it.")
}

func (s *Stream) Read(p []byte) (int, error) {
	for len(s.unread) == 0 {
		f, err := s.recv()
		if err != nil {
			return 0, err
		}
		s.unread = f.blob
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *Stream) Write(p []byte) (int, error) {
	for at := 0; at < len(p); at += chunkBytes {
		if err := s.send(frame{kind: kindValue, blob: p[at:min(at+chunkBytes, len(p))]}); err != nil {
			return at, err
		}
	}
	return len(p), nil
}
