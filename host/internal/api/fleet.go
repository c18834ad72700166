package api

import (
	"cmp"
	"context"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (s *Server) fleetRoutes() {
	type NewFleet struct {
		apitype.NewConnection
		Fleet apitype.Fleet `json:"fleet"`
	}
	route(s, op{id: "create-fleet-connection", route: "POST /v1/connections", summary: "Create a connection to the copies of a repository, or to listed computers"},
		func(ctx context.Context, in *body[NewFleet]) (apitype.Connection, error) {
			scope, err := s.resolveFleet(in.Body.Fleet)
			if err != nil {
				return apitype.Connection{}, err
			}
			return s.createConnection(ctx, computer.None(), in.Body.NewConnection, &scope)
		})

	route(s, op{id: "list-all-connections", route: "GET /v1/connections", summary: "List the connections of all computers, revoked ones included"},
		func(ctx context.Context, _ *none) ([]apitype.Connection, error) { return s.Grants.List(ctx, nil) })

	route(s, op{id: "get-focus", route: "GET /v1/focus", summary: "Say which computers the owner has in focus and selected"},
		func(context.Context, *none) (apitype.Focus, error) { return s.Fleets.Focus(), nil })

	route(s, op{id: "set-focus", route: "PUT /v1/focus", summary: "Tell fleet connections which computers the owner has in focus and selected"},
		func(_ context.Context, in *body[apitype.Focus]) (apitype.Focus, error) {
			s.Fleets.SetFocus(in.Body)
			return s.Fleets.Focus(), nil
		})
}

// resolveFleet turns names into ids, so that a later computer of the same name is not in scope.
func (s *Server) resolveFleet(asked apitype.Fleet) (scope apitype.Fleet, err error) {
	if scope.Max = cmp.Or(asked.Max, limits.FleetSize); scope.Max < 1 || scope.Max > limits.LargestFleet {
		return scope, fault.New(fault.InvalidArgument, "a fleet's cap cannot be %d", asked.Max).Try("Give --max from 1 to %d.", limits.LargestFleet)
	}
	if asked.Repository == "" && len(asked.Computers) == 0 {
		return scope, fault.New(fault.InvalidArgument, "a fleet needs a scope").Try("Give a repository, or list computers.")
	}
	for _, name := range asked.Computers {
		c, err := s.Computers.Find(name)
		if err != nil {
			return scope, err
		}
		scope.Computers = append(scope.Computers, c.ID)
	}
	if asked.Repository == "" {
		return scope, nil
	}
	tree, err := worktree.Find(asked.Repository)
	if err != nil {
		return scope, fault.From(err).Try("Run this in a git repository, or give --repo FOLDER or --computers NAME,NAME.")
	}
	scope.Repository = tree.Repository
	return scope, nil
}
