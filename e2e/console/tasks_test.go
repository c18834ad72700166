package console

import (
	"context"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// markup would add an element and run a script if any page took it for HTML.
const markup = `<img id=injected src=x onerror=window.ran=1>`

func staysText(t *testing.T, b *tab.Tab) {
	t.Helper()
	b.Sees(markup)
	equal(t, "what markup did", b.Text(`document.querySelector("#injected")?.outerHTML ?? (window.ran ? "it ran" : "")`), "")
}

// copied waits for the first text on a new browser's clipboard.
func copied(t *testing.T, b *tab.Tab) string {
	t.Helper()
	harness.Eventually(t, "something to be copied", func() bool { return b.Clipboard() != "" })
	return b.Clipboard()
}

// connect brings an agent in under a label.
func connect(t *testing.T, m *harness.Computer, label string) *harness.Agent {
	t.Helper()
	var c harness.Connection
	m.JSON(t, &c, "connection", "create", label, "--access", "work")
	return c.Connect(t)
}

func TestATaskFromAssignmentToVerdict(t *testing.T) {
	m := harness.Shared(t)
	agent := connect(t, m, "task-taker")
	b := tab.Open(t, m, "tasks")
	assign := func(goal string) harness.Args {
		b.Click("Tasks")
		b.Click("Assign task")
		b.Fill("Goal", goal)
		b.Fill("Expected result", "A file named done")
		b.Fill("Connection", "task-taker")
		b.Click("Assign")
		b.Until(`location.search && !document.querySelector("dialog")`)
		return harness.Args{"id": b.Text(`new URLSearchParams(location.search).get("task")`)}
	}
	shows := func(text string) {
		t.Helper()
		b.Until(`document.querySelector("article").innerText.includes(` + tab.Quote(text) + `)`)
	}
	stored := func(task harness.Args) (s struct{ State, Verdict, Reason string }) {
		agent.Must(t, "task_get", task).Decode(t, &s)
		return s
	}

	task := assign("Make a file " + markup)
	id := task["id"].(string)
	shows("Queued")
	b.Click("Copy request")
	if request := copied(t, b); !strings.Contains(request, id) || !strings.Contains(request, "A file named done") {
		t.Fatalf("the copied request is %q", request)
	}
	agent.Must(t, "task_start", task)
	shows("Running")
	b.Lacks("Your check")
	agent.Must(t, "terminal_run", harness.Args{"command": "touch /tmp/done"})
	shows("terminal_run")
	agent.Must(t, "task_finish", harness.Args{"id": id, "outcome": "success", "summary": "I made it. " + markup})
	shows("Reported success")
	shows("I made it. " + markup)
	staysText(t, b)
	b.Until(`document.querySelector("article img")?.naturalWidth === 1280`)
	equal(t, "the verdict before the owner's check", stored(task).Verdict, "")

	b.Sees("Your check")
	b.Click("Mark rejected")
	b.Fill("Reason", "It is in the wrong folder")
	b.ClickIn("dialog", "Mark rejected")
	shows("It is in the wrong folder")
	equal(t, "the verdict and its reason", stored(task).Verdict+": "+stored(task).Reason, "rejected: It is in the wrong folder")
	b.Click("Change")
	b.Click("Mark checked")
	shows("Checked")
	equal(t, "the verdict", stored(task).Verdict, "checked")

	task = assign("Never mind")
	b.Click("Cancel task")
	b.ClickIn("dialog", "Cancel task")
	shows("Cancelled")
	equal(t, "the state", stored(task).State, "cancelled")
}

// ask calls ask_owner, and returns a function that waits for the question to be settled.
func ask(t *testing.T, agent *harness.Agent, args harness.Args) func() string {
	settled := make(chan string, 1)
	go func() {
		for {
			r, err := agent.Try(context.Background(), "ask_owner", args)
			if err != nil || !strings.Contains(r.Text, `"pending"`) {
				settled <- r.Text
				return
			}
		}
	}()
	return func() string {
		var outcome struct{ State, Answer string }
		harness.Result{Text: <-settled}.Decode(t, &outcome)
		return strings.TrimSpace(outcome.State + " " + outcome.Answer)
	}
}

func TestAQuestionReachesTheOwnerOnAnyPage(t *testing.T) {
	m := harness.Shared(t)
	agent := connect(t, m, "asker")
	b := tab.Open(t, m, "")

	outcome := ask(t, agent, harness.Args{"message": "Which colour? " + markup})
	b.Sees("asker has a question")
	staysText(t, b)
	b.Fill("Your answer", "Blue")
	b.Click("Computers")
	b.Click("Send answer")
	equal(t, "what the agent learns", outcome(), "answered Blue")
	b.Lacks("Which colour?")

	outcome = ask(t, agent, harness.Args{"message": "Please log in", "need": "takeover"})
	b.Click("Go to Screen")
	b.Until("location.href === " + tab.Quote(m.ConsoleURL))
	b.Click("Decline")
	equal(t, "what the agent learns", outcome(), "declined")
}
