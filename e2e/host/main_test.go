// Package host tests what the host promises whatever the guest does: grants, the lease, consent, tasks, the audit log and the daemon.
package host

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

var move = args{"action": "move", "x": 5, "y": 5, "screenshot": false}

type activity struct {
	Actor, Tool, Outcome, TaskID string
	Detail                       json.RawMessage
}

func latest(t *testing.T, m *harness.Computer, filter ...string) (rows []activity) {
	t.Helper()
	m.JSON(t, &rows, append([]string{"activity"}, filter...)...)
	return rows
}

// begin starts a call, and returns a function that waits for its result.
func begin(t *testing.T, a *harness.Agent, tool string, arguments args) func() harness.Result {
	results := make(chan harness.Result, 1)
	go func() {
		r, err := a.Try(context.Background(), tool, arguments)
		if err != nil {
			r.Error = "protocol error: " + err.Error()
		}
		results <- r
	}()
	return func() harness.Result { return <-results }
}

// beginAndSee is begin, returning once the call is in the audit log as running.
func beginAndSee(t *testing.T, m *harness.Computer, a *harness.Agent, tool string, arguments args) func() harness.Result {
	t.Helper()
	result := begin(t, a, tool, arguments)
	harness.Eventually(t, tool+" to run", func() bool { return len(latest(t, m, "--tool", tool, "--outcome", "running")) > 0 })
	return result
}

var holdShift = args{"action": "hold_key", "key": "shift", "ms": 45000}

func wantCode(t *testing.T, r harness.Result, code string) {
	t.Helper()
	if r.Error != code {
		t.Fatalf("want %s, got %s %s", code, r.Error, r.Text)
	}
}

func leaseHeld(t *testing.T, m *harness.Computer) bool {
	var status struct{ Lease struct{ Held bool } }
	m.JSON(t, &status, "status")
	return status.Lease.Held
}

// shared returns the shared computer once the last test's clients have let go of it.
func shared(t *testing.T) *harness.Computer {
	m := harness.Shared(t)
	harness.Eventually(t, "the lease to be free", func() bool { return !leaseHeld(t, m) })
	return m
}

func workState(t *testing.T, m *harness.Computer, c harness.Connection) string {
	t.Helper()
	var check struct{ Result, WorkState string }
	if m.JSON(t, &check, "check", "--connection", c.File); check.Result != "ready" {
		t.Fatalf("check gave %+v", check)
	}
	return check.WorkState
}
