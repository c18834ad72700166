package teach

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/teach/lesson"
)

func TestEveryDoubleClickArrivesAsOne(t *testing.T) {
	l := lesson.Open(t, map[string]string{"index.html": `<title>Drive</title><h1>Drive</h1><ul ondblclick="did(event.target.textContent)"><li>Alpha<li>Beta<li>Beta old</ul>`})
	l.Teach(func() {
		at := l.Spot(`listitem "Alpha"`)
		l.Act("click", "x", at.X, "y", at.Y, "clicks", 2)
		l.Did()
	})
	l.Confirm("--parameter", "1.name=item")
	for _, item := range []string{"Beta", "Beta old", "Alpha", "Beta"} {
		l.Sh(t, ": > "+l.Site.Dir+"/posted")
		if run := l.Replay("item=" + item); run.Outcome != "completed" || l.Did() != item {
			t.Errorf("for %s, the page reports %q after %+v", item, l.Site.Posted(t), run)
		}
	}
}
