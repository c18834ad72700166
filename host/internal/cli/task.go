package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) taskCommand() *cobra.Command {
	return group("task", "Assign goals to agents, and check their work", a.taskAssign(), a.taskList(), a.taskShow(), a.taskCheck(), a.taskCancel())
}

func (a *app) taskAssign() *cobra.Command {
	command := &cobra.Command{Use: "assign --connection ID --goal GOAL", Short: "Assign a goal to a work connection, and print the request for its agent", Args: cobra.NoArgs}
	var asked apitype.NewTask
	command.Flags().StringVar(&asked.Connection, "connection", "", "the connection's `id` or label")
	command.Flags().StringVar(&asked.Goal, "goal", "", "what the agent should do")
	command.Flags().StringVar(&asked.ExpectedResult, "expected", "", "what you will look for when you check it")
	_ = command.MarkFlagRequired("connection")
	var pinned apitype.PinnedRun
	command.Flags().StringVar(&pinned.ID, "workflow", "", "pin the task to the reviewed revision of the workflow with this `id`")
	pinned.Inputs = pairs(command.Flags(), "input", "a value for that workflow, as `NAME=VALUE`")
	command.MarkFlagsOneRequired("goal", "workflow")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		if pinned.ID != "" || len(pinned.Inputs) > 0 {
			asked.Workflow = &pinned
		}
		t, err := m.AssignTask(ctx, asked)
		if err != nil {
			return badFlags(err)
		}
		note("Assigned task %s. Give this request to the agent on %q:", t.ID, t.Connection)
		return a.print(t, func(w io.Writer) { line(w, "%s", t.Request) })
	})
	return command
}

// oneLine fits a text into a table's cell.
func oneLine(text string, length int) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return string(runes)
}

func (a *app) taskList() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List a computer's tasks", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			tasks, err := m.Tasks(ctx)
			if err != nil {
				return err
			}
			return a.print(tasks, func(w io.Writer) {
				if len(tasks) == 0 {
					line(w, "There is no task yet. Assign one with `computer-mcp task assign --connection LABEL --goal GOAL`.")
					return
				}
				row(w, "ID", "CONNECTION", "STATE", "YOUR CHECK", "GOAL")
				for _, t := range tasks {
					row(w, t.ID, t.Connection, t.State, cmp.Or(t.Verdict, "-"), oneLine(t.Goal, 60))
				}
			})
		})}
}

func (a *app) taskShow() *cobra.Command {
	return &cobra.Command{Use: "show ID", Short: "Show a task with the agent's report and calls", Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			t, err := m.Task(ctx, args[0])
			if err != nil {
				return err
			}
			calls, err := m.Activity(ctx, apitype.ActivityFilter{Task: t.ID}, 1000)
			if err != nil {
				return err
			}
			slices.Reverse(calls)
			return a.print(struct {
				apitype.Task
				Calls []apitype.Activity `json:"calls"`
			}{t, calls}, func(w io.Writer) {
				describeTask(w, t)
				if len(calls) > 0 {
					line(w, "")
					describeActivity(w, calls)
				}
			})
		})}
}

func describeTask(w io.Writer, t apitype.Task) {
	line(w, "Task %s, for %s, is %s.", t.ID, t.Connection, t.State)
	for _, field := range [][2]string{
		{"Goal", t.Goal}, {"Expected result", t.ExpectedResult}, {"Interrupted", t.Interruption},
		{"Agent's report", strings.TrimSuffix(t.Outcome+": "+t.Summary, ": ")}, {"Your check", strings.TrimSuffix(t.Verdict+": "+t.Reason, ": ")},
	} {
		if field[1] != "" {
			// Further lines are indented, so that an agent's text cannot pose as a field.
			row(w, "  "+field[0], strings.ReplaceAll(field[1], "\n", "\n\t"))
		}
	}
}

func (a *app) printTask(t apitype.Task, err error) error {
	if err != nil {
		return err
	}
	return a.print(t, func(w io.Writer) { describeTask(w, t) })
}

func (a *app) taskCheck() *cobra.Command {
	command := &cobra.Command{Use: "check ID --verdict checked|rejected", Short: "Give your verdict on a finished attempt", Args: cobra.ExactArgs(1)}
	var check apitype.TaskCheck
	command.Flags().StringVar(&check.Verdict, "verdict", "", "`checked` or rejected")
	command.Flags().StringVar(&check.Reason, "reason", "", "why; the agent can read it")
	_ = command.MarkFlagRequired("verdict")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		if check.Verdict != "checked" && check.Verdict != "rejected" {
			return usageError{fmt.Errorf("the verdict is checked or rejected, not %q", check.Verdict)}
		}
		return a.printTask(m.CheckTask(ctx, args[0], check))
	})
	return command
}

func (a *app) taskCancel() *cobra.Command {
	return &cobra.Command{Use: "cancel ID", Short: "Cancel a task, stopping its running call", Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			return a.printTask(m.CancelTask(ctx, args[0]))
		})}
}
