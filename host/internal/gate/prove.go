package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/replay"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Prove runs a workflow once on a throwaway offline fork of c, which is gone when it returns.
func (g *Gate) Prove(ctx context.Context, c *computer.Computer, w apitype.Workflow, inputs map[string]string, setup string, progress io.Writer) (none apitype.Proof, _ error) {
	fork, err := c.Throwaway(ctx, "", progress)
	if err != nil {
		return none, err
	}
	defer fork.Discard(ctx)
	if err := fork.Start(ctx, apitype.Shell{}, progress); err != nil {
		return none, err
	}
	call := g.As(tools.Owner("prove"), fork.Computer)
	ctx, done, err := call.Control(ctx)
	if err != nil {
		return none, err
	}
	defer done()
	if setup != "" {
		result, err := call.Step(ctx, "terminal_run", wire.RunRequest{Command: setup})
		if ran, _ := result.Value.(wire.RunResult); err != nil || ran.ExitCode == nil || *ran.ExitCode != 0 {
			said := cmp.Or(ran.Stderr, ran.Stdout, "it printed nothing")
			return none, cmp.Or[error](err, fault.New(fault.InvalidArgument, "the set-up command failed or did not end: %.1000s", said).
				Try("Have it start servers in the background, with &, and end once they answer."))
		}
	}
	proof := replay.Prove(ctx, call.Desktop(), w, inputs, nil)
	// Advice on resuming is of no use on a fork that is about to go.
	if proof.Committed = false; proof.Outcome != apitype.RunCompleted {
		proof.Hint = fmt.Sprintf("The fork had the files of %s, but no running programs, network or secrets. "+
			"Start what the skill needs with a set-up command, or step through it on the computer itself.", c.Name)
	}
	return proof, context.Cause(ctx)
}
