package skills

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (p *portal) killDaemon(t *testing.T) {
	var daemon struct{ PID int }
	p.Catalog.JSON(t, &daemon, "daemon", "status")
	if daemon.PID <= 1 {
		t.Fatal("no daemon runs")
	}
	must(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
}

func (p *portal) inBackground(args ...string) <-chan harness.Output {
	ended := make(chan harness.Output, 1)
	go func() { ended <- p.Run(args...) }()
	return ended
}

func TestTwoHundredInvoicesInterruptedTwice(t *testing.T) {
	p := newPortal(t)
	file, rows := invoices(t, 200)
	out := filepath.Join(t.TempDir(), "results.csv")
	command := func(more ...string) []string {
		return slices.Concat([]string{"teach", "run", p.ID, "--inputs", file, "--out", out}, more)
	}
	state := func(more ...string) string {
		var batch struct {
			Outcome        string
			Completed, Row int
			Unknown        []int
		}
		output := p.Run(command(append(more, "--json")...)...)
		must(t, json.Unmarshal([]byte(output.Stdout), &batch))
		t.Logf("%.500s", output.Stdout)
		return fmt.Sprintf("%+v", batch)
	}
	began := time.Now()

	// The demonstration was the portal's first invoice.
	p.Put(t, p.dir+"/expire", "117")
	equal(t, "once the login has expired", state(), "{Outcome:paused Completed:116 Row:117 Unknown:[]}")
	p.Refused(t, "conflict", command()...)
	p.signIn(t)

	p.Put(t, p.dir+"/hold", "INV-160")
	ended := p.inBackground(command("--resume")...)
	p.awaitEntered(t, 160)
	p.killDaemon(t)
	if cut := <-ended; cut.Status == 0 || !strings.Contains(cut.Stderr, "--resume") {
		t.Fatalf("the interrupted command does not say how to go on: %v", cut)
	}
	written, err := os.ReadFile(out)
	must(t, err)
	equal(t, "the rows written as they finished", strings.Count(string(written), ";completed;"), 159)
	p.Put(t, p.dir+"/hold", "")
	equal(t, "after the daemon was killed", state("--resume"), "{Outcome:paused Completed:199 Row:0 Unknown:[160]}")

	// The owner looks it up in the portal.
	found := p.entered(t)[159]
	equal(t, "after the decision", state("--resume", "--done", "160", "--found", "160.confirmation="+found[strings.LastIndex(found, ";")+1:]),
		"{Outcome:completed Completed:200 Row:0 Unknown:[]}")
	t.Logf("200 invoices took %v, with both interruptions", time.Since(began))
	written, err = os.ReadFile(out)
	must(t, err)
	p.enteredOnce(t, rows, written)
	absent(t, p.Computer, "Söhne")
}

func TestABatchInTheConsole(t *testing.T) {
	p := newPortal(t)
	file, rows := invoices(t, 5)
	b := tab.Open(t, p.Computer, "teach")
	b.Click("Run a CSV file")
	b.Sees("One run for each row")
	b.Drop(file)
	b.Sees("5 rows checked, none run yet", "Müller & Söhne 5")

	p.Put(t, p.dir+"/hold", "INV-2")
	b.Click("Run 5 rows")
	p.awaitEntered(t, 2)
	p.killDaemon(t)
	p.Put(t, p.dir+"/hold", "")
	b.Sees("The daemon does not answer")
	p.Must(t, "teach", "list")
	b.Click("Resume")
	b.Sees("4 of 5 rows completed", "Row 2 may or may not have been entered")
	b.Click("It was done")
	b.Fill("confirmation", "C-7009")
	b.Click("Count as done")
	b.Sees("5 of 5 rows completed")
	b.Click("Download results")
	p.enteredOnce(t, rows, b.Downloaded("invoices-results.csv"))

	p.Put(t, p.dir+"/hold", "INV-1")
	b.Click("Run again")
	b.ClickIn("dialog", "Run again")
	p.awaitEntered(t, 6)
	b.Click("Pause")
	b.Until(`document.querySelector(".batch [aria-busy=true]") || document.body.innerText.includes("Resume")`)
	p.Put(t, p.dir+"/hold", "")
	b.Sees("Resume")
	equal(t, "the invoices entered by the pause", len(p.entered(t)), 6)
}
