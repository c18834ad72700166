package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) teachRun() *cobra.Command {
	var once apitype.NewRun
	var batch apitype.NewBatch
	var inputs, out, image string
	command := a.workflowCommand("run ID", "Replay a reviewed workflow, once or for each row of a CSV file", func(ctx context.Context, w *client.Workflow) error {
		if inputs != "" {
			batch.Revision, batch.Take = once.Revision, once.Take
			return a.runBatch(ctx, w, batch, inputs, out, image)
		}
		if out != "" || batch.Resume || batch.Again || batch.DryRun || batch.Limit != 0 || batch.Retry != nil || batch.Done != nil || len(batch.Found) > 0 {
			return usageError{errors.New("the options for rows need --inputs FILE")}
		}
		run, err := w.Run(ctx, once)
		if err != nil {
			return badFlags(err)
		}
		saveScreen(&run, image)
		return a.conclude(run.Outcome, run, func(w io.Writer) { describeRun(w, run) })
	})
	command.Example = `  computer-mcp teach run ID --input project_name=Apollo --input "next_step=Book the launch"
  computer-mcp teach run ID --inputs invoices.csv --out results.csv
  computer-mcp teach run ID --inputs invoices.csv --out results.csv --resume`
	flags := command.Flags()
	once.Inputs = pairs(flags, "input", "a parameter's value, as `NAME=VALUE`")
	flags.IntVar(&once.FromStep, "from-step", 0, "begin at this `step`, leaving out the start URL")
	flags.StringVar(&once.Revision, "revision", "", "refuse unless this is the reviewed `revision`")
	flags.BoolVar(&once.Take, "take", false, "stop whoever has control first")
	flags.StringVar(&image, "image", "", "if it stops, save the screen as this `file`")
	flags.StringVar(&inputs, "inputs", "", "run once for each row of this CSV `file`")
	flags.StringVar(&out, "out", "", "write each row's result to this CSV `file`")
	flags.BoolVar(&batch.Resume, "resume", false, "go on with the rows that have not run")
	flags.BoolVar(&batch.Again, "again", false, "run rows even though they have run before")
	flags.BoolVar(&batch.DryRun, "dry-run", false, "check the file and report each row's state, running none")
	flags.IntVar(&batch.Limit, "limit", 0, "pause after this many rows")
	flags.IntSliceVar(&batch.Retry, "retry", nil, "run these unknown `rows` again: you found that they were not done")
	flags.IntSliceVar(&batch.Done, "done", nil, "count these unknown or stopped `rows` as done")
	batch.Found = map[int]map[string]string{}
	pairFlag(flags, "found", "an output that you found for a row in --done, as `ROW.NAME=VALUE`", func(where, value string) error {
		row, name, _ := strings.Cut(where, ".")
		number, err := strconv.Atoi(row)
		if err != nil {
			return errors.New("begin with the row's number, as in 117.confirmation=A-1042")
		}
		if batch.Found[number] == nil {
			batch.Found[number] = map[string]string{}
		}
		batch.Found[number][name] = value
		return nil
	})
	command.MarkFlagsMutuallyExclusive("inputs", "input")
	command.MarkFlagsMutuallyExclusive("inputs", "from-step")
	command.MarkFlagsMutuallyExclusive("resume", "again")
	return command
}

// conclude prints a result, and fails the command unless its outcome is completed.
func (a *app) conclude(outcome string, value any, describe func(io.Writer)) error {
	if err := a.print(value, describe); err != nil || outcome == apitype.RunCompleted {
		return err
	}
	return exitStatus(1)
}

// saveScreen takes the screen out of a run that stopped, and writes it if a file is named.
func saveScreen(run *apitype.Run, path string) {
	if run != nil && run.Screen != nil {
		if path != "" {
			if err := os.WriteFile(path, run.Screen.Data, 0o600); err != nil {
				note("The screen was not saved: %v", err)
			}
		}
		run.Screen = nil
	}
}

func describeOutputs(outputs map[string]string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		parts = append(parts, fmt.Sprintf("%s=%q", name, outputs[name]))
	}
	return strings.Join(parts, " ")
}

