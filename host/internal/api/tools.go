package api

import (
	"context"
	"io"
	"net/http"

	"github.com/google/uuid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/bridge"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/mcpserver"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (s *Server) toolRoutes() {
	raw(s, op{id: "call-tool", route: "POST /v1/computers/{computer}/tools/{tool}", access: ownerOrGrant,
		summary: "Call a tool with the body as its arguments; a tool's failure is a result with isError"},
		shape{query: [][2]string{{"take", "true stops whoever has control first; for the owner only"}}, in: "application/json", out: apitype.ToolResult{}},
		s.callTool)

	mcp := mcpserver.HTTP(
		func(ctx context.Context) tools.Offer { return callerOf(ctx).Offer() },
		func(ctx context.Context, tool string, arguments []byte) apitype.ToolResult {
			return tools.Render(s.Route(ctx, callerOf(ctx), computerOf(ctx), tool, arguments))
		})
	raw(s, op{id: "mcp", route: "POST /mcp", summary: "MCP over streamable HTTP", access: grantOnly}, shape{in: "application/json", out: "application/json"},
		func(w http.ResponseWriter, r *http.Request) error {
			mcp.ServeHTTP(w, r)
			return nil
		})
	// Clients probe for a stream and for session ending, and expect this status where there is neither.
	s.mux.HandleFunc("/mcp", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Allow", http.MethodPost)
		w.WriteHeader(http.StatusMethodNotAllowed)
	})

	raw(s, op{id: "bridge", route: "GET " + bridge.Path, summary: "The link of `computer-mcp mcp`", access: grantOnly}, shape{}, s.serveBridge)
}

func (s *Server) callTool(w http.ResponseWriter, r *http.Request) error {
	ctx, caller, c := r.Context(), callerOf(r.Context()), computerOf(r.Context())
	// One byte more lets the gate see, refuse and log arguments that are too large.
	arguments, err := io.ReadAll(io.LimitReader(r.Body, limits.ToolArgumentBytes+1))
	if err != nil {
		return unreadableBody(err)
	}
	if r.URL.Query().Get("take") == "true" {
		if caller.Grant != nil {
			return fault.New(fault.Forbidden, "only the owner can take control from another").Try("Wait until control is free.")
		}
		_, done, err := s.TakeOver(ctx, caller, c)
		if err != nil {
			return err
		}
		done()
	}
	return writeJSON(w, http.StatusOK, tools.Render(s.Route(ctx, caller, c, r.PathValue("tool"), arguments)))
}

// serveBridge makes one bridge process a holder of its own, whose lease ends when it leaves.
func (s *Server) serveBridge(w http.ResponseWriter, r *http.Request) error {
	caller, c := tools.Agent(callerOf(r.Context()).Grant, uuid.NewString()), computerOf(r.Context())
	defer s.Grants.Attend(caller.Grant)()
	defer s.Dismiss(lease.ErrReleased, "its client disconnected", func(_ string, h lease.Holder) bool { return h.ID == caller.Holder.ID })
	return bridge.Serve(w, r, func(ctx context.Context, tool string, arguments []byte) apitype.ToolResult {
		return tools.Render(s.Route(ctx, caller, c, tool, arguments))
	})
}
