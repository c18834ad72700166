package skills

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const canary = "canary7391"

// absent looks for a value in every file of the catalog, which has the store, the logs and the exports, and in the guest's logs.
func absent(t *testing.T, m *harness.Computer, value string, texts ...string) {
	t.Helper()
	must(t, filepath.WalkDir(m.Catalog.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(value)) {
			t.Errorf("%s holds %q", path, value)
		}
		return err
	}))
	for _, text := range append(texts, m.Must(t, "logs", "desktop"), m.Must(t, "logs", "browser")) {
		if strings.Contains(text, value) {
			t.Errorf("%q is in %s", value, text)
		}
	}
}

func takeControl(b *tab.Tab) {
	b.Click("Take control")
	b.Sees("Agents wait until you release it")
}

// clickThrough clicks where a picture of the computer's screen shows an element of its page.
func clickThrough(t *testing.T, m *harness.Computer, b *tab.Tab, picture, element string) {
	t.Helper()
	script := fmt.Sprintf(`(b => (screenX + b.x + 30) + ", " + (screenY + outerHeight - innerHeight + b.y + b.height / 2))(document.querySelector(%q).getBoundingClientRect())`, element)
	var result struct{ Content []struct{ Text string } }
	m.JSON(t, &result, "call", "browser_action", tab.Quote(harness.Args{"action": "evaluate", "script": script}))
	var place struct{ Value string }
	must(t, json.Unmarshal([]byte(result.Content[0].Text), &place))
	var at struct{ X, Y float64 }
	b.Until(fmt.Sprintf(`document.querySelector(%q)?.clientHeight > 100`, picture))
	b.Eval(fmt.Sprintf(`((b, x, y) => ({x: b.x + x * b.width / 1280, y: b.y + y * b.width / 1280}))(document.querySelector(%q).getBoundingClientRect(), %s)`, picture, place.Value), &at)
	b.Do(chromedp.MouseClickXY(at.X, at.Y))
}