func describeRun(w io.Writer, run apitype.Run) {
	if run.Outcome == apitype.RunCompleted {
		line(w, "%s", strings.TrimSpace(fmt.Sprintf("Completed in %.0f ms. %s", run.Milliseconds, describeOutputs(run.Outputs))))
		return
	}
	line(w, "Stopped at step %d: %s\n%s\n%s", run.Step, run.Doing, run.Reason, strings.ReplaceAll(run.Hint, "fromStep", "--from-step"))
}

func (a *app) runBatch(ctx context.Context, w *client.Workflow, asked apitype.NewBatch, inputs, out, image string) (err error) {
	if asked.File, err = readInput(inputs, limits.InputFileBytes); err != nil {
		return err
	}
	results, err := openResults(inputs, out)
	if err != nil {
		return err
	}
	defer results.Close()
	report := struct {
		apitype.Batch
		Rows []apitype.BatchRow `json:"rows"`
	}{}
	total, ran := 0, 0
	report.Batch, err = w.RunBatch(ctx, asked, func(l apitype.BatchLine) error {
		if l.Row == nil {
			total = l.Total
		} else if report.Rows = append(report.Rows, *l.Row); l.Row.Ran {
			ran++
			note("Row %d of %d: %s %s", l.Row.Row, total, l.Row.State, describeOutputs(l.Row.Outputs))
		}
		return results.add(l)
	})
	if err != nil && total > 0 {
		return fault.From(fmt.Errorf("the batch was interrupted: %w", err)).Try("Run the same command with --resume. No finished row runs twice.")
	}
	if err != nil {
		return err
	}
	saveScreen(report.Stop, image)
	outcome := report.Outcome
	// Pausing where the owner asked is no failure.
	if asked.DryRun || report.Stop == nil && len(report.Unknown) == 0 && ran == asked.Limit {
		outcome = apitype.RunCompleted
	}
	return a.conclude(outcome, report, func(w io.Writer) { describeBatch(w, report.Batch) })
}

func describeBatch(w io.Writer, b apitype.Batch) {
	line(w, "%d of %d rows are completed.", b.Completed, b.Total)
	if b.Stop != nil {
		line(w, "Row %d stopped at step %d: %s\n%s", b.Row, b.Stop.Step, b.Stop.Doing, b.Stop.Reason)
	}
	for _, number := range b.Unknown {
		line(w, "Row %d may or may not have been entered. Look, then resume with --done %[1]d or --retry %[1]d.", number)
	}
	if b.Pending > 0 {
		line(w, "%d are left: run the same command with --resume.", b.Pending)
	}
}

// resultsFile is the file of --out, or nothing. What it held stays until the batch has been accepted.
type resultsFile struct{ *os.File }

func openResults(inputs, out string) (resultsFile, error) {
	if out == "" {
		return resultsFile{}, nil
	}
	in, _ := os.Stat(inputs)
	if old, err := os.Stat(out); err == nil && os.SameFile(in, old) {
		return resultsFile{}, usageError{errors.New("--out would overwrite the file of inputs")}
	}
	file, err := os.OpenFile(out, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return resultsFile{}, fault.New(fault.Unavailable, "nothing was run, because the results cannot be written: %v", err).Try("Give --out a file that you can write.")
	}
	return resultsFile{file}, nil
}

func (f resultsFile) add(l apitype.BatchLine) error {
	if f.File == nil {
		return nil
	}
	if l.Row == nil {
		_ = f.Truncate(0) // A pipe has nothing to cut.
	}
	_, err := f.WriteString(l.Text)
	return err
}

// readInput reads a file that the user named, or standard input for "-".
func readInput(path string, limit int64) (text []byte, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
	}
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(file, limit+1))
	}
	if err != nil {
		return nil, fault.New(fault.NotFound, "cannot read the file: %v", err).Try("Check its path.")
	}
	if int64(len(text)) > limit {
		return nil, fault.New(fault.TooLarge, "%s is over the limit of %d bytes", path, limit).Try("Split it.")
	}
	return text, nil
}
