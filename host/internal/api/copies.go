package api

import (
	"context"
	"io"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/copies"
)

func (s *Server) copyRoutes() {
	slowRoute(s, op{id: "up", route: "POST /v1/copies", summary: "Create or start the copy of a git worktree, and answer when its application does"},
		func(ctx context.Context, in apitype.Up, progress io.Writer) (apitype.UpResult, error) {
			record := func(c *computer.Computer, change apitype.Change, work func() error) error {
				detail := loggable(change)
				detail["id"], detail["mesh"] = c.Copy().ID, in.Mesh
				return s.Operate(c, "up", detail, work)
			}
			c, warnings, err := s.Copies.Up(ctx, in, copies.Terms{Record: record}, progress)
			if err != nil {
				return apitype.UpResult{}, err
			}
			d := s.present(c, c.Describe())
			d.Warnings = append(d.Warnings, warnings...)
			return apitype.UpResult{ID: d.Copy.ID, Computer: d}, nil
		})

	type folder struct {
		Dir string `query:"dir" required:"true" doc:"The absolute path of the worktree, which may be gone, or of a folder in it"`
		Tag string `query:"tag"`
	}
	route(s, op{id: "find-copy", route: "GET /v1/copies", summary: "Describe the copy of a worktree"},
		func(ctx context.Context, in *folder) (apitype.Computer, error) {
			c, err := s.Copies.Find(in.Dir, in.Tag)
			if err != nil {
				return apitype.Computer{}, err
			}
			return s.present(c, c.Status(ctx)), nil
		})
}
