package api

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/schema"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (s *Server) processRoutes() {
	raw(s, op{id: "exec", route: "GET /v1/computers/{computer}/exec", summary: "Run a program, which the first message names; it stops when the websocket closes"}, shape{}, s.exec)
	raw(s, op{id: "attach-terminal", route: "GET /v1/computers/{computer}/terminals/{terminal}", summary: "Join a shell on a PTY, starting it if need be; it outlives the websocket"},
		shape{query: [][2]string{{"cols", "Width in characters"}, {"rows", "Height in characters"}}}, s.attachTerminal)
	route(s, op{id: "list-terminals", route: "GET /v1/computers/{computer}/terminals", summary: "List the ids of the open terminals"},
		func(ctx context.Context, _ *none) ([]string, error) {
			return look(ctx, s, wire.TerminalList, link.None{})
		})
	type terminal struct {
		ID string `path:"terminal"`
	}
	route(s, op{id: "close-terminal", route: "DELETE /v1/computers/{computer}/terminals/{terminal}", summary: "End a terminal and its programs"},
		func(ctx context.Context, in *terminal) (link.None, error) {
			return change(ctx, s, "terminal_close", gate.Detail{"terminal": in.ID}, wire.TerminalClose, wire.TerminalRequest{ID: in.ID})
		})
}

func (s *Server) exec(w http.ResponseWriter, r *http.Request) error {
	return serveProcess(w, r, func(ctx context.Context, ws *websocket.Conn) error {
		var request wire.ExecRequest
		if err := ws.ReadJSON(&request); err != nil || len(request.Command) == 0 {
			return fault.New(fault.InvalidArgument, "the first message does not name a program").Try(`Send {"command": ["ls", "-l"]}.`)
		}
		reach := s.Reach
		if request.Root {
			reach = s.ReachAsRoot
		}
		detail := gate.Detail{"command": schema.Program(request.Command[0]), "root": request.Root}
		return reach(ctx, computerOf(ctx), "exec", detail, func(guest *link.Client) error {
			return relayProcess(ctx, ws, guest, wire.Exec, request, true)
		})
	})
}

func (s *Server) attachTerminal(w http.ResponseWriter, r *http.Request) error {
	// A size that is missing or wrong gives the usual 80 by 24.
	cols, _ := strconv.ParseUint(r.FormValue("cols"), 10, 12)
	rows, _ := strconv.ParseUint(r.FormValue("rows"), 10, 12)
	request := wire.TerminalRequest{ID: r.PathValue("terminal"), Size: wire.TerminalSize{Cols: uint16(cols), Rows: uint16(rows)}}
	return serveProcess(w, r, func(ctx context.Context, ws *websocket.Conn) error {
		// An open terminal must not keep a newer daemon out, so this is not Reach.
		return s.Operate(computerOf(ctx), "terminal", gate.Detail{"terminal": request.ID}, func() error {
			return s.Watch(ctx, computerOf(ctx), func(guest *link.Client) error {
				if err := relayProcess(ctx, ws, guest, wire.TerminalAttach, request, false); !errors.Is(err, context.Canceled) {
					return err
				}
				return nil
			})
		})
	})
}

// serveProcess sends run's error as a message, since a browser cannot read why an upgrade was refused.
func serveProcess(w http.ResponseWriter, r *http.Request, run func(context.Context, *websocket.Conn) error) error {
	ws, err := upgrade(w, r)
	if err != nil {
		return err
	}
	defer ws.Close()
	if err := run(r.Context(), ws); err != nil {
		_ = ws.WriteJSON(apitype.ProcessEvent{Error: fault.From(err)})
	}
	return ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
}

// relayProcess joins a websocket to a program until it exits or the client leaves.
func relayProcess[Request any](ctx context.Context, ws *websocket.Conn, guest *link.Client, channel link.Channel[Request], request Request, receipts bool) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	stream, err := channel.Open(ctx, guest, request)
	if err != nil {
		return err
	}
	defer stream.Close()
	window := make(chan struct{}, wire.InputWindow)
	go func() {
		defer leave()
		relayInput(ctx, ws, stream, window)
	}()
	for {
		var out wire.ProcessOutput
		if err := stream.Recv(&out); err != nil {
			return err
		}
		switch {
		case out.ExitCode != nil:
			return ws.WriteJSON(apitype.ProcessEvent{ExitCode: out.ExitCode})
		case out.Taken:
			if len(window) > 0 {
				<-window
			}
			if receipts {
				err = ws.WriteJSON(apitype.ProcessEvent{Taken: true})
			}
		default:
			kind := apitype.Stdout
			if out.Stderr {
				kind = apitype.Stderr
			} else if out.Replay {
				kind = apitype.Replay
			}
			err = ws.WriteMessage(websocket.BinaryMessage, append([]byte{kind}, out.Data...))
		}
		if err != nil {
			return context.Canceled
		}
	}
}

func relayInput(ctx context.Context, ws *websocket.Conn, stream *link.Stream, window chan<- struct{}) {
	for {
		var in wire.ProcessInput
		kind, data, err := ws.ReadMessage()
		switch {
		case err != nil:
			return
		case kind == websocket.BinaryMessage:
			select {
			case window <- struct{}{}:
				in.Data = data
			case <-ctx.Done():
				return
			}
		case json.Unmarshal(data, &in) != nil || !in.End && in.Resize == nil && in.Signal == "":
			continue
		}
		_ = stream.Send(in) // The receiving side learns why.
	}
}
