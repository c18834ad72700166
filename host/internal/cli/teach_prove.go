package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// shownProof has the path of its final screen in place of the picture.
type shownProof struct {
	apitype.Proof
	ScreenFile string `json:"screenFile,omitempty"`
}

func (a *app) teachProve() *cobra.Command {
	var asked apitype.NewProof
	var inputs, screens string
	var step, take bool
	command := a.workflowCommand("prove ID", "Try a workflow, a draft too, on throwaway offline forks", func(ctx context.Context, w *client.Workflow) (err error) {
		if inputs != "" {
			if asked.File, err = readInput(inputs, limits.InputFileBytes); err != nil {
				return err
			}
		}
		if screens != "" {
			if err := os.MkdirAll(screens, 0o700); err != nil {
				return archive.Explain(err)
			}
		}
		var proofs []shownProof
		report := func(p apitype.Proof) {
			if proofs = append(proofs, keepScreen(p, &screens)); !a.json {
				describeProof(plainWriter{os.Stdout}, proofs[len(proofs)-1])
			}
		}
		if step {
			var proof apitype.Proof
			if proof, err = w.Step(ctx, apitype.NewRun{Revision: asked.Revision, Inputs: asked.Inputs, Take: take}, askEachStep(ctx)); err == nil {
				report(proof)
			}
		} else {
			err = w.Prove(ctx, asked, report)
		}
		if err != nil {
			return badFlags(err)
		}
		return a.concludeProofs(proofs)
	})
	command.Example = `  computer-mcp teach prove ID --input project_name=Apollo
  computer-mcp teach prove ID --inputs samples.csv --setup './start-app.sh'
  computer-mcp teach prove ID --input project_name=Apollo --step`
	flags := command.Flags()
	asked.Inputs = pairs(flags, "input", "a parameter's sample value, as `NAME=VALUE`")
	flags.StringVar(&inputs, "inputs", "", "run once for each row of this CSV `file`, each on a fork of its own")
	flags.StringVar(&asked.Setup, "setup", "", "run this `command` in each fork first, to start what the skill needs")
	flags.StringVar(&asked.Revision, "revision", "", "refuse unless this is the present `revision`")
	flags.StringVar(&screens, "screens", "", "save the final screens in this `folder`, not in a temporary one")
	flags.BoolVar(&step, "step", false, "run on the computer itself, with its network and real effects, pausing before each step")
	flags.BoolVar(&take, "take", false, "with --step, stop whoever has control first")
	command.MarkFlagsMutuallyExclusive("inputs", "input")
	command.MarkFlagsMutuallyExclusive("step", "inputs")
	command.MarkFlagsMutuallyExclusive("step", "setup")
	return command
}

// keepScreen saves a run's screen in the folder, which it makes if none is named.
func keepScreen(p apitype.Proof, folder *string) (shown shownProof) {
	if p.Screen != nil {
		if *folder == "" {
			*folder, _ = os.MkdirTemp("", "computer-mcp-proof-")
		}
		shown.ScreenFile = filepath.Join(*folder, fmt.Sprintf("run-%d.%s", p.Number, strings.TrimPrefix(p.Screen.MimeType, "image/")))
	}
	saveScreen(&p.Run, shown.ScreenFile)
	shown.Proof = p
	return shown
}

func describeProof(w io.Writer, p shownProof) {
	_, _ = fmt.Fprintf(w, "Run %d of %d: ", p.Number, p.Total)
	describeRun(w, p.Run)
	for _, check := range p.Checks {
		line(w, "  %-11s  %s", strings.ReplaceAll(check.State, "_", " "), check.Words)
	}
	if p.ScreenFile != "" {
		line(w, "  Final screen: %s", p.ScreenFile)
	}
}

func (a *app) concludeProofs(proofs []shownProof) error {
	completed, outcome := 0, apitype.RunCompleted
	for _, p := range proofs {
		if p.Outcome == apitype.RunCompleted {
			completed++
		} else {
			outcome = p.Outcome
		}
	}
	return a.conclude(outcome, map[string]any{"outcome": outcome, "runs": proofs}, func(w io.Writer) {
		line(w, "%d of %d runs completed, with revision %s.", completed, len(proofs), proofs[0].Revision)
		if len(proofs[0].Checks) == 0 {
			line(w, "The workflow has no checks, so only the final screen shows whether it did its job.")
		}
	})
}

// askEachStep reads the owner's answers from standard input. Its end, like Ctrl-C, stops the run.
func askEachStep(ctx context.Context) func(apitype.NextStep) bool {
	answers := make(chan string)
	go func() {
		defer close(answers)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			answers <- strings.ToLower(strings.TrimSpace(lines.Text()))
		}
	}()
	return func(next apitype.NextStep) bool {
		note("Step %d of %d: %s\n  Enter does it for real; anything else stops.", next.Step, next.Steps, next.Words)
		select {
		case answer, given := <-answers:
			return given && (answer == "" || answer == "y" || answer == "yes")
		case <-ctx.Done():
			return false
		}
	}
}
