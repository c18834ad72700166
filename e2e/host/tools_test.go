package host

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// toolCase is what the contract says of a tool, written apart from the table that the product reads.
type toolCase struct {
	access string
	// acts is set for a tool that needs the lease and consent.
	acts      bool
	arguments args
}

const absent = "00000000-0000-4000-8000-000000000000"

var knownTools = map[string]toolCase{
	"computer_info":      {"read", false, nil},
	"desktop_screenshot": {"read", false, nil},
	"desktop_read":       {"read", false, args{"source": "tree"}},
	"browser_snapshot":   {"read", false, nil},
	"files_list":         {"read", false, nil},
	"files_read":         {"read", false, args{"path": "absent"}},
	"tail_logs":          {"read", false, args{"channel": "desktop"}},
	"computer_review":    {"read", false, nil},
	"task_list":          {"read", false, nil},
	"task_get":           {"read", false, args{"id": absent}},
	"workflow_list":      {"read", false, nil},
	"workflow_get":       {"read", false, args{"id": absent}},
	"workflow_analyze":   {"work", false, args{"id": absent}},
	"workflow_propose":   {"work", false, args{"id": absent, "expectedRevision": absent, "procedure": "p", "expectedResult": "r"}},
	"workflow_run":       {"work", true, args{"id": absent, "revision": absent}},
	"desktop_action":     {"work", true, move},
	"desktop_batch":      {"work", true, args{"actions": []args{{"action": "move", "x": 5, "y": 5}}}},
	"browser_action":     {"work", true, args{"action": "click", "ref": "e999999"}},
	"open_application":   {"work", true, args{"command": "no-such-program"}},
	"terminal_run":       {"work", true, args{"command": "true"}},
	"files_write":        {"work", true, args{"path": "access.txt", "text": ""}},
	"computer_selfcheck": {"work", true, nil},
	"task_start":         {"work", false, args{"id": absent}},
	"task_finish":        {"work", false, args{"id": absent, "outcome": "failure"}},
	"ask_owner":          {"work", false, args{"message": " "}},
	"control_release":    {"work", false, nil},
}

// toolCases fails the test unless the tools that a work grant lists are exactly those with a case.
func toolCases(t *testing.T, work *harness.Agent) map[string]toolCase {
	t.Helper()
	list, err := work.Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		if _, ok := knownTools[tool.Name]; !ok {
			t.Fatalf("%s has no case in knownTools", tool.Name)
		}
	}
	if len(list.Tools) != len(knownTools) {
		t.Fatalf("%d tools are listed, and %d have a case", len(list.Tools), len(knownTools))
	}
	return knownTools
}

func TestTheToolListSuitsEveryClient(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "never-started")
	work := m.Agent(t)
	cases := toolCases(t, work)
	list, _ := work.Session.ListTools(t.Context(), nil)
	if text, _ := json.Marshal(list); len(text) > 24_000 || len(list.Tools) > 40 {
		t.Errorf("%d tools take %d bytes", len(list.Tools), len(text))
	}
	reads := 0
	for _, tool := range list.Tools {
		c, hints := cases[tool.Name], tool.Annotations
		if !regexp.MustCompile(`^[a-z_]{1,18}$`).MatchString(tool.Name) || tool.Description == "" || len(tool.Description) > 2000 || tool.OutputSchema != nil {
			t.Errorf("%s: bad name, description or output schema", tool.Name)
		}
		if hints == nil || c.access == "read" && !hints.ReadOnlyHint || c.acts && hints.ReadOnlyHint || *hints.DestructiveHint != c.acts {
			t.Errorf("%s: untrue annotations %+v", tool.Name, hints)
		}
		if text, _ := json.Marshal(tool.InputSchema); len(text) > 5000 {
			t.Errorf("%s: Codex drops the descriptions of a schema of %d bytes", tool.Name, len(text))
		}
		lint(t, tool.Name, tool.InputSchema.(map[string]any))
		if c.access == "read" {
			reads++
		}
	}
	list, _ = m.Grant(t, "read").Connect(t).Session.ListTools(t.Context(), nil)
	for _, tool := range list.Tools {
		if cases[tool.Name].access != "read" || len(list.Tools) != reads {
			t.Errorf("a read grant lists %s among %d", tool.Name, len(list.Tools))
		}
	}
}

func lint(t *testing.T, where string, schema map[string]any) {
	for _, banned := range []string{"anyOf", "oneOf", "allOf", "const", "$defs", "$ref"} {
		if _, has := schema[banned]; has {
			t.Errorf("%s has %s", where, banned)
		}
	}
	switch schema["type"] {
	case "object":
		for name, member := range schema["properties"].(map[string]any) {
			lint(t, where+"."+name, member.(map[string]any))
		}
	case "array":
		lint(t, where+"[]", schema["items"].(map[string]any))
	case "string":
	case "integer", "number", "boolean":
		if schema["enum"] != nil {
			t.Errorf("%s has an enum that is not of strings", where)
		}
	default:
		t.Errorf("%s has the type %v", where, schema["type"])
	}
}
