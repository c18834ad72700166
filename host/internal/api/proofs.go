package api

import (
	"context"
	"net/http"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/batch"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (s *Server) proofRoutes() {
	raw(s, op{id: "prove-workflow", route: "POST " + workflowPath + "/proofs",
		summary: "Run a workflow, a draft too, on throwaway offline forks. The answer is a line of {result} for each run, or a last {error}"},
		shape{in: apitype.NewProof{}, out: apitype.Progress[apitype.Proof]{}}, s.prove)
	raw(s, op{id: "step-workflow", route: "GET " + workflowPath + "/stepping", summary: "Run a workflow, a draft too, on the computer itself, pausing before each step"},
		shape{}, s.stepThrough)
}

func samples(w apitype.Workflow, asked apitype.NewProof) ([]map[string]string, error) {
	if asked.File == nil {
		inputs, err := workflow.Inputs(w.Plan, asked.Inputs)
		return []map[string]string{inputs}, err
	}
	rows, err := batch.Inputs(w, asked.File)
	if len(rows) > limits.ProofRuns {
		return nil, fault.New(fault.TooLarge, "the file has %d rows, and a proof runs at most %d", len(rows), limits.ProofRuns).Try("Keep a few rows that differ in kind.")
	}
	return rows, err
}

func (s *Server) prove(w http.ResponseWriter, r *http.Request) error {
	ctx, c := r.Context(), computerOf(r.Context())
	var asked apitype.NewProof
	if err := readBody(w, r, 2*limits.InputFileBytes, &asked); err != nil {
		return err
	}
	found, err := s.Workflows.Provable(ctx, c.ID, r.PathValue("workflow"), asked.Revision)
	if err != nil {
		return err
	}
	rows, err := samples(found, asked)
	if err != nil {
		return err
	}
	defer s.Holds.Begin("a proof")()
	w.Header().Set("Content-Type", "application/x-ndjson")
	lines := &progressWriter[apitype.Proof]{w: w}
	if err := s.Operate(c, "teach_prove", gate.Detail{"id": found.ID, "runs": len(rows)}, func() error {
		for i, inputs := range rows {
			proof, err := s.Prove(ctx, c, found, inputs, asked.Setup, lines)
			if err != nil {
				return err
			}
			proof.Number, proof.Total = i+1, len(rows)
			if err := lines.send(apitype.Progress[apitype.Proof]{Result: &proof}); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return lines.send(apitype.Progress[apitype.Proof]{Error: fault.From(err)})
	}
	return nil
}

func (s *Server) stepThrough(w http.ResponseWriter, r *http.Request) error {
	ws, err := upgrade(w, r)
	if err != nil {
		return err
	}
	defer ws.Close()
	var asked apitype.NewRun
	if err := ws.ReadJSON(&asked); err != nil {
		return err
	}
	proof, err := s.runStepping(r.Context(), ws, r.PathValue("workflow"), asked)
	if err != nil {
		return ws.WriteJSON(apitype.Stepping{Error: fault.From(err)})
	}
	return ws.WriteJSON(apitype.Stepping{Result: &proof})
}

func (s *Server) runStepping(ctx context.Context, ws *websocket.Conn, id string, asked apitype.NewRun) (proof apitype.Proof, _ error) {
	found, err := s.Workflows.Provable(ctx, computerOf(ctx).ID, id, asked.Revision)
	if err != nil {
		return proof, err
	}
	inputs, err := workflow.Inputs(found.Plan, asked.Inputs)
	if err != nil {
		return proof, err
	}
	err = s.ownersRun(ctx, "teach_step", found.ID, asked.Take, func(ctx context.Context, call *tools.Call) error {
		ctx, done, err := call.Control(ctx)
		if err != nil {
			return err
		}
		defer done()
		proof = replay.Prove(ctx, call.Desktop(), found, inputs, func(next apitype.NextStep) error { return awaitGoAhead(ctx, ws, next) })
		return nil
	})
	return proof, err
}

// awaitGoAhead also ends when the run loses control, so that a forgotten pause blocks no takeover.
func awaitGoAhead(ctx context.Context, ws *websocket.Conn, next apitype.NextStep) error {
	answered := make(chan bool, 1)
	if err := ws.WriteJSON(apitype.Stepping{Next: &next}); err != nil {
		return err
	}
	go func() {
		var answer struct{ Stop bool }
		answered <- ws.ReadJSON(&answer) == nil && !answer.Stop
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case goAhead := <-answered:
		if !goAhead {
			return fault.New(fault.Cancelled, "you stopped the run before this step").Try("Nothing was sent for it. The steps before it have had their effect.")
		}
		return nil
	}
}
