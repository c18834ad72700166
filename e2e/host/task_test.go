package host

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

type task struct {
	ID, State, Verdict, Reason, Request, ScreenType string
	Attempts                                        int
	Calls                                           []activity
}

func assign(t *testing.T, m *harness.Computer, a *harness.Agent) (made task) {
	t.Helper()
	m.JSON(t, &made, "task", "assign", "--connection", a.ConnectionID, "--goal", "Move the pointer", "--expected", "It is in the corner")
	return made
}

func show(t *testing.T, m *harness.Computer, id string) (shown task) {
	t.Helper()
	m.JSON(t, &shown, "task", "show", id)
	return shown
}

func TestATaskFromAssignmentToTheOwnersVerdict(t *testing.T) {
	m := shared(t)
	a, stranger := m.Agent(t), m.Agent(t)
	m.Refused(t, "conflict", "task", "assign", "--connection", m.Grant(t, "read").ConnectionID, "--goal", "x")
	made := assign(t, m, a)
	id := args{"id": made.ID}
	if made.State != "queued" || !strings.Contains(made.Request, made.ID) || workState(t, m, a.Connection) != "assigned" {
		t.Fatalf("got %+v", made)
	}
	if !strings.Contains(a.Must(t, "task_list", nil).Text, made.ID) || strings.Contains(stranger.Must(t, "task_list", nil).Text, made.ID) {
		t.Error("a task is listed for its connection alone")
	}
	stranger.Refused(t, "not_found", "task_get", id)
	stranger.Refused(t, "forbidden", "task_start", id)
	a.Refused(t, "conflict", "task_finish", args{"id": made.ID, "outcome": "success"})

	a.Must(t, "task_start", id)
	stranger.Refused(t, "computer_busy", "desktop_action", move)
	m.Refused(t, "conflict", "task", "check", made.ID, "--verdict", "checked")
	a.Refused(t, "conflict", "task_start", args{"id": assign(t, m, a).ID})
	a.Must(t, "desktop_action", move)
	a.Must(t, "task_finish", args{"id": made.ID, "outcome": "success", "summary": "Moved"})
	stranger.Must(t, "desktop_action", move)

	done := show(t, m, made.ID)
	moves := 0
	for _, call := range done.Calls {
		if call.Tool == "desktop_action" {
			moves++
		}
	}
	if done.State != "reported_success" || done.Verdict != "" || done.ScreenType != "image/png" || moves != 1 {
		t.Fatalf("after the report: %+v", done)
	}
	m.Must(t, "task", "check", made.ID, "--verdict", "rejected", "--reason", "Wrong corner")
	if got := a.Must(t, "task_get", id).Text; !strings.Contains(got, `"rejected"`) || !strings.Contains(got, "Wrong corner") {
		t.Errorf("the agent reads %s", got)
	}
	a.Refused(t, "conflict", "task_start", id)
}

func TestAnAttemptIsInterruptedResumedAndCancelled(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	id := assign(t, m, a).ID
	a.Must(t, "task_start", args{"id": id})
	_ = a.Session.Close()
	harness.Eventually(t, "the interruption", func() bool { return show(t, m, id).State == "interrupted" })

	a = a.Connect(t)
	a.Must(t, "task_start", args{"id": id})
	kill(t, daemonPID(t, m.Catalog))
	a.Must(t, "computer_info", nil)
	if got := show(t, m, id); got.State != "interrupted" || got.Attempts != 2 {
		t.Fatalf("after a crash: %+v", got)
	}
	a.Must(t, "task_start", args{"id": id})
	holding := beginAndSee(t, m, a, "desktop_action", holdShift)
	m.Must(t, "task", "cancel", id)
	wantCode(t, holding(), "cancelled")
	a.Refused(t, "conflict", "task_finish", args{"id": id, "outcome": "success"})

	id = assign(t, m, a).ID
	a.Must(t, "task_start", args{"id": id})
	a.Must(t, "task_finish", args{"id": id, "outcome": "uncertain"})
	if got := show(t, m, id).State; got != "failed" {
		t.Errorf("an uncertain report gave %s", got)
	}
}

func waitingQuestion(t *testing.T, m *harness.Computer) string {
	t.Helper()
	var questions []struct{ ID string }
	harness.Eventually(t, "the question", func() bool { m.JSON(t, &questions, "question", "list"); return len(questions) == 1 })
	return questions[0].ID
}

func wantText(t *testing.T, r harness.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.Text, part) {
			t.Fatalf("%s lacks %s", r.Text, part)
		}
	}
}

func TestTheAgentLearnsWhatCameOfAQuestion(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	asking := begin(t, a, "ask_owner", args{"message": "Which colour?"})
	id := waitingQuestion(t, m)
	m.Must(t, "question", "answer", id, "Green")
	wantText(t, asking(), `"answered"`, "Green")
	m.Grant(t, "read").Connect(t).Refused(t, "not_found", "task_get", args{"id": id})

	asking = begin(t, a, "ask_owner", args{"message": "Please sign in", "need": "takeover"})
	waitingQuestion(t, m)
	m.Must(t, "call", "--take", "control_release")
	wantText(t, asking(), `"released"`)

	asking = begin(t, a, "ask_owner", args{"message": "May I?"})
	id = waitingQuestion(t, m)
	kill(t, daemonPID(t, m.Catalog))
	wantCode(t, asking(), "outcome_unknown")
	asking = begin(t, a, "task_get", args{"id": id})
	m.Must(t, "question", "decline", id)
	wantText(t, asking(), `"declined"`)
}
