package bench

import (
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// consoleTimer runs before each page, and notes the first frame that has the element which the address names.
const consoleTimer = `{
  const look = () => document.querySelector(decodeURIComponent(location.hash.slice(1)) || "html") ? window.shownAt = performance.now() : requestAnimationFrame(look)
  requestAnimationFrame(look)
}`

// BenchmarkConsole times each page from the start of its load to the first frame with its data.
func BenchmarkConsole(b *testing.B) {
	m := harness.NewCatalog(b).Start(b, "console")
	m.Grant(b, "work")
	for range 20 {
		m.Must(b, "task", "assign", "--goal", "Sort the receipts", "--connection", "work-agent")
	}
	m.Sh(b, "cd /workspace && seq 5000 | xargs touch")
	m.FillActivity(b, 100_000)
	browser := tab.Open(b, m, "tasks")
	browser.Call("Page.addScriptToEvaluateOnNewDocument", tab.Params{"source": consoleTimer})
	var rows []row
	for _, page := range []struct{ name, path, shown string }{
		{"Screen", "", "[data-live=true]"},
		{"Tasks, 20", "tasks", "article"},
		{"Files, 5,000", "files", "tbody"},
		{"Terminal", "terminal", ".xterm-rows .xterm-bold"},
		{"Connect agent", "connect", ".snippet"},
		{"Activity, 100,000 rows", "activity", "tbody"},
		{"Activity, a search for the oldest of 100,000 rows", "activity?search=file-1.txt", "tbody"},
		{"Computers", "../../computers", ".computer img"},
	} {
		r := row{name: "Load of " + page.name, note: "its data is on the page"}
		for range 7 {
			browser.Go("about:blank")
			browser.Go(m.ConsoleURL + page.path + "#" + page.shown)
			browser.Until("window.shownAt")
			var milliseconds float64
			browser.Eval("shownAt", &milliseconds)
			r.ours = append(r.ours, time.Duration(milliseconds*float64(time.Millisecond)))
		}
		rows = append(rows, r)
	}
	report(rows...)
}
