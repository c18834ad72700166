package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// relinkWait is how long a reader of logs waits for a link. A computer that will not start is when logs matter most.
const relinkWait = 2 * time.Second

func (s *Server) logRoutes() {
	route(s, op{id: "list-logs", route: "GET /v1/computers/{computer}/logs", summary: "List the log channels and jobs"},
		func(ctx context.Context, _ *none) ([]wire.LogChannel, error) {
			if !linked(ctx, computerOf(ctx)) {
				return []wire.LogChannel{{Name: wire.DesktopLog}}, nil
			}
			return look(ctx, s, wire.LogsList, link.None{})
		})
	raw(s, op{id: "read-log", route: "GET /v1/computers/{computer}/logs/{channel}", summary: `Read a channel as lines of {"result": LogPage}; a last line may be {"error": …}`},
		shape{out: "application/x-ndjson", query: [][2]string{
			{"lines", "How many of the last lines to begin with"}, {"cursor", "Where to begin instead; 0 is the start"}, {"follow", "true keeps sending what is added"},
		}}, s.readLog)
}

// linked never starts a computer.
func linked(ctx context.Context, c *computer.Computer) bool {
	if c.Linked() == nil {
		ctx, cancel := context.WithTimeout(ctx, relinkWait)
		defer cancel()
		c.Reconnect(ctx)
	}
	return c.Linked() != nil
}

func (s *Server) readLog(w http.ResponseWriter, r *http.Request) error {
	ctx, c := r.Context(), computerOf(r.Context())
	request := wire.TailRequest{Channel: r.PathValue("channel"), Cursor: r.FormValue("cursor")}
	if given := r.FormValue("lines"); given != "" {
		if request.Lines, _ = strconv.Atoi(given); request.Lines < 1 {
			return fault.New(fault.InvalidArgument, "%.20q is not a number of lines", given).Try("Give 1 or more.")
		}
	}
	out, begun := &progressWriter[wire.LogPage]{w: w}, false
	send := func(page wire.LogPage) error {
		w.Header().Set("Content-Type", "application/x-ndjson")
		page, begun = secret.Hide(s.Secrets.Mask(c.ID), page), true
		return out.send(apitype.Progress[wire.LogPage]{Result: &page})
	}
	err := s.Operate(c, "logs", gate.Detail{"channel": request.Channel}, func() error {
		if request.Channel == wire.DesktopLog && !linked(ctx, c) {
			return lastWords(ctx, c, request, send)
		}
		return s.Watch(ctx, c, func(guest *link.Client) error {
			return streamLog(ctx, guest, request, r.FormValue("follow") == "true", send)
		})
	})
	if err != nil && begun {
		return out.send(apitype.Progress[wire.LogPage]{Error: fault.From(err)})
	}
	return err
}

func streamLog(ctx context.Context, guest *link.Client, request wire.TailRequest, follow bool, send func(wire.LogPage) error) error {
	stream, err := wire.LogsFollow.Open(ctx, guest, request)
	if err != nil {
		return err
	}
	defer stream.Close()
	// Without the bound, a job that writes faster than this reads would never let it end.
	for sent := 0; follow || sent < 2*limits.JobLogBytes; {
		var page wire.LogPage
		if err := stream.Recv(&page); errors.Is(err, io.EOF) || follow && ctx.Err() != nil {
			return nil
		} else if fault.Is(err, fault.OutcomeUnknown) {
			return fault.New(fault.NotRunning, "the computer stopped, or its link broke").Try("Run `computer-mcp status`.")
		} else if err != nil {
			return err
		}
		if err := send(page); err != nil || !follow && !page.More {
			return err
		}
		sent += len(page.Text) + 1
	}
	return nil
}

// lastWords sends what PID 1 printed, which the engine keeps for a computer that does not answer.
func lastWords(ctx context.Context, c *computer.Computer, request wire.TailRequest, send func(wire.LogPage) error) error {
	driver, err := c.Runtime()
	if err != nil {
		return err
	}
	lines := request.Lines
	if lines == 0 || lines > limits.EngineLogLines {
		lines = limits.EngineLogLines
	}
	var text strings.Builder
	if err := driver.Logs(ctx, c.ID, lines, &text); err != nil {
		return err
	}
	return send(wire.LogPage{Channel: wire.DesktopLog, Text: text.String(), Cursor: "0"})
}
