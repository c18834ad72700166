// Package desktop tests screenshots, actions, typing and settling on a real desktop, through MCP.
package desktop

import (
	"image"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// desk is a computer and an agent that works on it.
type desk struct {
	*harness.Computer
	agent *harness.Agent
}

func sharedDesk(t *testing.T) desk {
	m := harness.Shared(t)
	return desk{m, m.Agent(t)}
}

// effect is the text of an action's result, with the result.
type effect struct {
	Changed, Settled bool
	Text, Note       string
	Verified         *bool
	Window           harness.Window
	Width, Height    int
	Scale            float64
	result           harness.Result
}

func (d desk) act(t *testing.T, action args) effect {
	t.Helper()
	e := effect{result: d.agent.Must(t, "desktop_action", action)}
	e.result.Decode(t, &e)
	return e
}

func (d desk) click(t *testing.T, at image.Point) effect {
	t.Helper()
	return d.act(t, args{"action": "click", "x": at.X, "y": at.Y})
}

func (d desk) key(t *testing.T, key string) effect {
	t.Helper()
	return d.act(t, args{"action": "key", "key": key})
}

func (d desk) pointer(t *testing.T) image.Point {
	t.Helper()
	var info struct{ Pointer image.Point }
	d.agent.Must(t, "computer_info", nil).Decode(t, &info)
	return info.Pointer
}

// rest waits until the screen has stopped changing by itself.
func (d desk) rest(t *testing.T) {
	t.Helper()
	harness.Eventually(t, "the screen to rest", func() bool {
		e := d.act(t, args{"action": "wait", "ms": 300})
		return e.Settled && !e.Changed
	})
}

// page opens HTML in Chromium. Its script may call post(text).
func (d desk) page(t *testing.T, html string) *harness.Site {
	t.Helper()
	site := d.Serve(t, map[string]string{"index.html": `<title>Test page</title><body style="margin:0">
		<script>const post = body => fetch("/", {method: "POST", body})</script>` + html})
	d.Launch(t, d.agent, "Test page", "xdg-open "+site.URL)
	d.rest(t)
	return site
}

// take waits for the lines that a file gets next, and empties it.
func (d desk) take(t *testing.T, path string, lines int) (text string) {
	t.Helper()
	harness.Eventually(t, "a line in "+path, func() bool {
		text = d.Must(t, "exec", "--", "cat", path)
		return strings.Count(text, "\n") >= lines
	})
	d.Sh(t, ": > "+path)
	return strings.TrimSuffix(text, "\n")
}

// events is a window that logs the input that X gives it.
type events struct {
	desk
	harness.Window
	log string
}

func (d desk) events(t *testing.T) events {
	t.Helper()
	log := d.Sh(t, "mktemp")
	return events{d, d.Launch(t, d.agent, "Events", "exec stdbuf -oL xev -name Events -geometry 500x400 -event keyboard -event button >> "+log), log}
}

// read returns the presses and releases so far, such as "+Control_L +a -a -Control_L +button1 -button1".
func (e events) read(t *testing.T) string {
	t.Helper()
	return e.Sh(t, `sed -nE 's/^(Key|Button)Press.*/+/p; s/^(Key|Button)Release.*/-/p; s/.*keysym 0x[0-9a-f]+, ([^)]+)\).*/\1 /p; s/.*, button ([0-9]+),.*/button\1 /p' `+e.log+` | tr -d '\n'`)
}

// expect waits for exactly these events, and forgets them.
func (e events) expect(t *testing.T, want string) {
	t.Helper()
	var got string
	harness.Eventually(t, "the events "+want, func() bool {
		got = e.read(t)
		return len(got) >= len(want) || !strings.HasPrefix(want, got)
	})
	if got != want {
		t.Errorf("the window got %q, want %q", got, want)
	}
	e.Sh(t, ": > "+e.log)
}
