package api

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (s *Server) demonstrationRoutes() {
	const path = "/v1/computers/{computer}/demonstration"
	inGuest := func(ctx context.Context, do func(*computer.Computer, *link.Client) (apitype.Workflow, error)) func(*computer.Computer) (apitype.Workflow, error) {
		return func(c *computer.Computer) (w apitype.Workflow, err error) {
			err = s.Watch(ctx, c, func(guest *link.Client) (err error) {
				w, err = do(c, guest)
				return err
			})
			return w, err
		}
	}

	route(s, op{id: "start-demonstration", route: "POST " + path, summary: "Begin recording a demonstration; agents are shut out until it ends"},
		func(ctx context.Context, in *body[apitype.NewDemonstration]) (apitype.Workflow, error) {
			return s.teach(ctx, "teach_start", "", inGuest(ctx, func(c *computer.Computer, guest *link.Client) (apitype.Workflow, error) {
				return s.Workflows.Begin(ctx, c, guest, in.Body, func() error {
					s.Leases.End(gate.ErrTeaching, func(id string, h lease.Holder) bool { return id == c.ID && !h.Owner() })
					if !in.Body.Practice {
						return nil
					}
					return s.As(callerOf(ctx), c).Desktop().Navigate(ctx, wire.PracticeURL)
				})
			}))
		})

	route(s, op{id: "get-demonstration", route: "GET " + path, summary: "The demonstration with its steps so far"},
		func(ctx context.Context, _ *none) (apitype.Workflow, error) {
			return inGuest(ctx, func(c *computer.Computer, guest *link.Client) (apitype.Workflow, error) {
				return s.Workflows.SoFar(ctx, c.ID, guest)
			})(computerOf(ctx))
		})

	route(s, op{id: "finish-demonstration", route: "POST " + path + "/finish", summary: "End the demonstration, and return its draft"},
		func(ctx context.Context, _ *none) (apitype.Workflow, error) {
			return s.teach(ctx, "teach_finish", "", inGuest(ctx, func(c *computer.Computer, guest *link.Client) (apitype.Workflow, error) {
				return s.Workflows.Finish(ctx, c.ID, guest)
			}))
		})

	route(s, op{id: "cancel-demonstration", route: "DELETE " + path, summary: "End the demonstration, and keep nothing of it"},
		func(ctx context.Context, _ *none) (apitype.Workflow, error) {
			return s.teach(ctx, "teach_cancel", "", func(c *computer.Computer) (apitype.Workflow, error) { return s.Workflows.Cancel(ctx, c.ID, c.Linked()) })
		})
}
