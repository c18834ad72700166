package host

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTheLogHasEveryCallAndNoTypedTextOrContents(t *testing.T) {
	const canary = "canary7c1e"
	m := shared(t)
	a := m.Agent(t)
	a.Must(t, "files_write", args{"path": "logged.txt", "text": canary})
	a.Must(t, "files_read", args{"path": "logged.txt"})
	a.Must(t, "terminal_run", args{"command": "echo " + canary + "; rm logged.txt"})
	// With no window open the typing fails, and a failure must not leak it either.
	a.Refused(t, "not_found", "desktop_batch", args{"actions": []args{{"action": "clipboard_write", "text": canary}, {"action": "type", "text": canary}}})
	a.Refused(t, "invalid_argument", "desktop_action", args{"action": canary})
	m.Sh(t, "echo "+canary)
	var got []string
	for _, row := range latest(t, m, "--limit", "9") {
		got = append(got, row.Actor+" "+row.Tool+" "+row.Outcome)
	}
	want := "work-agent files_write ok,work-agent files_read ok,work-agent terminal_run ok,work-agent desktop_batch not_found," +
		"work-agent desktop_action ok,work-agent desktop_action not_found,work-agent desktop_screenshot ok,work-agent desktop_action invalid_argument,owner exec ok"
	if strings.Join(got, ",") != want {
		t.Errorf("the log has %q", got)
	}
	if found := filesWith(t, m.Catalog.Home, canary); found != nil {
		t.Errorf("the typed text is in %v", found)
	}
	if csv := m.Must(t, "activity", "--export", "csv", "--tool", "files_write"); !strings.Contains(csv, "logged.txt") {
		t.Errorf("the export is %s", csv)
	}
}

func TestAnActionThatCannotBeLoggedDoesNotHappen(t *testing.T) {
	m := shared(t)
	a := m.Agent(t)
	m.Catalog.SQL(t, "CREATE TRIGGER broken BEFORE INSERT ON activity BEGIN SELECT RAISE(ABORT, 'disk full'); END")
	refused := a.Call(t, "terminal_run", args{"command": "touch unlogged"})
	m.Catalog.SQL(t, "DROP TRIGGER broken")
	wantCode(t, refused, "unavailable")
	a.Refused(t, "not_found", "files_read", args{"path": "unlogged"})
	m.Must(t, "activity", "--verify")
}

func TestTheLogRefusesWhatWouldMislead(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "audited")
	for _, words := range []string{
		"activity --export jsonl", // With --json this would be only the latest rows.
		"activity --keep-days 0", "activity --keep-rows 0", "activity --verify --hash abcd", "activity --verify --hash=",
		"connection create owner --access read", "connection create Guest --access read",
	} {
		m.Refused(t, "invalid_argument", strings.Fields(words)...)
	}
	m.Run("call", "open_application", `{"command":"/usr/bin/mousepad"}`)
	if log := m.Must(t, "activity", "--tool", "open_application"); !strings.Contains(log, `"command":"mousepad"`) {
		t.Errorf("the log does not name the program:\n%s", log)
	}
}

func TestVerifyFindsTampering(t *testing.T) {
	c := harness.NewCatalog(t)
	m := c.Init(t, "audited")
	for range 4 {
		m.Grant(t, "read")
	}
	var first struct{ Head string }
	m.JSON(t, &first, "activity", "--verify")
	m.Grant(t, "read")
	m.Must(t, "activity", "--verify", "--hash", first.Head)
	if out := m.Run("activity", "--verify", "--hash", strings.Repeat("0", 64)); out.Status != 1 || !strings.Contains(out.Stdout, "no row has the hash") {
		t.Fatal(out)
	}
	c.SQL(t, "UPDATE activity SET actor = 'somebody' WHERE id = 1; DELETE FROM activity WHERE id = 4")
	if out := m.Run("activity", "--verify"); out.Status != 1 || !strings.Contains(out.Stdout, "row 1 was changed") || !strings.Contains(out.Stdout, "row 4 is missing") {
		t.Fatal(out)
	}
}
