package skills

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const order = `{"title": "Order <b>parts</b>", "goal": "Parts are ordered", "parameters": [{"name": "count", "description": ""}, {"name": "unit", "description": ""}], "steps": [
  {"action": "type", "target": {"role": "textbox", "name": "Count"}, "value": "{{count}} {{unit}}"},
  {"action": "select", "target": {"role": "combobox", "name": "Size"}, "value": "Large"},
  {"action": "click", "target": {"role": "link", "name": "Help"}},
  {"action": "click", "target": {"role": "button", "name": "Send", "row": "Bolts"}}]}`

func TestEditingAnImportedSkillInTheConsole(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "idle")
	b := tab.Open(t, m, "teach")
	b.Sees("No skills yet")
	b.Eval(`((input, data) => {
	  data.items.add(new File([`+tab.Quote(order)+`], "workflow.json"))
	  input.files = data.files
	  input.dispatchEvent(new Event("change"))
	})(document.querySelector("#import"), new DataTransfer())`, nil)
	b.Sees("Order <b>parts</b>", "Imported")
	b.Click("Review updated proposal")
	change := func(menu, item, label, text, shows string) {
		t.Helper()
		b.Click(menu)
		if item != "" {
			b.Click(item)
		}
		if label != "" {
			b.Fill(label, text)
			b.Click("Save")
		}
		b.Sees(shows)
	}
	change("Change step 3", "Remove", "", "", "Removed step")
	change("Change step 2", "Make a parameter", "Parameter's name", "Size", "Choose size in")
	change("Change step 3", "Make a parameter", "Parameter's name", "part", "in the row of part")
	change("Change step 3", "Edit", "Target's text", "Order", `the "Order" button`)
	change("Change step 2", "Move up", "", "", "step 1: Choose")
	change("Change unit", "Use a fixed value", "Value", "kg", ` kg"`)
	change("Change size", "Make it optional", "", "", `optional parameters is now "size"`)
	change("Set the start URL", "", "Start URL", "http://localhost/order?for={{part}}", "Begin at http://localhost/order?for=")

	id := b.Text(`new URLSearchParams(location.search).get("skill")`)
	m.Must(t, "teach", "edit", id, "--check-file", "order.pdf")
	b.Sees("There is a newer revision")
	b.Lacks("Confirm review")
	b.Click("Show it")
	b.Sees("order.pdf")
	b.Click("Confirm review")
	b.Sees("Try with new inputs")
	var w workflow
	m.JSON(t, &w, "teach", "show", id)
	equal(t, "the reviewed steps", w.Status+"\n"+strings.Join(w.Words, "\n"), `ready
Choose {{size}} in the "Size" drop-down
Fill the "Count" field with "{{count}} kg"
Click the "Order" button in the row of {{part}}`)

	b.Click("More for this skill")
	b.Click("Delete")
	b.ClickIn("dialog", "Delete")
	b.Sees("No skills yet")
}
