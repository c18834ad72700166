package skills

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (p *portal) runArgs(invoice string, fromStep int) harness.Args {
	inputs := []harness.Args{{"name": "invoice", "value": invoice}, {"name": "customer", "value": "Acme"}, {"name": "amount", "value": "5"}}
	return harness.Args{"id": p.ID, "revision": p.Revision, "inputs": inputs, "fromStep": fromStep}
}

func TestRunsOfAReviewedWorkflow(t *testing.T) {
	p := newPortal(t)
	t.Run("an agent does the step that stopped, and resumes", func(t *testing.T) {
		agent := p.Agent(t)
		agent.Must(t, "browser_action", harness.Args{"action": "navigate", "url": p.url + "/new"})
		agent.Must(t, "browser_action", harness.Args{"action": "fill", "selector": "#invoice", "text": "R-1"})
		agent.Must(t, "browser_action", harness.Args{"action": "evaluate", "script": `customer.parentNode.outerHTML = "<label>Buyer <input id=buyer name=customer></label>"`})
		var r run
		stopped := agent.Must(t, "workflow_run", p.runArgs("R-1", 2))
		stopped.Decode(t, &r)
		equal(t, stopped.Text, fmt.Sprint(r.Outcome, r.Step, stopped.Picture(t).Bounds().Dx(), len(p.entered(t))), "stopped2 1280 0")
		agent.Must(t, "browser_action", harness.Args{"action": "fill", "selector": "#buyer", "text": "Acme"})
		agent.Must(t, "workflow_run", p.runArgs("R-1", 3)).Decode(t, &r)
		equal(t, "what was entered", fmt.Sprint(p.entered(t)), "[R-1;Acme;5;"+r.Outcome+";"+r.Outputs["confirmation"]+"]")
		agent.Must(t, "control_release", nil)
	})
	for _, name := range []string{"takeover", "deny"} {
		t.Run(name+" stops a batch", func(t *testing.T) {
			file, _ := invoices(t, 3)
			stop := func() { p.Must(t, "deny") }
			t.Cleanup(func() { p.Run("allow") })
			if name == "takeover" {
				b := tab.Open(t, p.Computer, "")
				stop = func() { takeControl(b) }
			}
			before := len(p.entered(t))
			p.Put(t, p.dir+"/hold", "INV-1")
			ended := p.inBackground("teach", "run", p.ID, "--inputs", file, "--again", "--json")
			p.awaitEntered(t, before+1)
			stop()
			p.Put(t, p.dir+"/hold", "")
			var batch struct{ Outcome string }
			output := <-ended
			must(t, json.Unmarshal([]byte(output.Stdout), &batch))
			equal(t, output.Stdout, fmt.Sprint(batch.Outcome, len(p.entered(t))-before), "paused1")
		})
	}
	t.Run("an import on another computer is unreviewed", func(t *testing.T) {
		var exported struct{ Dir string }
		p.JSON(t, &exported, "teach", "export", p.ID, "--dir", t.TempDir())
		other := p.Catalog.Init(t, "other")
		t.Cleanup(func() { other.Run("delete", "--yes") })
		var w workflow
		other.JSON(t, &w, "teach", "import", exported.Dir)
		equal(t, "the import", fmt.Sprint(w.Status, w.Reviewed, w.Words), fmt.Sprint("draft", false, p.Words))
		other.Refused(t, "not_reviewed", "teach", "run", w.ID)
	})
	t.Run("an edit takes the review back", func(t *testing.T) {
		agent, old := p.Agent(t), p.runArgs("R-2", 0)
		var draft workflow
		p.JSON(t, &draft, "teach", "edit", p.ID, "--optional", "amount")
		agent.Refused(t, "not_reviewed", "workflow_run", old)
		p.Refused(t, "revision_conflict", "teach", "confirm", p.ID, "--revision", p.Revision)
		p.Must(t, "teach", "confirm", p.ID, "--revision", draft.Revision)
		agent.Refused(t, "revision_conflict", "workflow_run", old)
	})
}

func TestTheOperatorSkillAndItsPrompts(t *testing.T) {
	m, project := harness.Shared(t), t.TempDir()
	m.Catalog.Must(t, "skill", "install", "--agent", "claude-code", "--dir", project)
	installed, err := os.ReadFile(filepath.Join(project, ".claude/skills/computer-mcp/SKILL.md"))
	must(t, err)
	source, err := os.ReadFile(filepath.Join(harness.Root, "skills/computer-mcp/SKILL.md"))
	must(t, err)
	equal(t, "the installed skill", string(installed), string(source))

	session := m.Agent(t).Session
	listed, err := session.ListPrompts(context.Background(), nil)
	must(t, err)
	equal(t, "the number of prompts", len(listed.Prompts), 4)
	for _, prompt := range listed.Prompts {
		got, err := session.GetPrompt(context.Background(), &mcp.GetPromptParams{Name: prompt.Name, Arguments: map[string]string{prompt.Arguments[0].Name: "the argument"}})
		must(t, err)
		if text := got.Messages[0].Content.(*mcp.TextContent).Text; !strings.Contains(text, "Call `computer_info` first") || !strings.HasSuffix(text, "the argument") {
			t.Errorf("%s is %q", prompt.Name, text)
		}
	}
}
