package link

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"runtime/debug"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/hashicorp/yamux"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Mux holds the methods that the answering end serves. Fill it before serving.
type Mux struct {
	// Unserved, if set, may say why a method has no handler.
	Unserved func(method string) error

	handlers map[string]func(context.Context, *Stream) error
}

// NewMux returns a Mux with no methods.
func NewMux() *Mux { return &Mux{handlers: map[string]func(context.Context, *Stream) error{}} }

// Serve answers the link that arrives on conn. It returns once the link, or ctx, and every handler have ended.
func (m *Mux) Serve(ctx context.Context, conn net.Conn) error {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	buffered := bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))
	r, err := http.ReadRequest(buffered.Reader)
	if err != nil {
		return fmt.Errorf("read the link's request: %w", err)
	}
	return m.Upgrade(rawWriter{conn, buffered}, r.WithContext(ctx))
}

// Upgrade is Serve for a link that arrives as a request to an HTTP server.
func (m *Mux) Upgrade(w http.ResponseWriter, r *http.Request) error {
	upgrader := websocket.Upgrader{Subprotocols: []string{Protocol}, ReadBufferSize: socketBuffer, WriteBufferSize: socketBuffer}
	ws, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return err
	}
	session, err := yamux.Server(newSocket(ws), sessionConfig())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	context.AfterFunc(ctx, func() { _ = session.Close() })
	var handlers sync.WaitGroup
	defer handlers.Wait()
	defer cancel()
	for {
		conn, err := session.Accept()
		if err != nil {
			return nil // Accept fails only because the link has ended.
		}
		handlers.Go(func() { m.answer(ctx, conn) })
	}
}

func (m *Mux) answer(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := newStream(ctx, conn)
	defer s.Close()
	open, err := readFrame(conn, limits.MessageBytes)
	if err != nil || open.kind != kindOpen {
		return
	}
	s.next = readAhead(ctx, cancel, conn)
	last := frame{kind: kindEnd}
	if err := m.run(ctx, string(open.blob), s); err != nil {
		if last, err = encode(kindFault, fault.From(err)); err != nil {
			return
		}
	}
	_ = s.send(last) // If this fails, the caller has gone.
}

func (m *Mux) run(ctx context.Context, method string, s *Stream) (err error) {
	handler, ok := m.handlers[method]
	if !ok && m.Unserved != nil {
		if err := m.Unserved(method); err != nil {
			return err
		}
	}
	if !ok {
		return fault.New(fault.Unavailable, "the other end of the link has no method %q", method).
			Try("Run `computer-mcp restart`, which brings the computer's agent up to date.")
	}
	defer func() {
		if p := recover(); p != nil {
			log.Printf("%s panicked: %v\n%s", method, p, debug.Stack())
			err = fault.New(fault.OutcomeUnknown, "%s failed midway: %v", method, p).Try("Look at the present state before you repeat it.")
		}
	}()
	return handler(ctx, s)
}

// readAhead keeps reading while the handler works, so that a caller who leaves cancels it.
func readAhead(ctx context.Context, cancel func(), conn net.Conn) func() (frame, error) {
	frames := make(chan frame, 1)
	go func() {
		defer cancel()
		defer close(frames)
		for {
			f, err := readFrame(conn, limits.MessageBytes)
			if err != nil {
				return
			}
			select {
			case frames <- f:
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() (frame, error) {
		if f, ok := <-frames; ok {
			return f, nil
		}
		return frame{}, context.Canceled
	}
}

// rawWriter lets the websocket upgrade take over a connection that no HTTP server owns.
type rawWriter struct {
	net.Conn
	buffered *bufio.ReadWriter
}

func (rawWriter) Header() http.Header { return http.Header{} }
func (rawWriter) WriteHeader(int)     {}

func (w rawWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) { return w.Conn, w.buffered, nil }
