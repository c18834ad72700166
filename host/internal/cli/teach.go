package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
)

func (a *app) teachCommand() *cobra.Command {
	return group("teach", "Teach a skill by showing it once, and replay it without a model",
		a.teachStart(), a.teachFinish(), a.teachCancel(), a.teachList(),
		a.workflowCommand("show ID", "Show a workflow in plain words", func(ctx context.Context, w *client.Workflow) error { return a.printWorkflow(w.Get(ctx)) }),
		a.teachAllow(), a.teachEdit(), a.teachConfirm(),
		a.workflowCommand("discard ID", "Drop a draft, going back to the last reviewed revision or the demonstration",
			func(ctx context.Context, w *client.Workflow) error { return a.printWorkflow(w.Discard(ctx)) }),
		a.teachProve(), a.teachRun(), a.teachExport(), a.teachImport(), a.teachDelete(),
	)
}

func (a *app) workflowCommand(use, short string, run func(context.Context, *client.Workflow) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			return run(ctx, m.Workflow(args[0]))
		})}
}

// printAbout returns a function that prints a workflow as a sentence, whose format takes the title and the id.
func (a *app) printAbout(format string) func(apitype.Workflow, error) error {
	return func(w apitype.Workflow, err error) error {
		if err != nil {
			return err
		}
		return a.print(w, func(out io.Writer) { line(out, format, w.Title, w.ID) })
	}
}

func (a *app) teachStart() *cobra.Command {
	command := &cobra.Command{Use: "start --title TITLE --goal GOAL", Short: "Begin recording a demonstration", Args: cobra.NoArgs}
	var d apitype.NewDemonstration
	command.Flags().StringVar(&d.Title, "title", "", "the task's name")
	command.Flags().StringVar(&d.Goal, "goal", "", "what it achieves")
	command.Flags().BoolVar(&d.Video, "video", false, "also record a video, which shows what you type")
	command.Flags().BoolVar(&d.Practice, "practice", false, "open the offline practice page first")
	_ = command.MarkFlagRequired("title")
	_ = command.MarkFlagRequired("goal")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		w, err := m.StartDemonstration(ctx, d)
		return a.printAbout("Recording %q (%s). Do the task on Screen or with `computer-mcp call`, then run `computer-mcp teach finish`.")(w, badFlags(err))
	})
	return command
}

func (a *app) teachFinish() *cobra.Command {
	return &cobra.Command{Use: "finish", Short: "End the demonstration, and show its draft", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			return a.printWorkflow(m.FinishDemonstration(ctx))
		})}
}

func (a *app) teachCancel() *cobra.Command {
	return &cobra.Command{Use: "cancel", Short: "End the demonstration, and keep nothing of it", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			return a.printAbout("Dropped the demonstration of %q (%s).")(m.CancelDemonstration(ctx))
		})}
}

func (a *app) teachList() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List a computer's workflows", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			all, err := m.Workflows(ctx)
			if err != nil {
				return err
			}
			return a.print(all, func(out io.Writer) {
				if len(all) == 0 {
					line(out, "Nothing has been taught yet. Try `computer-mcp teach start --practice --title \"Save a note\" --goal \"Keep a project's next step\"`.")
					return
				}
				row(out, "ID", "STATUS", "STEPS", "TITLE", "PARAMETERS")
				for _, w := range all {
					row(out, w.ID, w.Status, len(w.Steps), oneLine(w.Title, 50), workflow.Names(w.Plan))
				}
			})
		})}
}

func (a *app) printWorkflow(w apitype.Workflow, err error) error {
	if err != nil {
		return err
	}
	return a.print(w, func(out io.Writer) {
		section := func(title string, lines ...string) {
			if len(lines) > 0 && lines[0] != "" {
				line(out, "\n%s", title)
				for _, text := range lines {
					line(out, "  %s", strings.ReplaceAll(text, "\n", "\n    "))
				}
			}
		}
		line(out, "%s (%s)\nid %s, revision %s, by %s", w.Title, w.Status, w.ID, w.Revision, w.Author)
		section("Goal", w.Goal)
		section("Procedure", w.Procedure)
		section("Expected result", w.ExpectedResult)
		var parameters, steps []string
		for _, p := range w.Parameters {
			parameters = append(parameters, p.Name+"\t"+oneLine(p.Description, 200))
		}
		section("Parameters", parameters...)
		if w.StartURL != "" {
			steps = append(steps, "    Begin at "+w.StartURL)
		}
		for i, words := range w.Words {
			steps = append(steps, fmt.Sprintf("%2d. %s", i+1, words))
		}
		for _, words := range slices.Concat(w.CheckWords, w.OutputWords) {
			steps = append(steps, "    "+words)
		}
		section("Steps", steps...)
		section("Unsure", w.Uncertainties...)
		section("What this draft changed", w.Changes...)
		if w.Status == apitype.WorkflowDraft {
			line(out, "\nIf this is right: computer-mcp teach confirm %s --revision %s", w.ID, w.Revision)
		}
	})
}

func (a *app) teachAllow() *cobra.Command {
	var revoke bool
	command := a.workflowCommand("allow ID", "Let agents analyse a demonstration, and print the request for one", func(ctx context.Context, w *client.Workflow) error {
		allowed, err := w.AllowAnalysis(ctx, !revoke)
		if err != nil || revoke {
			return a.printAbout("Agents can no longer read the demonstration of %q (%s).")(allowed, err)
		}
		if allowed.Video {
			note("Its video shows what you typed, and agents can now see frames of it. `teach allow --revoke` takes that back.")
		}
		return a.print(allowed, func(out io.Writer) { line(out, "%s", allowed.AnalysisRequest) })
	})
	command.Flags().BoolVar(&revoke, "revoke", false, "take it back")
	return command
}

func (a *app) teachConfirm() *cobra.Command {
	var revision string
	command := a.workflowCommand("confirm ID --revision REVISION", "Confirm your review, which lets the workflow run", func(ctx context.Context, w *client.Workflow) error {
		return a.printAbout("%q is reviewed. Run it with `computer-mcp teach run %s`.")(w.Confirm(ctx, revision))
	})
	command.Flags().StringVar(&revision, "revision", "", "the `revision` that teach show printed")
	_ = command.MarkFlagRequired("revision")
	return command
}

func (a *app) teachDelete() *cobra.Command {
	var yes bool
	command := a.workflowCommand("delete ID", "Delete a workflow with its video and its journal of rows", func(ctx context.Context, w *client.Workflow) error {
		if !yes {
			if err := confirm("deleting a workflow removes it for good, with the record of which rows it has run"); err != nil {
				return err
			}
		}
		return a.printAbout("Deleted %q (%s).")(w.Delete(ctx))
	})
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}
