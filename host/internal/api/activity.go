package api

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func (s *Server) activityRoutes() {
	type page struct {
		Before int64 `query:"before" doc:"Only rows older than the one with this id"`
		Limit  int   `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	}
	route(s, op{id: "list-activity", route: "GET /v1/computers/{computer}/activity", summary: "List a computer's audit log, newest first"},
		func(ctx context.Context, in *page) ([]apitype.Activity, error) {
			return s.Audit.Latest(ctx, computerOf(ctx).ID, in.Before, in.Limit)
		})
}
