// Package batch runs a workflow once for each row of a file. A finished row never runs twice,
// and one that may have had its effect stays unknown until the owner decides.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/sheet"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// listedProblems is how many bad rows one refusal names.
const listedProblems = 10

type row struct {
	entry
	sheet  sheet.Row
	number int
	key    string
	inputs map[string]string
}

// hide takes the row's inputs out of a text that the journal will keep.
func (r *row) hide(text string) string {
	const shortest = 3
	return blank.Hide(text, r.inputs, shortest)
}

func (r *row) hideAll(outputs map[string]string) map[string]string {
	hidden := maps.Clone(outputs)
	for name, text := range hidden {
		hidden[name] = r.hide(text)
	}
	return hidden
}

// Batch is a file whose rows have all been checked.
type Batch struct {
	journal  *Journal
	workflow apitype.Workflow
	asked    apitype.NewBatch
	table    *sheet.Table
	rows     []row
	number   int
}

// Open checks every row, and finds those that have run. Only one batch of a workflow is open at a time.
func (j *Journal) Open(ctx context.Context, w apitype.Workflow, asked apitype.NewBatch) (_ *Batch, err error) {
	b := &Batch{journal: j, workflow: w, asked: asked}
	if err := b.read(); err != nil {
		return nil, err
	}
	if _, busy := j.running.LoadOrStore(w.ID, true); busy {
		return nil, fault.New(fault.ComputerBusy, "a batch of this workflow is already running").Try("Wait for it to end or pause.")
	}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	past, err := j.load(ctx, w.ID)
	if err != nil {
		return nil, err
	}
	if b.number, err = past.place(b.rows, asked); err != nil {
		return nil, err
	}
	return b, b.decide(ctx)
}

// Close lets another batch of the workflow begin.
func (b *Batch) Close() { b.journal.running.Delete(b.workflow.ID) }

func (b *Batch) read() (err error) {
	var names, problems []string
	for _, p := range b.workflow.Parameters {
		names = append(names, p.Name)
	}
	switch {
	case names == nil:
		return fault.New(fault.InvalidArgument, "this workflow has no parameters for rows to fill").Try("Run it without a file, or give it a parameter with `teach edit`.")
	case b.asked.Again && b.asked.Resume, b.asked.Limit < 0:
		return fault.New(fault.InvalidArgument, "these options do not fit together").Try("Give --resume or --again, not both, and a --limit above zero.")
	}
	if b.table, err = sheet.Read(b.asked.File, names); err != nil {
		return err
	}
	equal, hint := map[string]int{}, ""
	for i, cells := range b.table.Rows {
		given, values := map[string]string{}, make([]string, len(names))
		for at, name := range names {
			values[at] = cells.Cells[b.table.Columns[name]]
			given[name] = values[at]
		}
		r := row{entry: entry{State: apitype.RowPending}, sheet: cells, number: i + 1}
		if r.inputs, err = workflow.Inputs(b.workflow.Plan, given); err != nil {
			problems, hint = append(problems, fmt.Sprintf("line %d: %v", cells.Line, err)), fault.From(err).Hint
		}
		salt := cmp.Or(b.workflow.OriginID, b.workflow.ID)
		first := rowKey(salt, values, 0)
		r.key = rowKey(salt, values, equal[first])
		equal[first]++
		b.rows = append(b.rows, r)
	}
	switch {
	case problems != nil:
		return fault.New(fault.InvalidArgument, "nothing was run, because %d of the rows cannot be: %s", len(problems),
			strings.Join(problems[:min(len(problems), listedProblems)], "; ")).Try("%s", hint)
	case b.rows == nil:
		return fault.New(fault.InvalidArgument, "the file has a heading and no rows").Try("Add one row for each run.")
	}
	return nil
}

