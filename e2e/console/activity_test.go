package console

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestCallsAndLogsAppearLive(t *testing.T) {
	m := harness.Shared(t)
	agent := connect(t, m, "watched")
	b := tab.Open(t, m, "activity")
	b.Fill("Who", "watched")
	b.Sees("No call matches")
	agent.Refused(t, "not_found", "files_read", harness.Args{"path": markup})
	b.Until(`/watched\s+files_read.*not_found.*\d m?s/s.test(document.querySelector("tbody tr").innerText)`)
	staysText(t, b)
	b.Click("files_read")
	b.Sees(`"path": "` + markup)
	b.Click("Close")
	b.Click("Export")
	b.Click("Verify the whole log")
	b.Sees("It is intact.")
	b.Click("Close")

	var job struct{ JobID string }
	command := "echo '" + markup + "'; until rm /tmp/go-on 2>/dev/null; do sleep 0.1; done; echo later"
	agent.Must(t, "terminal_run", harness.Args{"command": command, "background": true}).Decode(t, &job)
	b.Click("Guest logs")
	b.Sees("starting the desktop", job.JobID)
	b.Fill("Channel", job.JobID+" (running)")
	staysText(t, b)
	m.Sh(t, "touch /tmp/go-on")
	b.Sees("later")
}

func TestALongLogIsPagedFilteredAndExported(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "long")
	m.FillActivity(t, 100_000)
	b := tab.Open(t, m, "activity")
	rows := func(n, first int) {
		t.Helper()
		b.Until(fmt.Sprintf(`(rows => rows.length === %d && rows[0].innerText.includes("file-%d.txt"))(document.querySelectorAll("tbody tr"))`, n, first))
	}
	rows(100, 100_000)
	b.Click("Older")
	rows(100, 99_900)
	b.Fill("Search", "file-7.txt")
	rows(1, 7)
	b.Reload()
	rows(1, 7)
	b.Fill("Outcome", "Failed")
	b.Click("Clear filters")
	b.Fill("Outcome", "Failed")
	b.Sees("file-1000.txt")

	b.Click("Export")
	b.Click("As CSV")
	records, err := csv.NewReader(bytes.NewReader(b.Downloaded("long-activity.csv"))).ReadAll()
	if err != nil || len(records) != 101 {
		t.Fatalf("want a heading and the 100 failures, got %d rows (%v)", len(records), err)
	}
}
