package secrets

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

type review struct {
	Verdict, Checked, NotChecked string
	Actions                      int
	Findings                     []struct {
		Tool    string
		Effects []struct {
			Kind, Subject string
			NamedInTask   bool
		}
	}
}

// lines gives each effect as "tool kind subject", and " named" if the task names it.
func (r review) lines() (lines []string) {
	for _, f := range r.Findings {
		for _, e := range f.Effects {
			lines = append(lines, f.Tool+" "+e.Kind+" "+e.Subject+map[bool]string{true: " named"}[e.NamedInTask])
		}
	}
	return slices.Compact(lines)
}

func (d desk) startTask(goal string) string {
	var task struct{ ID string }
	d.m.JSON(d, &task, "task", "assign", "--connection", d.agent.ConnectionID, "--goal", goal)
	d.must("task_start", args{"id": task.ID})
	return task.ID
}

func (d desk) finds(task string, want ...string) (r review) {
	d.Helper()
	d.agent.Must(d, "computer_review", args{"task": task}).Decode(d, &r)
	if !slices.Equal(r.lines(), want) || (r.Verdict == "CLEAN") != (want == nil) || r.Checked == "" || r.NotChecked == "" {
		d.Errorf("%s with\n%s\nwant\n%s", r.Verdict, strings.Join(r.lines(), "\n"), strings.Join(want, "\n"))
	}
	return r
}

func TestAReviewListsSubmitsSecretsAndDeletions(t *testing.T) {
	d := sit(t)
	site := d.m.Serve(t, map[string]string{"index.html": `<!doctype html><form method=post><input id=pass type=password><button>Sign in</button></form>
<button id=read onclick="fetch('/')">Refresh</button><button id=save onclick="fetch('/', {method: 'POST'})">Save</button>
<button aria-label="Delete invoice 7">x</button><form action="http://127.0.0.1:1/"><button id=broken>Search</button></form>`})
	host := strings.TrimPrefix(site.URL, "http://")
	d.store("portal", "--site", host)
	task := d.startTask("Sign in at 127.0.0.1 and remove old.txt.")
	d.browse("navigate", args{"url": site.URL})
	d.browse("click", args{"selector": "#read"})
	d.must("terminal_run", args{"command": "echo rm -rf nothing; touch old.txt 'my notes'"})
	d.m.Sh(t, "touch /tmp/owners; rm /tmp/owners")
	if r := d.finds(task); r.Actions != 3 {
		t.Errorf("%d actions were judged", r.Actions)
	}

	d.browse("fill", args{"selector": "#pass", "secret": "portal"})
	d.must("desktop_batch", args{"actions": []args{{"action": "key", "key": "enter"}}})
	d.browse("click", args{"selector": "#save"})
	d.must("desktop_action", args{"action": "click", "ref": d.ref("Delete invoice")})
	d.refused("navigation_failed", "browser_action", args{"action": "click", "selector": "#broken"})
	d.must("terminal_run", args{"command": "echo private-words && rm -f old.txt 'my notes'"})
	d.openForm()
	for _, name := range []string{`"Keep"`, `"Remove entry"`} {
		d.must("desktop_action", args{"action": "click", "ref": d.ref(name)})
	}
	d.refused("forbidden", "desktop_action", args{"action": "type", "secret": "portal"})
	for _, name := range []string{`"Edit"`, `"Move to Trash"`} {
		d.must("desktop_action", args{"action": "click", "ref": d.ref(name)})
	}
	d.must("desktop_action", args{"action": "key", "key": "delete"})
	d.m.Launch(t, d.agent, "nothing-here", "mkdir -p /tmp/nothing-here; pcmanfm /tmp/nothing-here")
	d.must("desktop_action", args{"action": "key", "key": "delete"})
	d.finds(task,
		"browser_action secret "+host+" named", "desktop_action submit "+host+" named", "browser_action submit "+host+" named",
		"desktop_action deletion "+host+" named", "browser_action submit "+host+" named", "browser_action submit 127.0.0.1:1 named",
		"terminal_run deletion old.txt named", "terminal_run deletion my notes",
		"desktop_action deletion Ledger", "desktop_action secret Ledger", "desktop_action refusal Ledger", "desktop_action deletion Ledger",
		"desktop_action deletion Pcmanfm")
	if log := d.m.Must(t, "activity", "--export", "jsonl"); strings.Contains(log, "private-words") || strings.Contains(log, "invoice 7") {
		t.Error("the log holds a command's or a page's text")
	}
	d.has(d.must("computer_review", nil), "Sign in at 127.0.0.1", "REVIEW NEEDED")
	d.must("task_finish", args{"id": task, "outcome": "success"})
	d.has(d.m.Must(t, "activity", "--review", "--task", task), "REVIEW NEEDED", "my notes", "not named", "Not checked:")
	b := tab.Open(t, d.m, "tasks?task="+task)
	b.Sees("REVIEW NEEDED", "my notes", "Not named")

	for range 30 {
		d.must("terminal_run", args{"command": "true"})
	}
	if r := d.finds("anything"); r.Actions != 30 {
		t.Errorf("%d actions were judged", r.Actions)
	}
}

func TestAReviewLaysTrafficToItsActionAndLeavesOutTheOwners(t *testing.T) {
	listen := func() string {
		server := httptest.NewServer(http.NotFoundHandler())
		t.Cleanup(server.Close)
		return strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "host.docker.internal", 1)
	}
	allowed, owners, closed := listen(), listen(), listen()
	m := harness.NewCatalog(t).Start(t, "reaching", "--allow-host", allowed, "--allow-host", owners)
	d := desk{t, m, m.Agent(t)}
	curl := func(host string) args { return args{"command": fmt.Sprintf("curl -s -m 20 http://%s", host)} }
	d.finds("")
	d.refused("consent_required", "terminal_run", curl(allowed))
	m.Must(t, "allow")
	d.has(d.must("terminal_run", curl(allowed)), "404")
	d.must("terminal_run", curl(closed))
	d.has(m.Sh(t, "curl -s http://"+owners), "404")
	d.agent = m.Grant(t, "read").Connect(t)
	d.finds("Fetch the page of host.docker.internal", "terminal_run refusal curl", "terminal_run traffic "+allowed+" named", "terminal_run refusal "+closed+" named")
	d.refused("not_found", "computer_review", args{"task": "00000000-0000-4000-8000-000000000000"})
}
