package api

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"mime"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (s *Server) activityRoutes() {
	type page struct {
		apitype.ActivityFilter
		Limit int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	}
	route(s, op{id: "list-activity", route: "GET /v1/computers/{computer}/activity", summary: "List a computer's audit log, newest first"},
		func(ctx context.Context, in *page) ([]apitype.Activity, error) {
			return s.Audit.Latest(ctx, computerOf(ctx).ID, in.ActivityFilter, in.Limit)
		})

	huma.Register(s.huma, s.declare(op{id: "export-activity", route: "GET /v1/computers/{computer}/activity/export", summary: "Download a computer's audit log, oldest first"}), s.exportActivity)

	type stated struct {
		Task string `query:"task" doc:"A task's id, or a task in words"`
	}
	route(s, op{id: "review-activity", route: "GET /v1/computers/{computer}/review", summary: "Judge agents' last actions, or a task's, for outside effects"},
		func(ctx context.Context, in *stated) (apitype.ActionReview, error) {
			return s.As(tools.Owner(""), computerOf(ctx)).Review(ctx, in.Task)
		})

	type kept struct {
		Hash string `query:"hash" doc:"The head of an earlier verification, which the log must still contain"`
	}
	route(s, op{id: "verify-activity", route: "GET /v1/activity/verification", summary: "Check the whole audit log for edited and missing rows"},
		func(ctx context.Context, in *kept) (apitype.Verification, error) {
			hash, err := hex.DecodeString(in.Hash)
			if err != nil || len(hash) != 0 && len(hash) != sha256.Size {
				return apitype.Verification{}, fault.New(fault.InvalidArgument, "%.100q is not a row's hash", in.Hash).
					Try("Give all 64 digits that `computer-mcp activity --verify` printed.")
			}
			return s.Audit.Verify(ctx, hash)
		})

	route(s, op{id: "get-retention", route: "GET /v1/activity/retention", summary: "Say how much of the audit log is kept"},
		func(ctx context.Context, _ *none) (apitype.Retention, error) { return s.Audit.Retention(ctx) })

	route(s, op{id: "set-retention", route: "PATCH /v1/activity/retention", summary: "Change how much of the audit log is kept, dropping what is now too old"},
		func(ctx context.Context, in *body[apitype.Retention]) (apitype.Retention, error) {
			return s.Audit.Retain(ctx, in.Body)
		})
}

type activityExport struct {
	apitype.ActivityFilter
	Format string `query:"format" enum:"csv,jsonl" default:"csv"`
}

func (s *Server) exportActivity(ctx context.Context, in *activityExport) (*huma.StreamResponse, error) {
	c := computerOf(ctx)
	mediaType, write := "text/csv; charset=utf-8", s.Audit.WriteCSV
	if in.Format == "jsonl" {
		mediaType, write = "application/jsonl", s.Audit.WriteJSONLines
	}
	return &huma.StreamResponse{Body: func(h huma.Context) {
		h.SetHeader("Content-Type", mediaType)
		h.SetHeader("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": c.Name + "-activity." + in.Format}))
		out := bufio.NewWriterSize(h.BodyWriter(), 64<<10)
		if write(ctx, c.ID, in.ActivityFilter, out) != nil || out.Flush() != nil {
			panic(http.ErrAbortHandler)
		}
	}}, nil
}
