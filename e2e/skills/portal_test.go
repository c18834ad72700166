package skills

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

//go:embed testdata/portal.py
var portalProgram string

type workflow struct {
	ID, Revision, Status string
	Reviewed             bool
	Words                []string
}

type run struct {
	Outcome, Code, Reason string
	Step                  int
	Outputs               map[string]string
}

// portal is an application with a login, and a reviewed workflow that enters an invoice into it.
type portal struct {
	*harness.Computer
	workflow
	dir, url string
}

func newPortal(t *testing.T) *portal {
	p := &portal{Computer: harness.Shared(t)}
	p.dir = p.Sh(t, "d=$(mktemp -d); touch $d/entered; echo $d")
	port, pid, _ := strings.Cut(strings.TrimSpace(p.Must(t, "exec", "--", "python3", "-c", portalProgram, p.dir)), " ")
	t.Cleanup(func() { p.Run("exec", "--", "kill", pid) })
	p.url = "http://127.0.0.1:" + port
	p.signIn(t)
	p.Must(t, "teach", "start", "--title", "Enter an invoice", "--goal", "The portal has the invoice")
	t.Cleanup(func() { p.Run("teach", "cancel") })
	for _, field := range [][2]string{{"#invoice", "SHOWN-1"}, {"#customer", "Shown Ltd"}, {"#amount", "12.50"}} {
		p.browse(t, harness.Args{"action": "fill", "selector": field[0], "text": field[1]})
	}
	p.browse(t, harness.Args{"action": "click", "selector": "#go"})
	p.JSON(t, &p.workflow, "teach", "finish")
	p.JSON(t, &p.workflow, "teach", "edit", p.ID, "--check-text", "Invoice received", "--output", "confirmation=#confirmation")
	p.JSON(t, &p.workflow, "teach", "confirm", p.ID, "--revision", p.Revision)
	p.Put(t, p.dir+"/entered", "")
	return p
}

func (p *portal) browse(t *testing.T, args harness.Args) {
	t.Helper()
	p.Must(t, "call", "browser_action", tab.Quote(args))
}

func (p *portal) signIn(t *testing.T) {
	t.Helper()
	p.browse(t, harness.Args{"action": "navigate", "url": p.url + "/login"})
	p.browse(t, harness.Args{"action": "click", "selector": "#go"})
}

// entered returns each invoice that the portal took, as its line in a file of results begins.
func (p *portal) entered(t *testing.T) []string {
	return strings.FieldsFunc(p.Sh(t, "cat "+p.dir+"/entered"), func(r rune) bool { return r == '\n' })
}

func (p *portal) awaitEntered(t *testing.T, count int) {
	t.Helper()
	// A slow machine may take long over many rows, so only each step forward is timed.
	for had := len(p.entered(t)); had < count; {
		before := had
		harness.Eventually(t, fmt.Sprintf("invoice %d", had+1), func() bool {
			p.Sh(t, fmt.Sprintf("for i in $(seq 100); do [ $(wc -l < %s/entered) -ge %d ] && break; sleep 0.05; done", p.dir, count))
			had = len(p.entered(t))
			return had > before
		})
	}
}

// invoices writes a file as a spreadsheet saves one: with a mark, semicolons, its own headings and empty rows.
func invoices(t *testing.T, count int) (path string, rows []string) {
	for n := 1; n <= count; n++ {
		rows = append(rows, fmt.Sprintf("INV-%d;Müller & Söhne %d;%d,%02d", n, n%7, 10*n, n%100))
	}
	path = filepath.Join(t.TempDir(), "invoices.csv")
	must(t, os.WriteFile(path, []byte("\uFEFFINVOICE;Customer;Amount\r\n;;\r\n"+strings.Join(rows, "\r\n")+"\r\n\r\n"), 0o600))
	return path, rows
}

// enteredOnce holds the results to the file's rows, and to what the portal took and answered.
func (p *portal) enteredOnce(t *testing.T, rows []string, results []byte) {
	t.Helper()
	entered, lines := p.entered(t), strings.Split(strings.TrimSpace(string(results)), "\n")
	equal(t, "the heading", lines[0], "\uFEFFINVOICE;Customer;Amount;status;confirmation;detail")
	equal(t, "how many were entered, and how many reported", fmt.Sprint(len(entered), len(lines)-1), fmt.Sprint(len(rows), len(rows)))
	for i, row := range rows {
		if !strings.HasPrefix(entered[i], row+";") || !strings.HasPrefix(lines[i+1], entered[i]+";") {
			t.Fatalf("the row %q was entered as %q and reported as %q", row, entered[i], lines[i+1])
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
