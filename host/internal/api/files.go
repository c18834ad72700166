package api

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (s *Server) fileRoutes() {
	type page struct {
		Path   string `query:"path" doc:"Relative to /workspace"`
		Offset int    `query:"offset" minimum:"0"`
		Limit  int    `query:"limit" minimum:"0"`
	}
	route(s, op{id: "list-files", route: "GET /v1/computers/{computer}/files", summary: "List a folder of the workspace"},
		func(ctx context.Context, in *page) (wire.Listing, error) {
			return look(ctx, s, wire.FilesBrowse, wire.ListRequest(*in))
		})
	type target struct {
		Path string `query:"path" required:"true" doc:"Relative to /workspace"`
	}
	route(s, op{id: "delete-file", route: "DELETE /v1/computers/{computer}/files", summary: "Delete a file, or a folder with all in it"},
		func(ctx context.Context, in *target) (link.None, error) {
			return change(ctx, s, "files_delete", gate.Detail{"path": in.Path}, wire.FilesDelete, wire.PathRequest(*in))
		})
	route(s, op{id: "make-folder", route: "POST /v1/computers/{computer}/files/folder", summary: "Make a folder and its parents"},
		func(ctx context.Context, in *body[wire.PathRequest]) (link.None, error) {
			return change(ctx, s, "files_mkdir", gate.Detail{"path": in.Body.Path}, wire.FilesMkdir, in.Body)
		})
	route(s, op{id: "rename-file", route: "POST /v1/computers/{computer}/files/rename", summary: "Move a file or folder to a name that is free"},
		func(ctx context.Context, in *body[wire.RenameRequest]) (link.None, error) {
			return change(ctx, s, "files_rename", gate.Detail{"from": in.Body.From, "to": in.Body.To}, wire.FilesRename, in.Body)
		})
	s.transferRoutes()
}

// look asks the request's computer something that changes nothing.
func look[Request, Reply any](ctx context.Context, s *Server, method link.Method[Request, Reply], request Request) (reply Reply, err error) {
	err = s.Watch(ctx, computerOf(ctx), bounded(ctx, method, request, &reply))
	return reply, err
}

// change is look for a method that the audit log must show.
func change[Request, Reply any](ctx context.Context, s *Server, what string, detail gate.Detail, method link.Method[Request, Reply], request Request) (reply Reply, err error) {
	err = s.Reach(ctx, computerOf(ctx), what, detail, bounded(ctx, method, request, &reply))
	return reply, err
}

func bounded[Request, Reply any](ctx context.Context, method link.Method[Request, Reply], request Request, reply *Reply) func(*link.Client) error {
	return func(guest *link.Client) (err error) {
		ctx, cancel := context.WithTimeout(ctx, limits.Call)
		defer cancel()
		*reply, err = method.Call(ctx, guest, request)
		return err
	}
}