func TestThePracticeTaskFromTakeControlToMarkChecked(t *testing.T) {
	m := harness.Shared(t)
	var c harness.Connection
	m.JSON(t, &c, "connection", "create", "analyst", "--access", "work")
	agent, b := c.Connect(t), tab.Open(t, m, "teach")
	t.Cleanup(func() { m.Run("teach", "cancel") })
	save := func(label, text string) {
		t.Helper()
		b.Fill(label, text)
		b.Click("Save")
		b.Until(`!document.querySelector("dialog")`)
	}

	b.Click("Practice task")
	b.Click("Record video too")
	b.Click("Start demonstration")
	b.Sees("Recording “Save a project note”")
	takeControl(b)
	agent.Refused(t, "computer_busy", "desktop_screenshot", nil)
	agent.Refused(t, "computer_busy", "browser_snapshot", nil)
	const screen = ".screen-picture canvas"
	clickThrough(t, m, b, screen, "#project")
	b.Keys(canary + "x\b")
	clickThrough(t, m, b, screen, "#note")
	b.Keys("call " + canary)
	clickThrough(t, m, b, screen, "#save-note")
	b.Sees(`Click the "Save note" button`)
	m.Must(t, "call", "browser_action", `{"action": "wait", "text": "Note saved"}`)
	b.Click("Finish demonstration")
	b.Sees("Needs review", `Fill the "Project name" field with project_name`)
	id := harness.Args{"id": b.Text(`new URLSearchParams(location.search).get("skill")`)}
	b.Click("Play video")
	b.Until(`document.querySelector("dialog video")?.videoWidth > 0`)
	b.Click("Close")

	private := func() {
		t.Helper()
		agent.Refused(t, "forbidden", "workflow_analyze", id)
		if text := agent.Must(t, "workflow_get", id).Text; strings.Contains(text, "Save note") {
			t.Fatalf("an agent reads steps that were not shared: %s", text)
		}
	}
	private()
	b.Click("Allow agent analysis")
	b.Sees("The video shows what you typed")
	b.Click("Allow")
	b.Click("Copy analysis request")
	b.Sees("Copied")
	equal(t, "whether the request names the workflow", strings.Contains(b.Clipboard(), id["id"].(string)), true)
	analysis := agent.Must(t, "workflow_analyze", id)
	equal(t, analysis.Text, fmt.Sprint(len(analysis.Raw.Content)-1, analysis.Picture(t).Bounds().Size()), "3 (640,400)")
	var source struct{ SourceRevision string }
	analysis.Decode(t, &source)
	proposal := harness.Args{
		"id": id["id"], "expectedRevision": source.SourceRevision, "procedure": "Fill in both fields, then save.", "expectedResult": "The note is saved.",
		"uncertainties": []string{"It replaces the last note."},
		"parameters":    []harness.Args{{"name": "project", "description": "The project"}, {"name": "next_step", "description": "What to do next"}},
	}
	agent.Must(t, "workflow_propose", proposal)
	agent.Refused(t, "revision_conflict", "workflow_propose", proposal)
	b.Sees("Proposed by analyst")
	b.Click("Revoke analysis")
	b.Sees("Allow agent analysis")
	private()

	b.Click("Review updated proposal")
	b.Sees("What this draft changed", "It replaces the last note.", `Fill the "Project name" field with project`)
	b.Click("Change next_step")
	b.Click("Rename")
	save("Name", "To do")
	b.Click("Add check")
	save("Text", "Note saved")
	b.Click("Add output")
	b.Fill("Name", "saved")
	b.Until(`document.querySelector("dialog img")?.naturalWidth && !document.querySelector("dialog").getAnimations().length`)
	clickThrough(t, m, b, "dialog img", "#saved-project")
	b.Click("Save")
	b.Sees("Read saved from")
	b.Click("Confirm review")

	b.Click("Export SKILL.md")
	b.Sees("are in this folder")
	exported, err := os.ReadFile(filepath.Join(b.Text(`document.querySelector("dialog .snippet pre").innerText`), "SKILL.md"))
	must(t, err)
	b.Click("Close")
	var w workflow
	agent.Must(t, "workflow_get", id).Decode(t, &w)
	equal(t, "the status", fmt.Sprint(w.Status, " ", w.Reviewed), "ready true")
	for _, pin := range []string{m.ComputerID, m.WorkspaceID, w.ID, w.Revision} {
		equal(t, "whether the export is pinned to "+pin, bytes.Contains(exported, []byte(pin)), true)
	}

	b.Click("Try with new inputs")
	b.Fill("project", "Apollo")
	b.Fill("to_do", "Book the launch")
	b.Click("Run now")
	b.Until(`/Completed in.*saved\s+Apollo/s.test(document.querySelector("article").innerText)`)
	b.Fill("project", "Gemini")
	b.Fill("Connection", "analyst")
	b.Click("Do the reviewed task")
	b.Sees("Pinned to revision " + w.Revision[:8])
	taskID := b.Text(`new URLSearchParams(location.search).get("task")`)
	var task struct {
		Verdict  string
		Workflow struct {
			ID, Revision string
			Inputs       map[string]string
		}
	}
	agent.Must(t, "task_get", harness.Args{"id": taskID}).Decode(t, &task)
	agent.Must(t, "task_start", harness.Args{"id": taskID})
	var inputs []harness.Args
	for name, value := range task.Workflow.Inputs {
		inputs = append(inputs, harness.Args{"name": name, "value": value})
	}
	var r run
	agent.Must(t, "workflow_run", harness.Args{"id": task.Workflow.ID, "revision": task.Workflow.Revision, "inputs": inputs}).Decode(t, &r)
	equal(t, "the run "+r.Reason, r.Outcome+" "+r.Outputs["saved"], "completed Gemini")
	agent.Must(t, "task_finish", harness.Args{"id": taskID, "outcome": "success", "summary": "The note is saved."})
	b.Click("Mark checked")
	b.Sees("Checked")
	agent.Must(t, "task_get", harness.Args{"id": taskID}).Decode(t, &task)
	equal(t, "the verdict", task.Verdict, "checked")
	absent(t, m, canary, analysis.Text, m.Must(t, "teach", "show", w.ID, "--json"))
}
