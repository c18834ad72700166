// Package reading tests desktop_read, acting by ref, open_application and computer_selfcheck.
package reading

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// desk is an agent at a computer.
type desk struct {
	*testing.T
	computer *harness.Computer
	agent    *harness.Agent
}

// sit takes the shared computer, and closes the windows that are open when the test ends.
func sit(t *testing.T) desk {
	m := harness.Shared(t)
	d := desk{t, m, m.Agent(t)}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen:\n%s", d.agent.Call(t, "desktop_read", nil).Text)
		}
		harness.Eventually(t, "the windows to close", func() bool {
			open := d.windows()
			for _, w := range open {
				m.Run("exec", "--", "sh", "-c", fmt.Sprintf("kill -KILL %d", w.PID))
			}
			return len(open) == 0
		})
	})
	return d
}

type window struct {
	ID, PID    int
	Title, App string
	Active     bool
	Box        struct{ X, Y, Width, Height int }
}

func (d desk) windows() []window {
	var info struct{ Windows []window }
	d.agent.Must(d, "computer_info", nil).Decode(d, &info)
	return info.Windows
}

type opening struct {
	Outcome, Stderr, Signal, Log, Note string
	ExitCode                           *int
	Window                             window
}

func (d desk) start(command string, arguments ...string) (o opening) {
	d.Helper()
	d.agent.Must(d, "open_application", args{"command": command, "args": append([]string{}, arguments...)}).Decode(d, &o)
	return o
}

// open starts a program and returns its window, however long a loaded machine takes to show it.
func (d desk) open(command string, arguments ...string) window {
	d.Helper()
	before := len(d.windows())
	o := d.start(command, arguments...)
	if o.Outcome == "no_window" && o.ExitCode == nil {
		harness.Eventually(d, "the window of "+command, func() bool { return len(d.windows()) > before })
		return d.windows()[0]
	}
	if o.Outcome != "opened" {
		d.Fatalf("%s: %+v", command, o)
	}
	return o.Window
}

func (d desk) read(request args) string {
	d.Helper()
	return d.agent.Must(d, "desktop_read", request).Text
}

// line is one element of an outline.
type line struct {
	text, ref string
	x, y      int
	placed    bool
}

var (
	refPattern   = regexp.MustCompile(`\[ref=(e\d+)\]`)
	placePattern = regexp.MustCompile(` \((\d+),(\d+)\)$`)
)

func lines(outline string) (all []line) {
	for text := range strings.Lines(outline) {
		l := line{text: strings.TrimSpace(text)}
		if m := refPattern.FindStringSubmatch(l.text); m != nil {
			l.ref = m[1]
		}
		if m := placePattern.FindStringSubmatch(l.text); m != nil {
			l.x, _ = strconv.Atoi(m[1])
			l.y, _ = strconv.Atoi(m[2])
			l.placed = true
		}
		all = append(all, l)
	}
	return all
}

// findIn waits until a reading has a line that begins so.
func (d desk) findIn(request args, start string) (found line) {
	d.Helper()
	harness.Eventually(d, "the line "+start, func() bool {
		for _, found = range lines(d.read(request)) {
			if strings.HasPrefix(found.text, start) {
				return true
			}
		}
		return false
	})
	return found
}

func (d desk) find(start string) line {
	d.Helper()
	return d.findIn(nil, start)
}

type effect struct {
	Changed  bool
	Verified *bool
}

func (d desk) act(action args) (e effect) {
	d.Helper()
	action["screenshot"] = false
	d.agent.Must(d, "desktop_action", action).Decode(d, &e)
	return e
}

func (d desk) click(start string) {
	d.Helper()
	d.act(args{"action": "click", "ref": d.find(start).ref})
}

// refuses clicks a ref, which has to fail with the code and name the cause.
func (d desk) refuses(ref, code, cause string) {
	d.Helper()
	d.has(d.agent.Refused(d, code, "desktop_action", args{"action": "click", "ref": ref}).Message, cause)
}

func (d desk) has(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (d desk) lacks(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			d.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// patience is a waitFor timeout for text that is sure to come.
const patience = 45_000
