package display

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTheConsoleOnTheSameDesktop(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	b := tab.Open(t, m, "activity", chromedp.Flag("headless", false), chromedp.Flag("ozone-platform", "x11"), chromedp.Env(d.env...))
	d.await(a, "Activity")
	a.Refused(t, "forbidden", "desktop_action", act("key", "key", "tab"))
	b.Until(`!document.querySelector("nav").textContent.match(/Files|Terminal|Network/)`)

	b.Click("Computers")
	b.Sees("Your own desktop, on " + d.name)
	d.await(a, "Computers")
	a.Refused(t, "forbidden", "desktop_action", act("key", "key", "tab"))
	b.Click("More for desk")
	b.Click("Settings")
	b.Click("File tools, in a workspace of the computer's own")
	b.Fill("Windows that get no keys or clicks", "xterm\ntitle:my bank")
	b.Click("Save")
	b.Sees("Saved the settings")
	b.Until(`document.querySelector("nav").textContent.includes("Files")`)
	var status struct {
		Display struct{ Tools, Guarded []string }
	}
	if m.JSON(t, &status, "status"); fmt.Sprintf("%q", status.Display) != `{["files"] ["xterm" "title:my bank"]}` {
		t.Errorf("the settings are %q", status.Display)
	}
}

func TestTheBrowserToolsKeepToTheCatalog(t *testing.T) {
	d := newDesk(t)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<title>Page</title><h1>Hello") }))
	defer site.Close()
	m, a := d.start("--tools", "browser")
	a.Must(t, "browser_action", harness.Args{"action": "navigate", "url": site.URL})
	contains(t, a.Must(t, "browser_snapshot", nil).Text, "Hello")
	m.Must(t, "stop")
	if left, _ := os.ReadDir(d.home); len(left) > 0 {
		t.Errorf("the home folder has gained %v", left)
	}
}
