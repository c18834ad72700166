package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// statusError is a fault with the HTTP status that fits it.
type statusError struct {
	Code    fault.Code `json:"error"`
	Message string     `json:"message"`
	Hint    string     `json:"hint"`
	status  int
}

func (e *statusError) Error() string  { return e.Message }
func (e *statusError) GetStatus() int { return e.status }

func newStatusError(err error) *statusError {
	f := fault.From(err)
	e := &statusError{Code: f.Code, Message: f.Message, Hint: f.Hint, status: http.StatusConflict}
	switch f.Code {
	case fault.InvalidArgument, fault.Ambiguous:
		e.status = http.StatusBadRequest
	case fault.Unauthorized:
		e.status = http.StatusUnauthorized
	case fault.Forbidden, fault.ConsentRequired:
		e.status = http.StatusForbidden
	case fault.NotFound:
		e.status = http.StatusNotFound
	case fault.TooLarge:
		e.status = http.StatusRequestEntityTooLarge
	case fault.Internal:
		e.status = http.StatusInternalServerError
	case fault.Unavailable, fault.OutcomeUnknown, fault.Timeout:
		e.status = http.StatusServiceUnavailable
	}
	return e
}

// newHumaError gives the framework's own refusals the same form as all others.
func newHumaError(status int, message string, causes ...error) huma.StatusError {
	code := fault.InvalidArgument
	if status == http.StatusRequestEntityTooLarge {
		code = fault.TooLarge
	}
	for _, cause := range causes {
		// A detail's own text quotes the value, which may be a secret.
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			message += "; " + detail.Location + ": " + detail.Message
		}
	}
	return newStatusError(fault.New(code, "%s", message).Try("GET /v1/openapi.json describes each request."))
}

func writeError(w http.ResponseWriter, err error) {
	e := newStatusError(err)
	w.Header().Del("Content-Length")
	w.Header().Del("Content-Disposition")
	_ = writeJSON(w, e.status, e)
}

func writeJSON(w http.ResponseWriter, status int, v any) error {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	return json.NewEncoder(w).Encode(v)
}

// watchedWriter notes whether an error can still be sent.
type watchedWriter struct {
	http.ResponseWriter
	// done is set once the connection was taken over, or a refusal was sent.
	written, done bool
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watchedWriter) WriteHeader(status int) {
	w.written, w.done = true, status >= http.StatusBadRequest
	w.ResponseWriter.WriteHeader(status)
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.written = true
	return w.ResponseWriter.Write(p)
}

func (w *watchedWriter) Flush() {
	w.written = true
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *watchedWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.done = true
	return http.NewResponseController(w.ResponseWriter).Hijack()
}

// upgrade accepts a websocket, which closes when the request's context ends. A browser cannot set headers
// on one, so it offers two subprotocols: "computer-mcp", and "bearer." followed by its token.
func upgrade(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	upgrader := websocket.Upgrader{Subprotocols: []string{"computer-mcp"}, WriteBufferSize: 64 << 10}
	ws, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(4 << 20)
	context.AfterFunc(r.Context(), func() { _ = ws.Close() })
	return ws, nil
}

// slowRoute adds a route that may take minutes and writes progress meanwhile. A client that accepts
// application/x-ndjson gets apitype.Progress lines; any other gets the result alone.
func slowRoute[In, Out any](s *Server, o op, handle func(ctx context.Context, in In, progress io.Writer) (Out, error)) {
	raw(s, o, shape{in: *new(In), out: *new(Out)}, func(w http.ResponseWriter, r *http.Request) error {
		var in In
		if err := readBody(w, r, 1<<20, &in); err != nil {
			return err
		}
		defer s.Holds.Begin(o.id)()
		if !strings.Contains(r.Header.Get("Accept"), "application/x-ndjson") {
			out, err := handle(r.Context(), in, io.Discard)
			if err != nil {
				return err
			}
			return writeJSON(w, http.StatusOK, out)
		}
		w.Header().Set("Content-Type", "application/x-ndjson")
		lines := &progressWriter[Out]{w: w}
		ctx := r.Context()
		// A command that is interrupted means to stop; a page that is reloaded in the middle of a build does not.
		if r.Header.Get("Origin") != "" {
			ctx = context.WithoutCancel(ctx)
		}
		out, err := handle(ctx, in, lines)
		if err != nil {
			return lines.send(apitype.Progress[Out]{Error: fault.From(err)})
		}
		return lines.send(apitype.Progress[Out]{Result: &out})
	})
}

// readBody decodes a raw route's JSON, which may be absent.
func readBody(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, limit))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil && err != io.EOF {
		return unreadableBody(err)
	}
	// Until the body is read to its end, the server cannot see the client leave.
	_, _ = io.CopyN(io.Discard, r.Body, 1<<10)
	return nil
}

func unreadableBody(err error) error {
	return fault.New(fault.InvalidArgument, "the request's body cannot be read: %v", err).Try("GET /v1/openapi.json describes each request.")
}

type progressWriter[Out any] struct {
	mu sync.Mutex
	w  http.ResponseWriter
}

// Write never fails, since it is the context that says whether work goes on without its reader.
func (p *progressWriter[Out]) Write(text []byte) (int, error) {
	_ = p.send(apitype.Progress[Out]{Output: string(text)})
	return len(text), nil
}

func (p *progressWriter[Out]) send(line apitype.Progress[Out]) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := json.NewEncoder(p.w).Encode(line); err != nil {
		return err
	}
	return http.NewResponseController(p.w).Flush()
}
