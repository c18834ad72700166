package api

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func (s *Server) consentRoutes() {
	route(s, op{id: "get-consent", route: "GET /v1/computers/{computer}/consent", summary: "Say which agents may act"},
		func(ctx context.Context, _ *none) (apitype.Consent, error) {
			return s.Consent.Status(computerOf(ctx)), nil
		})

	route(s, op{id: "allow", route: "POST /v1/computers/{computer}/allow", summary: "Let agents act for a while, or trust one connection"},
		func(ctx context.Context, in *body[apitype.Allow]) (apitype.Consent, error) {
			return s.decide(ctx, in.Body.Connection, func(id string) error { return s.Allow(ctx, computerOf(ctx), id, in.Body) })
		})

	type whom struct {
		Connection string `query:"connection" doc:"Only take back this connection's own window"`
	}
	route(s, op{id: "deny", route: "POST /v1/computers/{computer}/deny", summary: "Halt all agent input at once, until the next allow"},
		func(ctx context.Context, in *whom) (apitype.Consent, error) {
			return s.decide(ctx, in.Connection, func(id string) error { return s.Deny(ctx, computerOf(ctx), id) })
		})
}

// decide applies a decision to the named connection, or to all if there is no name.
func (s *Server) decide(ctx context.Context, name string, apply func(connectionID string) error) (_ apitype.Consent, err error) {
	c := computerOf(ctx)
	var found apitype.Connection
	if name != "" {
		found, _, err = s.connectionInForce(ctx, &namedConnection{Connection: name, Computer: c.ID})
	}
	if err == nil {
		err = apply(found.ConnectionID)
	}
	return s.Consent.Status(c), err
}
