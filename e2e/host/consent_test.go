package host

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// guarded returns the shared computer, needing consent until the test ends.
func guarded(t *testing.T) *harness.Computer {
	m := shared(t)
	m.Must(t, "deny")
	m.Must(t, "allow", "--for", "1ms")
	m.Must(t, "configure", "--consent", "always")
	t.Cleanup(func() {
		m.Must(t, "allow", "--for", "1ms")
		m.Must(t, "configure", "--consent", "auto")
	})
	return m
}

func TestEveryActingToolNeedsConsentAndNoOtherDoes(t *testing.T) {
	m := guarded(t)
	a := m.Agent(t)
	for name, c := range toolCases(t, a) {
		r := a.Call(t, name, c.arguments)
		if refused := r.Error == "consent_required"; refused != c.acts || r.Error == "invalid_argument" && c.acts {
			t.Errorf("%s: acts=%t, but got %s", name, c.acts, r.Text)
		} else if refused && !strings.Contains(r.Hint, "computer-mcp allow --name shared") {
			t.Errorf("%s: the hint is %q", name, r.Hint)
		}
	}
	a.Must(t, "desktop_action", args{"action": "wait", "ms": 1})
	a.Must(t, "desktop_action", args{"action": "clipboard_read"})
	if leaseHeld(t, m) {
		t.Error("a refused call took the lease")
	}
	m.Must(t, "call", "terminal_run", `{"command": "true"}`)
}

func TestAWindowEndsByItselfAlsoInsideABatch(t *testing.T) {
	m := guarded(t)
	a := m.Agent(t)
	m.Must(t, "allow")
	a.Must(t, "desktop_action", move)
	batch := beginAndSee(t, m, a, "desktop_batch", args{"actions": []args{{"action": "wait", "ms": 5000}, {"action": "move", "x": 77, "y": 77}}})
	m.Must(t, "allow", "--for", "1ms")
	wantCode(t, batch(), "consent_required")
	wantText(t, a.Must(t, "computer_info", nil), `"pointer":{"x":5,"y":5}`, `"given":false`)
}

func TestTrustIsForOneConnectionAndOutlivesTheDaemon(t *testing.T) {
	m := guarded(t)
	trusted, other := m.Agent(t), m.Agent(t)
	hint := trusted.Refused(t, "consent_required", "desktop_action", move).Hint
	m.Catalog.Must(t, strings.Fields(strings.Split(hint, "`")[3])[1:]...)
	m.Must(t, "daemon", "stop")
	other.Refused(t, "consent_required", "desktop_action", move)
	trusted.Must(t, "desktop_action", move)
	m.Must(t, "deny", "--connection", trusted.ConnectionID)
	trusted.Refused(t, "consent_required", "desktop_action", move)
}

func TestAskingForConsentGivesItOnlyWhenTheOwnerDoes(t *testing.T) {
	m := guarded(t)
	a, other := m.Agent(t), m.Agent(t)
	asking := begin(t, a, "ask_owner", args{"message": "May I act?", "need": "consent"})
	id := waitingQuestion(t, m)
	a.Refused(t, "consent_required", "desktop_action", move)
	m.Must(t, "question", "answer", id)
	wantText(t, asking(), `"allowed"`)
	other.Refused(t, "consent_required", "desktop_action", move)
	a.Must(t, "desktop_action", move)
}

func TestAnAssignedTaskIsConsentUntilItEndsOrTheOwnerStops(t *testing.T) {
	m := guarded(t)
	a := m.Agent(t)
	id := assign(t, m, a).ID
	a.Refused(t, "consent_required", "desktop_action", move)
	a.Must(t, "task_start", args{"id": id})
	a.Must(t, "desktop_action", move)
	a.Connect(t).Refused(t, "consent_required", "desktop_action", move)
	m.Must(t, "deny")
	a.Refused(t, "consent_required", "task_start", args{"id": id})

	id = assign(t, m, a).ID
	a.Must(t, "task_start", args{"id": id})
	a.Must(t, "desktop_action", move)
	a.Must(t, "task_finish", args{"id": id, "outcome": "success"})
	a.Refused(t, "consent_required", "desktop_action", move)
}

func TestDenyHaltsAgentsAtOnceEvenOffline(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	holding := beginAndSee(t, m, a, "desktop_action", holdShift)
	m.Must(t, "deny")
	wantCode(t, holding(), "consent_required")
	a.Refused(t, "consent_required", "desktop_action", move)
	a.Must(t, "desktop_screenshot", nil)
	m.Must(t, "allow", "--for", "1ms")
	a.Must(t, "desktop_action", move)
}

func TestConsentFollowsWhatAComputerCanReach(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "never-started")
	for _, step := range []struct {
		flags    string
		required bool
	}{
		{"--host-port 3000", false}, {"--allow-host example.test", true}, {"--consent never", false},
		{"--consent auto --remove-allow-host example.test --network internet", true}, {"--network lan", true}, {"--network offline", false}, {"--consent always", true},
	} {
		var got struct{ Permission struct{ Required bool } }
		if m.JSON(t, &got, strings.Fields("configure "+step.flags)...); got.Permission.Required != step.required {
			t.Errorf("after %s: %+v", step.flags, got)
		}
	}
}
