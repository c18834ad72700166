package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Prove runs the workflow, a draft too, on throwaway offline forks, and reports each run as it ends.
func (w *Workflow) Prove(ctx context.Context, asked apitype.NewProof, report func(apitype.Proof)) error {
	response, err := w.client.request(ctx, http.MethodPost, w.path+"/proofs", asked)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for decoder := json.NewDecoder(response.Body); ; {
		proof, err := next[apitype.Proof](ctx, w.client, decoder)
		if err != nil {
			return err
		}
		if report(proof); proof.Number == proof.Total {
			return nil
		}
	}
}

// Step runs the workflow, a draft too, on the computer itself. Each step waits for goAhead, and false stops the run there.
func (w *Workflow) Step(ctx context.Context, asked apitype.NewRun, goAhead func(apitype.NextStep) bool) (none apitype.Proof, _ error) {
	ws, err := w.client.websocket(ctx, w.path+"/stepping")
	if err != nil {
		return none, err
	}
	defer ws.Close()
	defer context.AfterFunc(ctx, func() { _ = ws.Close() })()
	for answer := any(asked); ; {
		var message apitype.Stepping
		_ = ws.WriteJSON(answer) // A run that has ended meanwhile has left its last message to read.
		switch err := ws.ReadJSON(&message); {
		case err != nil:
			return none, lost(ctx, err)
		case message.Error != nil:
			return none, message.Error
		case message.Result != nil:
			return *message.Result, nil
		}
		answer = map[string]bool{"stop": !goAhead(*message.Next)}
	}
}