// decide records what the owner found out about rows that did not finish.
func (b *Batch) decide(ctx context.Context) error {
	decided := slices.Concat(b.asked.Retry, b.asked.Done)
	for i, number := range decided {
		if number < 1 || number > len(b.rows) || slices.Index(decided, number) != i || !slices.Contains([]string{apitype.RowUnknown, apitype.RunStopped}, b.rows[number-1].State) {
			return fault.New(fault.InvalidArgument, "row %d does not wait for a decision", number).Try("Name each row once, and only one that is unknown or stopped.")
		}
	}
	for number, outputs := range b.asked.Found {
		for name := range outputs {
			if !slices.Contains(b.asked.Done, number) || !slices.ContainsFunc(b.workflow.Outputs, func(o apitype.Output) bool { return o.Name == name }) {
				return fault.New(fault.InvalidArgument, "row %d cannot be given the output %.60q", number, name).Try("Name one of the workflow's outputs, for a row that you count as done.")
			}
		}
	}
	for i, number := range decided {
		e := entry{State: apitype.RunCompleted, Outputs: b.rows[number-1].hideAll(b.asked.Found[number]), Reason: "The owner marked it as done."}
		if i < len(b.asked.Retry) {
			e = entry{State: apitype.RunStopped, Reason: "The owner found that it was not done."}
		}
		if err := b.note(ctx, &b.rows[number-1], e); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) note(ctx context.Context, r *row, e entry) error {
	e.Row = r.number
	r.entry = e
	return b.journal.put(ctx, b.workflow.ID, b.number, r.key, e)
}

// Run runs the rows that are due, and emits every row's line as soon as its state is settled. It pauses at the first stop,
// at the limit, and between rows once ctx has ended. run is not given ctx, so that a row in progress is finished.
func (b *Batch) Run(ctx context.Context, run func(inputs map[string]string) apitype.Run, emit func(apitype.BatchLine)) (apitype.Batch, error) {
	if b.asked.Again && !b.asked.DryRun {
		if err := b.journal.restart(ctx, b.workflow.ID, b.number, b.rows); err != nil {
			return apitype.Batch{}, err
		}
	}
	heading := append(slices.Clone(b.table.Heading), "status")
	for _, o := range b.workflow.Outputs {
		heading = append(heading, o.Name)
	}
	emit(apitype.BatchLine{Text: b.table.Line(true, append(heading, "detail")...), Total: len(b.rows)})
	sum, started := apitype.Batch{Outcome: apitype.RunCompleted, Total: len(b.rows), Unknown: []int{}}, 0
	for i := range b.rows {
		r := &b.rows[i]
		due := !r.ran() && !b.asked.DryRun && sum.Stop == nil && ctx.Err() == nil && (b.asked.Limit == 0 || started < b.asked.Limit)
		if due {
			started++
			result, err := b.runRow(ctx, r, run)
			if err != nil {
				return sum, err
			}
			if result.Outcome != apitype.RunCompleted {
				sum.Row, sum.Stop = r.number, &result
			}
		}
		switch r.State {
		case apitype.RunCompleted:
			sum.Completed++
		case apitype.RowUnknown:
			sum.Unknown = append(sum.Unknown, r.number)
		default:
			sum.Pending++
		}
		emit(b.line(r, due))
	}
	if sum.Completed < sum.Total {
		sum.Outcome = "paused"
	}
	return sum, nil
}

func (b *Batch) runRow(ctx context.Context, r *row, run func(map[string]string) apitype.Run) (apitype.Run, error) {
	if err := b.note(ctx, r, entry{State: apitype.RowUnknown, Reason: "It was cut off midway."}); err != nil {
		return apitype.Run{}, err
	}
	result := run(r.inputs)
	e := entry{State: result.Outcome, Outputs: r.hideAll(result.Outputs)}
	if result.Outcome != apitype.RunCompleted {
		e.Reason = r.hide(fmt.Sprintf("Step %d: %s", result.Step, result.Reason))
	}
	if result.Committed {
		e.State = apitype.RowUnknown
	}
	return result, b.note(ctx, r, e)
}

func (b *Batch) line(r *row, ran bool) apitype.BatchLine {
	fill := func(text string) string { return blank.Fill(text, func(name string) string { return r.inputs[name] }) }
	shown := &apitype.BatchRow{Row: r.number, State: r.State, Ran: ran, Inputs: r.inputs, Outputs: map[string]string{}, Reason: fill(r.Reason)}
	cells := append(slices.Clone(r.sheet.Cells), r.State)
	for _, o := range b.workflow.Outputs {
		if text, ok := r.Outputs[o.Name]; ok {
			shown.Outputs[o.Name] = fill(text)
		}
		cells = append(cells, shown.Outputs[o.Name])
	}
	return apitype.BatchLine{Text: b.table.Line(false, append(cells, shown.Reason)...), Row: shown}
}
