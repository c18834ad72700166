package browser

import (
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// visit is an agent with a site of its own open in the shared computer's browser.
type visit struct {
	*testing.T
	*harness.Agent
	computer *harness.Computer
	site     *harness.Site
}

// caused is the result of browser_action.
type caused struct {
	URL, Title, Outline string
	Settled             bool
	Changes             []string
	Value               any
	Dialog              struct{ Kind, Text string }
	Tabs                []struct{ Tab int }
	Downloads           []struct{ State, Path string }
}

// open serves index.html and more files, given as a name and its content, and navigates there.
func open(t *testing.T, index string, more ...string) *visit {
	files := map[string]string{"index.html": "<!doctype html>" + index}
	for ; len(more) > 0; more = more[2:] {
		files[more[0]] = more[1]
	}
	m := harness.Shared(t)
	v := &visit{T: t, Agent: m.Agent(t), computer: m, site: m.Serve(t, files)}
	v.do("navigate", args{"url": v.site.URL})
	return v
}

func (v *visit) do(action string, a args) (c caused) {
	v.Helper()
	a["action"] = action
	v.Must(v, "browser_action", a).Decode(v, &c)
	return c
}

func (v *visit) refused(code, action string, a args) string {
	v.Helper()
	a["action"] = action
	return v.Refused(v, code, "browser_action", a).Message
}

func (v *visit) outline(a args) string { return v.Must(v, "browser_snapshot", a).Text }

// line returns the ref and the point of the first line that starts with the text.
func (v *visit) line(start string) (ref string, at image.Point) {
	v.Helper()
	outline := v.outline(nil)
	found := regexp.MustCompile(`(?m)^ *` + regexp.QuoteMeta(start) + `.*\[ref=(e\d+)\](?: \((\d+),(\d+)\))?`).FindStringSubmatch(outline)
	if found == nil {
		v.Fatalf("no %s in\n%s", start, outline)
	}
	at.X, _ = strconv.Atoi(found[2])
	at.Y, _ = strconv.Atoi(found[3])
	return found[1], at
}

func (v *visit) ref(start string) string {
	v.Helper()
	ref, _ := v.line(start)
	return ref
}

func (v *visit) has(text string, parts ...string) {
	v.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			v.Errorf("want %s in\n%.3000s", part, text)
		}
	}
}

func (v *visit) equal(got, want any) {
	v.Helper()
	if got != want {
		v.Errorf("got %v, want %v", got, want)
	}
}

func (c caused) changed() string { return strings.Join(c.Changes, "\n") }
