package display

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// reviewed imports a workflow with these members, and returns a function that runs it as the agent.
func reviewed(t *testing.T, m *harness.Computer, a *harness.Agent, members harness.Args) func() string {
	members["format"], members["title"], members["goal"] = 1, "Test", "Test"
	text, err := json.Marshal(members)
	must(t, err)
	file := filepath.Join(t.TempDir(), "workflow.json")
	must(t, os.WriteFile(file, text, 0o600))
	var w struct{ ID, Revision string }
	m.JSON(t, &w, "teach", "import", file)
	m.JSON(t, &w, "teach", "confirm", w.ID, "--revision", w.Revision)
	return func() string { return a.Call(t, "workflow_run", harness.Args{"id": w.ID, "revision": w.Revision}).Text }
}

func TestAReplayMeetsTheSameGuards(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	notes := d.open(a, "Notes", "notes")
	_, typed := d.terminal(a)
	shell := harness.Args{"app": "XTerm", "window": "shell"}
	for want, step := range map[string]harness.Args{
		"gets no keys":  act("key", "key", "x", "target", shell),
		"no clicks":     act("type", "value", "x", "target", shell),
		"has the key":   act("click", "target", harness.Args{"app": "XTerm", "window": "shell", "role": "titlebar", "name": "Close"}),
		"is not opened": act("open", "value", "sh\n-c\ntrue"),
		"browser tools": act("navigate", "value", "about:blank"),
	} {
		contains(t, reviewed(t, m, a, harness.Args{"steps": []any{step}})(), "forbidden", "Nothing was sent", want)
	}
	if typed() != "" {
		t.Errorf("the terminal got %q", typed())
	}

	run := reviewed(t, m, a, harness.Args{
		"steps":  []any{act("key", "key", "x", "target", harness.Args{"app": "Notes", "window": "notes"})},
		"checks": []any{harness.Args{"kind": "file_exists", "text": "made"}},
	})
	contains(t, run(), "the files tools are off")
	harness.Eventually(t, "the allowed key", func() bool { return d.pressed(notes) == 1 })
	m.Must(t, "configure", "--tools", "files")
	a.Must(t, "files_write", harness.Args{"path": "made", "text": "x"})
	contains(t, run(), `"completed"`)
}
