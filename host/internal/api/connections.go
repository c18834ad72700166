package api

import (
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/clientconfig"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (s *Server) connectionRoutes() {
	route(s, op{id: "list-connections", route: "GET /v1/computers/{computer}/connections", summary: "List a computer's connections, revoked ones included"},
		func(ctx context.Context, _ *none) ([]apitype.Connection, error) {
			return s.Grants.List(ctx, computerOf(ctx).ID)
		})

	route(s, op{id: "create-connection", route: "POST /v1/computers/{computer}/connections", summary: "Create a connection; its token is written only to its file"},
		func(ctx context.Context, in *body[apitype.NewConnection]) (made apitype.Connection, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "connection_create", gate.Detail{"access": in.Body.Access}, func() (err error) {
				made, err = s.Grants.Create(ctx, c.ID, in.Body)
				return err
			})
			return made, err
		})

	route(s, op{id: "get-connection", route: "GET /v1/connections/{connection}", summary: "Describe a connection that is in force"},
		func(ctx context.Context, in *namedConnection) (apitype.Connection, error) {
			found, _, err := s.connectionInForce(ctx, in)
			return found, err
		})

	route(s, op{id: "revoke-connection", route: "DELETE /v1/connections/{connection}", summary: "Revoke a connection, stopping its calls at once"},
		func(ctx context.Context, in *namedConnection) (apitype.Connection, error) {
			found, c, err := s.connection(ctx, in)
			if err == nil {
				err = s.Revoke(ctx, c, found.ConnectionID)
			}
			if err != nil {
				return found, err
			}
			return s.Grants.Find(ctx, c.ID, found.ConnectionID)
		})

	route(s, op{id: "list-client-configs", route: "GET /v1/connections/{connection}/configs", summary: "Give a connection's configuration for each MCP client"}, s.clientConfigs)

	route(s, op{id: "check-connection", route: "GET /v1/readiness", summary: "Check the caller's connection and its computer, without taking the lease", access: grantOnly}, s.readiness)
}

type namedConnection struct {
	Connection string `path:"connection" doc:"A connection's id, or its label"`
	Computer   string `query:"computer" doc:"The computer to look on; all if absent"`
}

func (s *Server) connection(ctx context.Context, in *namedConnection) (found apitype.Connection, c *computer.Computer, err error) {
	scope := ""
	if in.Computer != "" {
		if c, err = s.Computers.Find(in.Computer); err != nil {
			return found, nil, err
		}
		scope = c.ID
	}
	if found, err = s.Grants.Find(ctx, scope, in.Connection); err != nil {
		return found, nil, err
	}
	c, err = s.Computers.Find(found.ComputerID)
	return found, c, err
}

func (s *Server) connectionInForce(ctx context.Context, in *namedConnection) (apitype.Connection, *computer.Computer, error) {
	found, c, err := s.connection(ctx, in)
	if err == nil && !found.RevokedAt.IsZero() {
		err = fault.New(fault.Conflict, "the connection %q was revoked", found.Label).Try("Make a new one with `computer-mcp connection create`.")
	}
	return found, c, err
}

func (s *Server) clientConfigs(ctx context.Context, in *namedConnection) (configs []apitype.ClientConfig, _ error) {
	found, c, err := s.connectionInForce(ctx, in)
	if err != nil {
		return nil, err
	}
	entry := clientconfig.Bridge(s.Executable, c.Name, found)
	for _, client := range clientconfig.Clients {
		text, err := clientconfig.Render(client, entry)
		if err != nil {
			return nil, err
		}
		configs = append(configs, apitype.ClientConfig{Client: client, Key: entry.Key, Text: text})
	}
	return configs, nil
}

func (s *Server) readiness(ctx context.Context, _ *none) (apitype.Readiness, error) {
	caller, c := callerOf(ctx), computerOf(ctx)
	r := apitype.Readiness{
		Result: "ready", ComputerID: c.ID, WorkspaceID: c.WorkspaceID, Name: c.Name, ConnectionID: caller.Grant.ID,
		Access: caller.Access(), Tools: len(tools.For(caller.Access())), WorkState: "needs-assignment",
	}
	teaching := s.Workflows.Recording(c.ID)
	if _, err := s.Call(ctx, caller, c, "computer_info", nil); err != nil && !teaching {
		return r, err
	}
	tasks, err := s.Tasks.List(ctx, c.ID)
	switch lease, _ := s.Leases.Status(c.ID, caller.Holder); {
	case r.Access == apitype.Read:
		r.WorkState = "read-only"
	case lease.Held || teaching:
		r.WorkState = "busy"
	case slices.ContainsFunc(tasks, func(t apitype.Task) bool { return t.ConnectionID == r.ConnectionID && task.Open(t) }):
		r.WorkState = "assigned"
	}
	return r, err
}
