package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/clientconfig"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/task"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (s *Server) connectionRoutes() {
	route(s, op{id: "list-connections", route: "GET /v1/computers/{computer}/connections", summary: "List a computer's connections, revoked ones included"},
		func(ctx context.Context, _ *none) ([]apitype.Connection, error) {
			return s.Grants.List(ctx, computerOf(ctx))
		})

	route(s, op{id: "create-connection", route: "POST /v1/computers/{computer}/connections", summary: "Create a connection; its token is written only to its file"},
		func(ctx context.Context, in *body[apitype.NewConnection]) (apitype.Connection, error) {
			return s.createConnection(ctx, computerOf(ctx), in.Body, nil)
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
			return s.Grants.Find(ctx, nil, found.ConnectionID)
		})

	route(s, op{id: "list-client-configs", route: "GET /v1/connections/{connection}/configs", summary: "Give a connection's configuration for each MCP client"}, s.clientConfigs)

	route(s, op{id: "check-connection", route: "GET /v1/readiness", summary: "Check the caller's connection and its computer, without taking the lease", access: grantOnly}, s.readiness)
}

type namedConnection struct {
	Connection string `path:"connection" doc:"A connection's id, or its label"`
	Computer   string `query:"computer" doc:"The computer to look on; all if absent"`
}

func (s *Server) createConnection(ctx context.Context, c *computer.Computer, asked apitype.NewConnection, fleet *apitype.Fleet) (made apitype.Connection, err error) {
	err = s.Operate(c, "connection_create", gate.Detail{"access": asked.Access}, func() (err error) {
		made, err = s.Grants.Create(ctx, c.ID, fleet, asked)
		return err
	})
	return made, err
}

// connection also returns the computer that was named, or else the connection's own, which for a fleet is none.
func (s *Server) connection(ctx context.Context, in *namedConnection) (found apitype.Connection, c *computer.Computer, err error) {
	if in.Computer != "" {
		if c, err = s.Computers.Find(in.Computer); err != nil {
			return found, nil, err
		}
	}
	if found, err = s.Grants.Find(ctx, c, in.Connection); err == nil && c == nil && found.Fleet == nil {
		c, err = s.Computers.Find(found.ComputerID)
	}
	return found, cmp.Or(c, computer.None()), err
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
	r := apitype.Readiness{Result: "ready", ConnectionID: caller.Grant.ID, Access: caller.Access(), Tools: len(caller.Offer().Tools()), WorkState: "needs-assignment"}
	if r.Access == apitype.Read {
		r.WorkState = "read-only"
	}
	// A fleet with nothing running is ready too, since it can start what it needs.
	if c == nil {
		if c = s.Fleets.Default(caller.Grant); c == nil || !c.Wanted() {
			return r, nil
		}
	}
	r.ComputerID, r.WorkspaceID, r.Name = c.ID, c.WorkspaceID, c.Name
	teaching := s.Workflows.Recording(c.ID)
	if _, err := s.Call(ctx, caller, c, "computer_info", nil); err != nil && !teaching {
		return r, err
	}
	tasks, err := s.Tasks.List(ctx, c.ID)
	switch lease, _ := s.Leases.Status(c.ID, caller.Holder); {
	case r.Access == apitype.Read:
	case lease.Held || teaching:
		r.WorkState = "busy"
	case slices.ContainsFunc(tasks, func(t apitype.Task) bool { return t.ConnectionID == r.ConnectionID && task.Open(t) }):
		r.WorkState = "assigned"
	}
	return r, err
}
