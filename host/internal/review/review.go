// Package review judges agents' actions by the audit log: which had or tried an effect beyond the screen,
// and whether the stated task names what they touched. It never shows a row of the owner's.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/audit"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	checked = "Connections and look-ups beyond the computer, during an action or soon after it; forms and requests other than GET in the browser; " +
		"secrets typed or tried; rm and the like in terminal_run; clicks on something named delete, remove or trash; " +
		"the Delete key in a file manager; refusals. A task names something if its words hold that host, a domain above it, that file or that application."
	notChecked = "Whether the work was right; the owner's own actions, and traffic after them; what was sent; traffic on a connection that was already open, " +
		"or to a host port; what scripts, programs and text typed into a terminal do to files; overwritten files; " +
		"controls named in another language, or not at all. Submits and clicks are as the computer reported them."
)

// Request says what to judge.
type Request struct {
	ComputerID string
	// Task is the task whose actions are judged. Without one, the latest actions are.
	Task *apitype.Task
	// Stated is the task in words, if there is one.
	Stated string
	// OwnDesktop is set for the owner's own desktop, whose traffic does not pass the host's dialer.
	OwnDesktop bool
}

// errEnough ends a walk of the log.
var errEnough = errors.New("enough")

// Judge makes a review.
func Judge(ctx context.Context, log *audit.Log, request Request) (apitype.ActionReview, error) {
	r := apitype.ActionReview{Verdict: apitype.Clean, Task: fmt.Sprintf("%.300s", request.Stated), Findings: []apitype.Finding{}, Checked: checked, NotChecked: notChecked}
	var line timeline
	var first int64
	var err error
	if request.Task == nil {
		first, r.Incomplete, err = firstOfLatest(ctx, log, request.ComputerID)
	} else {
		r.TaskID, line.taskID = request.Task.ID, request.Task.ID
		first, r.Incomplete, err = firstOfTask(ctx, log, *request.Task)
	}
	if err == nil && first > 0 {
		err = line.read(ctx, log, request, first)
	}
	if err != nil {
		return r, err
	}
	actions := slices.DeleteFunc(line.actions, func(a *action) bool { return a.hasSteps && a.effects == nil })
	if request.Task == nil {
		actions = actions[max(0, len(actions)-limits.ReviewedActions):]
	}
	if r.Actions = len(actions); r.Actions > 0 && request.OwnDesktop {
		r.Incomplete = strings.TrimSpace(r.Incomplete + " On the owner's own desktop no traffic is seen, nor what the owner's browser submits.")
	}
	room := limits.ReviewEffects
	for _, a := range actions {
		effects := a.allEffects()
		listed := effects[:min(len(effects), room)]
		room, r.Unlisted = room-len(listed), r.Unlisted+len(effects)-len(listed)
		if len(listed) > 0 {
			r.Findings = append(r.Findings, a.finding(listed, request.Stated))
		}
	}
	if len(r.Findings) > 0 || r.Incomplete != "" {
		r.Verdict = apitype.ReviewNeeded
	}
	return r, nil
}

// firstOfLatest returns the id of the row that the latest actions begin with, or zero if there are none.
func firstOfLatest(ctx context.Context, log *audit.Log, computerID string) (first int64, incomplete string, _ error) {
	const pageRows = 250
	var filter apitype.ActivityFilter
	for found, read := 0, 0; read < limits.ReviewRows; read += pageRows {
		rows, err := log.Latest(ctx, computerID, filter, pageRows)
		for _, row := range rows {
			if filter.Before = row.ID; isAction(row) {
				if first = row.ID; !runsSteps(row) || isRefused(row) {
					found++
				}
			}
			if found == limits.ReviewedActions {
				return first, "", nil
			}
		}
		if len(rows) < pageRows {
			return first, "", err
		}
	}
	return first, fmt.Sprintf("Only the last %d rows of the audit log were searched for actions.", limits.ReviewRows), nil
}

// firstOfTask is firstOfLatest for a task.
func firstOfTask(ctx context.Context, log *audit.Log, task apitype.Task) (first int64, incomplete string, _ error) {
	oldest, err := log.Oldest(ctx, task.ComputerID, apitype.ActivityFilter{})
	if err != nil || task.StartedAt.IsZero() {
		return 0, "", err
	}
	if oldest.ID == 0 || oldest.At.After(task.StartedAt) {
		incomplete = "The audit log no longer reaches back to the task's start."
	}
	row, err := log.Oldest(ctx, task.ComputerID, apitype.ActivityFilter{Task: task.ID})
	return row.ID, incomplete, err
}

// read feeds the timeline the log from a row on.
func (t *timeline) read(ctx context.Context, log *audit.Log, request Request, first int64) error {
	// Something that the owner began earlier, such as a terminal, may still be open.
	const lookBack = 100
	earlier, err := log.Latest(ctx, request.ComputerID, apitype.ActivityFilter{Actor: ownerActor, Acting: true, Before: first}, lookBack)
	if err != nil {
		return err
	}
	for _, row := range slices.Backward(earlier) {
		t.add(row)
	}
	var until time.Time
	if task := request.Task; task != nil && task.State != apitype.TaskRunning && !task.EndedAt.IsZero() {
		until = task.EndedAt.Add(limits.ReviewAftermath)
	}
	err = log.Each(ctx, request.ComputerID, apitype.ActivityFilter{After: first - 1}, func(row apitype.Activity) error {
		if !until.IsZero() && row.At.After(until) {
			return errEnough
		}
		t.add(row)
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
