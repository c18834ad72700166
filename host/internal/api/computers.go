package api

import (
	"context"
	"io"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
)

func (s *Server) computerRoutes() {
	route(s, op{id: "list-computers", route: "GET /v1/computers", summary: "List the computers"},
		func(ctx context.Context, _ *none) ([]apitype.Computer, error) {
			all := s.Computers.List()
			list := make([]apitype.Computer, len(all))
			var asking sync.WaitGroup
			for i, c := range all {
				asking.Go(func() { list[i] = s.present(c, c.Status(ctx)) })
			}
			asking.Wait()
			return list, nil
		})

	route(s, op{id: "create-computer", route: "POST /v1/computers", summary: "Create a computer, without starting it"},
		func(ctx context.Context, in *body[apitype.NewComputer]) (apitype.Computer, error) {
			c, err := s.Computers.Create(ctx, in.Body)
			if err != nil {
				return apitype.Computer{}, err
			}
			return s.present(c, c.Describe()), nil
		})

	route(s, op{id: "get-computer", route: "GET /v1/computers/{computer}", summary: "Describe a computer"},
		func(ctx context.Context, _ *none) (apitype.Computer, error) {
			c := computerOf(ctx)
			return s.present(c, c.Status(ctx)), nil
		})

	route(s, op{id: "use-computer", route: "POST /v1/computers/{computer}/use", summary: "Make a computer the default one"},
		func(ctx context.Context, _ *none) (apitype.Computer, error) {
			c := computerOf(ctx)
			err := s.Computers.Use(ctx, c)
			return s.present(c, c.Status(ctx)), err
		})

	slowRoute(s, op{id: "start-computer", route: "POST /v1/computers/{computer}/start", summary: "Start a computer, and answer when its desktop takes input"},
		func(ctx context.Context, in apitype.Shell, progress io.Writer) (apitype.Computer, error) {
			return s.change(ctx, "start", nil, func(c *computer.Computer) error { return c.Start(ctx, in, progress) })
		})

	slowRoute(s, op{id: "restart-computer", route: "POST /v1/computers/{computer}/restart", summary: "Stop and start a computer"},
		func(ctx context.Context, in apitype.Shell, progress io.Writer) (apitype.Computer, error) {
			return s.change(ctx, "restart", nil, func(c *computer.Computer) error { return c.Restart(ctx, in, progress) })
		})

	slowRoute(s, op{id: "configure-computer", route: "PATCH /v1/computers/{computer}", summary: "Change a computer's settings, restarting it if that is needed"},
		func(ctx context.Context, in apitype.Reconfigure, progress io.Writer) (apitype.Computer, error) {
			return s.change(ctx, "configure", loggable(in.Change), func(c *computer.Computer) error { return c.Configure(ctx, in, progress) })
		})

	route(s, op{id: "stop-computer", route: "POST /v1/computers/{computer}/stop", summary: "Stop a computer, keeping its files"},
		func(ctx context.Context, _ *none) (apitype.Computer, error) {
			return s.change(ctx, "stop", nil, func(c *computer.Computer) error { return c.Stop(ctx) })
		})

	route(s, op{id: "delete-computer", route: "DELETE /v1/computers/{computer}", summary: "Delete a computer with its files and connections"},
		func(ctx context.Context, _ *none) (apitype.Computer, error) {
			return s.change(ctx, "delete", nil, func(c *computer.Computer) error { return c.Delete(ctx) })
		})
}

// change runs one step of a computer's life through the gate, and describes the computer after it.
func (s *Server) change(ctx context.Context, what string, detail gate.Detail, step func(*computer.Computer) error) (apitype.Computer, error) {
	c := computerOf(ctx)
	err := s.Operate(c, what, detail, func() error { return step(c) })
	return s.present(c, c.Describe()), err
}

// present adds what the computer does not know of itself.
func (s *Server) present(c *computer.Computer, d apitype.Computer) apitype.Computer {
	d.ConsoleURL = s.pageOf(c)
	d.Lease, _ = s.Leases.Status(c.ID, tools.Owner("").Holder)
	d.Permission = s.Consent.Status(c)
	return d
}

func (s *Server) pageOf(c *computer.Computer) string { return s.consoleURL() + "/c/" + c.Name + "/" }
