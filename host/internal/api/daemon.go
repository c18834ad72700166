package api

import (
	"context"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// eventPause is the least time between two batches of events, so that a busy agent cannot flood a page.
const eventPause = 50 * time.Millisecond

func (s *Server) daemonRoutes() {
	route(s, op{id: "get-daemon", route: "GET /v1/daemon", summary: "Describe the daemon"},
		func(context.Context, *none) (apitype.Daemon, error) { return s.daemon(), nil })

	type stop struct {
		IfIdle bool `query:"ifIdle" doc:"Refuse if work is in progress"`
	}
	route(s, op{id: "stop-daemon", route: "POST /v1/daemon/stop", summary: "Stop the daemon; computers run on"},
		func(_ context.Context, in *stop) (apitype.Daemon, error) {
			d := s.daemon()
			if in.IfIdle && len(d.Busy) > 0 {
				return d, fault.New(fault.Conflict, "the daemon is busy with: %s", strings.Join(d.Busy, ", ")).Try("Try again when that is done.")
			}
			s.Shutdown()
			return d, nil
		})

	raw(s, op{id: "get-openapi", route: "GET /v1/openapi.json", summary: "This description", access: public}, shape{out: "application/json"},
		func(w http.ResponseWriter, _ *http.Request) error { return writeJSON(w, http.StatusOK, s.OpenAPI()) })

	raw(s, op{id: "watch-events", route: "GET /v1/events", summary: "A websocket of JSON arrays of {topic, computerId}, which say what to read again"}, shape{}, s.watchEvents)
}

func (s *Server) daemon() apitype.Daemon {
	return apitype.Daemon{
		Running: true, PID: os.Getpid(), Version: version.Number, Built: version.Built(),
		Home: string(s.Dir), ConsoleURL: s.consoleURL(), Busy: s.Holds.List(),
	}
}

func (s *Server) watchEvents(w http.ResponseWriter, r *http.Request) error {
	ws, err := upgrade(w, r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		_, _, _ = ws.NextReader() // The watcher sends nothing, so this returns when it leaves.
	}()
	for events := range s.Events.Watch(ctx) {
		if err := ws.WriteJSON(events); err != nil {
			return err
		}
		time.Sleep(eventPause)
	}
	return nil
}
