package api

import (
	"context"
	"net/http"
	"os"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/skill"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const workflowPath = "/v1/computers/{computer}/workflows/{workflow}"

type namedWorkflow struct {
	Workflow string `path:"workflow"`
}

// workflowBody is the input of a route that takes a JSON value for one workflow.
type workflowBody[T any] struct {
	Workflow string `path:"workflow"`
	Body     T
}

func (s *Server) workflowRoutes() {
	route(s, op{id: "list-workflows", route: "GET /v1/computers/{computer}/workflows", summary: "List the taught workflows, newest first"},
		func(ctx context.Context, _ *none) ([]apitype.Workflow, error) {
			return s.Workflows.List(ctx, computerOf(ctx).ID)
		})

	route(s, op{id: "get-workflow", route: "GET " + workflowPath, summary: "Describe a workflow"},
		func(ctx context.Context, in *namedWorkflow) (apitype.Workflow, error) {
			return s.Workflows.Get(ctx, computerOf(ctx).ID, in.Workflow)
		})

	route(s, op{id: "edit-workflow", route: "PATCH " + workflowPath, summary: "Change a workflow, which makes it a draft"},
		func(ctx context.Context, in *workflowBody[apitype.WorkflowEdit]) (apitype.Workflow, error) {
			return s.teach(ctx, "teach_edit", in.Workflow, func(c *computer.Computer) (apitype.Workflow, error) {
				outputs, err := s.describeOutputs(ctx, c, in.Body.Outputs)
				if err != nil {
					return apitype.Workflow{}, err
				}
				return s.Workflows.Edit(ctx, c.ID, in.Workflow, in.Body, outputs)
			})
		})

	type Review struct {
		Revision string `json:"revision" minLength:"1" doc:"The revision that the owner has read"`
	}
	route(s, op{id: "confirm-workflow", route: "POST " + workflowPath + "/confirm", summary: "Confirm the review, which publishes a revision that can run"},
		func(ctx context.Context, in *workflowBody[Review]) (apitype.Workflow, error) {
			return s.teach(ctx, "teach_confirm", in.Workflow, func(c *computer.Computer) (apitype.Workflow, error) {
				return s.Workflows.Confirm(ctx, c.ID, in.Workflow, in.Body.Revision)
			})
		})

	plain := func(o op, what string, do func(ctx context.Context, computerID, id string) (apitype.Workflow, error)) {
		route(s, o, func(ctx context.Context, in *namedWorkflow) (apitype.Workflow, error) {
			return s.teach(ctx, what, in.Workflow, func(c *computer.Computer) (apitype.Workflow, error) { return do(ctx, c.ID, in.Workflow) })
		})
	}
	analysis := func(allowed bool) func(context.Context, string, string) (apitype.Workflow, error) {
		return func(ctx context.Context, computerID, id string) (apitype.Workflow, error) {
			return s.Workflows.AllowAnalysis(ctx, computerID, id, allowed)
		}
	}
	plain(op{id: "allow-analysis", route: "PUT " + workflowPath + "/analysis", summary: "Let agents read the demonstration and its video, and propose drafts"}, "teach_allow", analysis(true))
	plain(op{id: "revoke-analysis", route: "DELETE " + workflowPath + "/analysis", summary: "Take that back"}, "teach_revoke", analysis(false))
	plain(op{id: "discard-draft", route: "POST " + workflowPath + "/discard", summary: "Go back to the last reviewed revision, or else to the demonstration"}, "teach_discard", s.Workflows.Discard)
	plain(op{id: "delete-workflow", route: "DELETE " + workflowPath, summary: "Delete a workflow with its video and its journal of rows"}, "teach_delete", s.Workflows.Delete)
	plain(op{id: "delete-workflow-video", route: "DELETE " + workflowPath + "/video", summary: "Delete a demonstration's video"}, "teach_delete_video", s.Workflows.DeleteVideo)
	raw(s, op{id: "get-workflow-video", route: "GET " + workflowPath + "/video", summary: "A demonstration's video"}, shape{out: "video/webm"}, s.workflowVideo)

	route(s, op{id: "export-workflow", route: "POST " + workflowPath + "/export", summary: "Write a reviewed workflow as an Agent Skill into the catalog, and return its files"},
		func(ctx context.Context, in *namedWorkflow) (apitype.SkillFiles, error) {
			c := computerOf(ctx)
			w, err := s.Workflows.Runnable(ctx, c.ID, in.Workflow, "")
			if err != nil {
				return apitype.SkillFiles{}, err
			}
			return skill.Write(skill.Of(w, c.Name), s.Dir.Path("skills", c.Name))
		})

	type Import struct {
		Text string `json:"text" doc:"The content of an exported workflow.json"`
	}
	route(s, op{id: "import-workflow", route: "POST /v1/computers/{computer}/workflows", summary: "Add an exported workflow, unreviewed"},
		func(ctx context.Context, in *body[Import]) (apitype.Workflow, error) {
			plan, err := skill.ReadPlan([]byte(in.Body.Text))
			if err != nil {
				return apitype.Workflow{}, err
			}
			return s.teach(ctx, "teach_import", "", func(c *computer.Computer) (apitype.Workflow, error) { return s.Workflows.Import(ctx, c, plan) })
		})
}

// teach runs one of the owner's operations on a workflow through the gate.
func (s *Server) teach(ctx context.Context, what, id string, do func(*computer.Computer) (apitype.Workflow, error)) (w apitype.Workflow, err error) {
	c := computerOf(ctx)
	var detail gate.Detail
	if id != "" {
		detail = gate.Detail{"id": id}
	}
	err = s.Operate(c, what, detail, func() (err error) {
		w, err = do(c)
		return err
	})
	return w, err
}

func (s *Server) describeOutputs(ctx context.Context, c *computer.Computer, picked []apitype.NewOutput) (outputs []apitype.Output, _ error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Call)
	defer cancel()
	for _, o := range picked {
		if err := s.Watch(ctx, c, func(guest *link.Client) error {
			target, err := wire.DescribeTarget.Call(ctx, guest, o.Pick)
			outputs = append(outputs, apitype.Output{Name: o.Name, Target: target, Pattern: o.Pattern})
			return err
		}); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func (s *Server) workflowVideo(w http.ResponseWriter, r *http.Request) error {
	found, err := s.Workflows.Get(r.Context(), computerOf(r.Context()).ID, r.PathValue("workflow"))
	if err != nil {
		return err
	}
	file, err := os.Open(s.Workflows.VideoFile(found))
	if err != nil {
		return fault.New(fault.NotFound, "this workflow has no video").Try("Turn video on when you start a demonstration.")
	}
	defer file.Close()
	w.Header().Set("Content-Type", "video/webm")
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
