package api

import (
	"context"
	"net/http"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (s *Server) runRoutes() {
	route(s, op{id: "run-workflow", route: "POST " + workflowPath + "/runs", summary: "Replay a reviewed workflow once; a run that stops is a result, not an error"},
		func(ctx context.Context, in *workflowBody[apitype.NewRun]) (result apitype.Run, err error) {
			err = s.ownersRun(ctx, "teach_run", in.Workflow, in.Body.Take, func(ctx context.Context, call *tools.Call) error {
				run, err := call.PrepareRun(ctx, in.Workflow, in.Body)
				if err == nil {
					result = run()
				}
				return err
			})
			return result, err
		})

	raw(s, op{id: "run-batch", route: "POST " + workflowPath + "/batches",
		summary: "Replay once for each row of a CSV file. The answer is lines of {result} or a last {error}; leaving pauses after the row in progress"},
		shape{in: apitype.NewBatch{}, out: apitype.Progress[apitype.BatchLine]{}}, s.runBatch)
}

// ownersRun is work that the owner asked for now, which `deny` stops like an agent's.
func (s *Server) ownersRun(ctx context.Context, what, id string, take bool, do func(context.Context, *tools.Call) error) error {
	caller, c := callerOf(ctx), computerOf(ctx)
	if s.Workflows.Recording(c.ID) {
		return fault.New(fault.Conflict, "a demonstration is being recorded").Try("End it with `computer-mcp teach finish` or `computer-mcp teach cancel`.")
	}
	if take {
		_, done, err := s.TakeOver(ctx, caller, c)
		if err != nil {
			return err
		}
		done()
		defer s.Leases.Release(c.ID, caller.Holder)
	}
	return s.Operate(c, what, gate.Detail{"id": id}, func() error { return do(tools.StartedByOwner(ctx, time.Now()), s.As(caller, c)) })
}

func (s *Server) runBatch(w http.ResponseWriter, r *http.Request) error {
	var asked apitype.NewBatch
	if err := readBody(w, r, 2*limits.InputFileBytes, &asked); err != nil {
		return err
	}
	found, err := s.Workflows.Runnable(r.Context(), computerOf(r.Context()).ID, r.PathValue("workflow"), asked.Revision)
	if err != nil {
		return err
	}
	b, err := s.Batches.Open(r.Context(), found, asked)
	if err != nil {
		return err
	}
	defer b.Close()
	lines := &progressWriter[apitype.BatchLine]{w: w}
	run := func(row func(map[string]string) apitype.Run) error {
		w.Header().Set("Content-Type", "application/x-ndjson")
		// A line that cannot be sent means that the caller has left, which ends the request's context.
		emit := func(line apitype.BatchLine) { _ = lines.send(apitype.Progress[apitype.BatchLine]{Result: &line}) }
		summary, err := b.Run(r.Context(), row, emit)
		if err != nil {
			_ = lines.send(apitype.Progress[apitype.BatchLine]{Error: fault.From(err)})
			return nil // The stream carries it.
		}
		emit(apitype.BatchLine{Summary: &summary})
		return nil
	}
	if asked.DryRun {
		return run(nil)
	}
	return s.ownersRun(r.Context(), "teach_batch", found.ID, asked.Take, func(ctx context.Context, call *tools.Call) error {
		ctx, done, err := call.Control(context.WithoutCancel(ctx))
		if err != nil {
			return err
		}
		defer done()
		return run(func(inputs map[string]string) apitype.Run {
			return replay.Run(ctx, call.Desktop(), found.Plan, inputs, 1)
		})
	})
}
