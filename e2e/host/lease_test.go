package host

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestOfTwoClientsActingAtOnceOneIsBusy(t *testing.T) {
	m := shared(t)
	grant := m.Grant(t, "work")
	agents := []*harness.Agent{grant.Connect(t), grant.Connect(t)}
	first, second := begin(t, agents[0], "desktop_action", move), begin(t, agents[1], "desktop_action", move)
	winner, loser := agents[0], agents[1]
	switch codes := first().Error + "," + second().Error; codes {
	case "computer_busy,":
		winner, loser = loser, winner
	case ",computer_busy":
	default:
		t.Fatalf("the two calls gave %q", codes)
	}
	loser.Refused(t, "computer_busy", "terminal_run", args{"command": "true"})
	loser.Must(t, "desktop_screenshot", nil)
	loser.Must(t, "desktop_action", args{"action": "wait", "ms": 1})
	loser.Must(t, "control_release", nil)
	if state := workState(t, m, grant); state != "busy" {
		t.Errorf("check says %s", state)
	}
	winner.Must(t, "control_release", nil)
	loser.Must(t, "desktop_action", move)
}

func TestWrongArgumentsAndChecksTakeNoLease(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	a.Refused(t, "invalid_argument", "desktop_action", args{"action": "poke"})
	if state := workState(t, m, a.Connection); state != "needs-assignment" || leaseHeld(t, m) {
		t.Errorf("check says %s", state)
	}
	if state := workState(t, m, m.Grant(t, "read")); state != "read-only" {
		t.Errorf("check says %s", state)
	}
}

func TestTheOwnerTakesControlFromARunningAction(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	holding := beginAndSee(t, m, a, "desktop_action", holdShift)
	text, _ := json.Marshal(move)
	if out := m.Run("call", "desktop_action", string(text)); out.Status != 1 || !strings.Contains(out.Stdout, "--take") {
		t.Fatal(out)
	}
	m.Must(t, "call", "--take", "desktop_action", string(text))
	wantCode(t, holding(), "computer_busy")
	a.Refused(t, "computer_busy", "desktop_action", move)
	m.Must(t, "call", "control_release")
	a.Must(t, "desktop_action", move)
}

func TestRevocationStopsARunningCallAndFreesTheLease(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	holding := beginAndSee(t, m, a, "desktop_action", holdShift)
	m.Must(t, "connection", "revoke", a.ConnectionID)
	wantCode(t, holding(), "forbidden")
	a.Refused(t, "forbidden", "computer_info", nil)
	if out := m.Run("check", "--connection", a.File); out.Status != 1 || !strings.Contains(out.Stdout, "revoked") {
		t.Error(out)
	}
	m.Agent(t).Must(t, "desktop_action", move)
}

func TestCancellingACallStopsIt(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = a.Try(ctx, "desktop_action", holdShift) }()
	harness.Eventually(t, "the call to run", func() bool { return len(latest(t, m, "--outcome", "running")) > 0 })
	cancel()
	a.Must(t, "desktop_action", move)
	if rows := latest(t, m, "--limit", "2"); rows[0].Outcome != "cancelled" {
		t.Fatalf("the log has %+v", rows)
	}
}

// A client need not wait for one answer before it sends the next call.
func TestPipelinedCallsRunInOrderAndAClosedBridgeLeaves(t *testing.T) {
	m := shared(t)
	bridge := m.Grant(t, "work").Bridge(t)
	in, _ := bridge.StdinPipe()
	out, _ := bridge.StdoutPipe()
	if err := bridge.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = fmt.Fprintln(in, `{"jsonrpc":"2.0","id":"i","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`+"\n\nnot json")
	want := ""
	for i := range 40 {
		_, _ = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"files_write","arguments":{"path":"order.txt","text":"%[1]d,","append":true}}}`+"\r\n", i)
		want += fmt.Sprint(i, ",")
	}
	replies := bufio.NewScanner(out)
	for range 42 {
		if !replies.Scan() || strings.Contains(replies.Text(), "isError") {
			t.Fatalf("got %q", replies.Text())
		}
	}
	if got := m.Sh(t, "cat order.txt; rm order.txt"); got != want || !leaseHeld(t, m) {
		t.Errorf("the file holds %s", got)
	}
	_ = in.Close()
	if err := bridge.Wait(); err != nil {
		t.Fatal(err)
	}
	harness.Eventually(t, "the lease to be free", func() bool { return !leaseHeld(t, m) })
}
