// Package lesson teaches a computer a task as its owner would, and replays it on pages that change from run to run.
package lesson

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

//go:embed vary.js
var vary string

// Lesson is one workflow on one site.
type Lesson struct {
	testing.TB
	*harness.Computer
	Site *harness.Site
	Workflow
	// Printed is the workflow as it was last printed.
	Printed string
	hand    *Hand
}

// Workflow is what `teach` prints of one.
type Workflow struct {
	ID, Revision, StartURL string
	Parameters             []struct{ Name string }
	Uncertainties          []string
	Steps                  []struct {
		Action, Value, Key, Expect string
		Target                     struct {
			Role, Name, Row string
			Frames          []string
		}
	}
}

// Run is what `teach run` prints.
type Run struct {
	Outcome, Code, Reason, Doing string
	Step                         int
	Committed                    bool
	Ms                           float64
	Outputs                      map[string]string
}

// Open serves pages, each with vary.js, and shows index.html as it is taught.
func Open(t testing.TB, pages map[string]string) *Lesson {
	l := &Lesson{TB: t, Computer: harness.Shared(t)}
	files := map[string]string{"seed": "0"}
	for name, page := range pages {
		files[name] = "<!doctype html><script>" + vary + "</script>" + page
	}
	if pages != nil {
		l.Site = l.Serve(t, files)
		l.Browse("navigate", "url", l.Site.URL+"/index.html")
	}
	return l
}

// Call calls a tool as the owner, with arguments given as a name and its value.
func (l *Lesson) Call(tool string, pairs ...any) string {
	l.Helper()
	args := harness.Args{}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		args[pairs[0].(string)] = pairs[1]
	}
	text, _ := json.Marshal(args) // They are strings and numbers.
	return l.Must(l, "call", tool, string(text))
}

// Browse performs a browser action.
func (l *Lesson) Browse(action string, pairs ...any) {
	l.Helper()
	l.Call("browser_action", append(pairs, "action", action)...)
}

// Act performs a desktop action.
func (l *Lesson) Act(action string, pairs ...any) {
	l.Helper()
	l.Call("desktop_action", append(pairs, "action", action, "screenshot", false)...)
}

// Spot waits for a line of the screen's outline that starts with the pattern, and returns its point.
func (l *Lesson) Spot(pattern string) image.Point { return l.spot(pattern, "tree") }

// Text is Spot for words that only OCR finds.
func (l *Lesson) Text(words string) image.Point { return l.spot(`ocr "`+words+`"`, "") }

func (l *Lesson) spot(pattern, source string) (at image.Point) {
	l.Helper()
	line, outline := regexp.MustCompile(`(?m)^ *`+pattern+`.* \((\d+),(\d+)\)$`), ""
	defer func() {
		if at == (image.Point{}) {
			l.Log(outline)
		}
	}()
	harness.Eventually(l, pattern, func() bool {
		if source == "" {
			outline = l.Call("desktop_read")
		} else {
			outline = l.Call("desktop_read", "source", source)
		}
		found := line.FindStringSubmatch(outline)
		if found != nil {
			at.X, _ = strconv.Atoi(found[1])
			at.Y, _ = strconv.Atoi(found[2])
		}
		return found != nil
	})
	return at
}

// Teach records a demonstration.
func (l *Lesson) Teach(demonstrate func(), flags ...string) {
	l.Helper()
	l.Must(l, append([]string{"teach", "start", "--title", l.Name(), "--goal", "A test."}, flags...)...)
	finished := false
	defer func() {
		if !finished {
			l.Run("teach", "cancel")
		}
	}()
	demonstrate()
	l.LetGo()
	l.read("finish")
	finished = true
}

func (l *Lesson) read(args ...string) {
	l.Helper()
	l.Printed, l.Workflow = l.Must(l, append(append([]string{"teach"}, args...), "--json")...), Workflow{}
	if err := json.Unmarshal([]byte(l.Printed), &l.Workflow); err != nil {
		l.Fatal(err)
	}
}

// Confirm reviews the draft, after editing it with any flags.
func (l *Lesson) Confirm(flags ...string) {
	l.Helper()
	if len(flags) > 0 {
		l.read(append([]string{"edit", l.ID}, flags...)...)
	}
	l.read("confirm", l.ID, "--revision", l.Revision)
}

// Outline gives the steps in short, one after another.
func (l *Lesson) Outline() string {
	var steps []string
	for _, s := range l.Steps {
		if s.Target.Row != "" {
			s.Target.Name += "@" + s.Target.Row
		}
		steps = append(steps, strings.Join(strings.Fields(strings.Join([]string{s.Action, s.Key, s.Target.Name, s.Value}, " ")), " "))
	}
	return strings.Join(steps, "; ")
}

// Replay runs the workflow with inputs given as NAME=VALUE.
func (l *Lesson) Replay(inputs ...string) (run Run) {
	l.Helper()
	args := []string{"teach", "run", l.ID, "--json"}
	for _, input := range inputs {
		args = append(args, "--input", input)
	}
	if out := l.Run(args...); json.Unmarshal([]byte(out.Stdout), &run) != nil || run.Outcome == "" {
		l.Fatal(out)
	}
	return run
}

// resize gives a window another size and place, or maximises it for a width of 0.
const resize = `
import ctypes, struct, sys
x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype = ctypes.c_void_p
d = ctypes.c_void_p(x.XOpenDisplay(None))
window, width, height = map(int, sys.argv[1:])
atom = lambda name: x.XInternAtom(d, name.encode(), 0)
def tell(name, *data):
    event = struct.pack("iLiPLLi5l", 33, 0, 1, 0, window, atom(name), 32, *data).ljust(192, b"\0")
    x.XSendEvent(d, x.XDefaultRootWindow(d), 0, 3 << 19, event)
tell("_NET_WM_STATE", int(width == 0), atom("_NET_WM_STATE_MAXIMIZED_VERT"), atom("_NET_WM_STATE_MAXIMIZED_HORZ"), 2, 0)
if width:
    tell("_NET_MOVERESIZE_WINDOW", 15 << 8, width % 97, height % 41 + 20, width, height)
x.XSync(d, 0)
`

// Vary changes the site's layout, ids, order and delay and the front window's size and place. Seed 0 is as it was taught.
func (l *Lesson) Vary(seed int) {
	l.Helper()
	var info struct{ Windows []harness.Window }
	if err := json.Unmarshal([]byte(l.Call("computer_info")), &info); err != nil || len(info.Windows) == 0 {
		l.Fatal("no window is open", err)
	}
	width, height := min(seed, 1)*(700+seed*137%450), 480+seed*71%200
	script := fmt.Sprintf(`python3 -c "$1" %d %d %d`, info.Windows[0].ID, width, height)
	if l.Site != nil {
		script += fmt.Sprintf(" && cd %s && echo %d > seed && : > posted", l.Site.Dir, seed)
	}
	l.Must(l, "exec", "--", "sh", "-c", script, "vary", resize)
	l.Act("wait", "ms", 0)
}

// Did waits until the pages have reported something, and returns all that they have.
func (l *Lesson) Did() (did string) {
	l.Helper()
	harness.Eventually(l, "the page's report", func() bool {
		did = l.Site.Posted(l)
		return did != ""
	})
	return did
}

// Name is the test's, not the computer's.
func (l *Lesson) Name() string { return l.TB.Name() }
