package review

import (
	"encoding/json"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const ownerActor = "owner"

// timeline reads rows in order, and lays the computer's traffic, whose rows name no caller, to the action before it.
type timeline struct {
	taskID string
	// actions are those under review.
	actions []*action
	// last is the latest action of any agent, under review or not.
	last *action
	// ownersTurn is whether the owner has acted since, and ownerUntil is when the owner was last at work.
	ownersTurn bool
	ownerUntil time.Time
	// laid is when traffic of each kind was last laid to an action.
	laid map[string]time.Time
}

func byOwner(row apitype.Activity) bool { return row.ConnectionID == "" && row.Actor == ownerActor }

func isTraffic(row apitype.Activity) bool { return row.Tool == apitype.NetworkTool }

func isRefused(row apitype.Activity) bool {
	return slices.Contains([]fault.Code{fault.Forbidden, fault.Unauthorized, fault.ConsentRequired, fault.NotReviewed}, fault.Code(row.Outcome))
}

// staysOnHost reports whether a row is of something that cannot make the computer do anything.
func staysOnHost(row apitype.Activity) bool {
	return slices.Contains([]string{
		"task_start", "task_finish", "ask_owner", "control_release", "workflow_propose",
		"allow", "deny", "reply", "logs", "connection_create", "connection_revoke", "task_assign", "task_cancel", "task_check",
		"secret_set", "secret_delete", "record_start", "record_stop", "record_delete",
	}, row.Tool)
}

func isAction(row apitype.Activity) bool {
	return !byOwner(row) && !isTraffic(row) && (row.Acting && !staysOnHost(row) || isRefused(row))
}

// runsSteps reports whether a row's work has rows of its own.
func runsSteps(row apitype.Activity) bool {
	return row.Tool == "desktop_batch" || row.Tool == "workflow_run"
}

func end(row apitype.Activity) time.Time {
	if row.Outcome == "running" {
		return time.Now()
	}
	// A row's time is cut to the millisecond.
	return row.At.Add(time.Duration((row.Milliseconds + 1) * float64(time.Millisecond)))
}

func (t *timeline) add(row apitype.Activity) {
	switch {
	case isTraffic(row):
		t.addTraffic(row)
	case byOwner(row) && row.Acting && !staysOnHost(row):
		if t.ownersTurn = true; end(row).After(t.ownerUntil) {
			t.ownerUntil = end(row)
		}
	case isAction(row):
		a := &action{Activity: row}
		if t.taskID == "" || row.TaskID == t.taskID {
			if n := len(t.actions); n > 0 && runsSteps(t.actions[n-1].Activity) && !runsSteps(row) && row.At.Before(end(t.actions[n-1].Activity)) {
				t.actions[n-1].hasSteps = true
			}
			t.actions = append(t.actions, a)
		}
		// An action that the gate refused never reached the computer.
		if isRefused(row) && row.Effects == nil {
			return
		}
		if t.ownersTurn && row.At.After(t.ownerUntil) {
			t.ownerUntil = row.At
		}
		t.last, t.ownersTurn = a, false
	}
}

func (t *timeline) addTraffic(row apitype.Activity) {
	var d apitype.NetworkDetail
	if json.Unmarshal(row.Detail, &d) != nil || d.HostPort || t.last == nil {
		return
	}
	e := apitype.Effect{Kind: apitype.EffectTraffic, Subject: d.Host, Of: wire.OfHost, How: "a look-up"}
	if d.Port != 0 {
		e.Subject, e.How = net.JoinHostPort(d.Host, strconv.Itoa(int(d.Port))), "a connection"
	}
	switch fault.Code(row.Outcome) {
	case fault.Forbidden:
		e.Kind, e.How = apitype.EffectRefusal, e.How+" that the network's settings refused"
	case fault.Unavailable:
		e.How += " that got no answer"
	}
	if d.Host == "*" {
		e.Subject, e.Of, e.How = "", "", "more refused connections than could be listed"
	}
	// These rows sum up the seconds before them.
	since, late := row.At, d.Repeat || d.Host == "*" || d.Port == 0 && row.Outcome == "ok"
	if late {
		since = since.Add(-limits.NetworkRepeat - time.Second)
	}
	key, during := e.Kind+e.Subject, !late && row.At.Before(end(t.last.Activity))
	switch {
	case during:
	case t.ownersTurn, t.ownerUntil.After(since), row.At.Sub(end(t.last.Activity)) > limits.ReviewAftermath, late && t.laid[key].After(since):
		return
	case late:
		e.How += ", at about that time"
	default:
		e.How += ", afterwards"
	}
	if t.laid == nil {
		t.laid = map[string]time.Time{}
	}
	t.laid[key] = row.At
	if !slices.ContainsFunc(t.last.effects, func(other apitype.Effect) bool { return other.Kind+other.Subject == key }) {
		t.last.effects = append(t.last.effects, e)
	}
}
