package snapshots

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// The form counts its saves in local storage, so a second run in one profile would show.
const (
	form = `<title>Desk</title><label>Guest <input id=guest></label><p id=said></p>
<button onclick="localStorage.n=+(localStorage.n||0)+1;said.textContent=guest.value=='Mallory'?'Refused':'Saved '+guest.value+' as number '+localStorage.n">Save</button>`
	register = `{"title":"Register","goal":"Register a guest","parameters":[{"name":"who","description":"Whom"}],"startUrl":"http://127.0.0.1:8123/",
	"steps":[{"action":"type","target":{"source":"page","role":"textbox","name":"Guest"},"value":"{{who}}"},{"action":"click","target":{"source":"page","role":"button","name":"Save"}}],
	"checks":[{"kind":"text_present","text":"Saved {{who}}"},{"kind":"text_present","text":"as number 1"}],
	"outputs":[{"name":"number","target":{"source":"page","selector":"#said"},"pattern":"number (\\d+)"}]}`
	serve = "python3 -m http.server 8123 -b 127.0.0.1 &>/dev/null & until curl -s 127.0.0.1:8123; do sleep 0.05; done"
)

type proof struct {
	Outcome, Reason, ScreenFile string
	Outputs                     map[string]string
	Checks                      []struct{ State string }
}

func (p proof) String() string {
	words := []string{p.Outcome, p.Outputs["number"]}
	for _, check := range p.Checks {
		words = append(words, check.State)
	}
	return strings.Join(words, " ")
}

func proofs(t *testing.T, out harness.Output, count int) []proof {
	t.Helper()
	var report struct{ Runs []proof }
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil || len(report.Runs) != count {
		t.Fatal(out)
	}
	return report.Runs
}

func TestProvingADraftLeavesTheComputerAsItWas(t *testing.T) {
	m := start(t, "--host-port", "9")
	m.Put(t, "/workspace/index.html", form)
	id, dir := teach(t, m, register), t.TempDir()
	rows := filepath.Join(dir, "rows.csv")
	must(t, os.WriteFile(rows, []byte("\xef\xbb\xbfWho\r\nMallory\r\nAda\r\n"), 0o600))
	m.Refused(t, "invalid_argument", "teach", "prove", id)

	const listens = "awk '$2 ~ /:0009$/ && $4 == \"0A\" {found = 1} END {exit !found}' /proc/net/tcp*"
	m.Sh(t, listens)
	out := m.Run("--json", "teach", "prove", id, "--inputs", rows, "--screens", dir, "--setup", "touch proved; "+listens+" && exit 1; "+serve)
	runs := proofs(t, out, 2)
	for i, wanted := range []string{"stopped  failed not_reached", "completed 1 passed passed"} {
		equal(t, "a run ("+runs[i].Reason+")", runs[i].String(), wanted)
		if screen, err := os.ReadFile(runs[i].ScreenFile); err != nil || !strings.HasPrefix(string(screen), "\x89PNG") {
			t.Errorf("run %d has no final screen: %v", i+1, err)
		}
	}
	if out.Status != 1 {
		t.Errorf("a proof with a stopped run exited %d", out.Status)
	}
	equal(t, "the computer's own files", m.Sh(t, "ls /workspace"), "index.html")
	want(t, m.Must(t, "teach", "list"), "draft")
	awaitClean(t, m)

	t.Run("a fork goes after a crash too", func(t *testing.T) {
		command := m.Catalog.Command(m.Args("teach", "prove", id, "--input", "who=Ada", "--setup", "sleep 600")...)
		must(t, command.Start())
		harness.Eventually(t, "the fork", func() bool {
			return run(t, "podman", "ps", "--quiet", "--filter=label=computer-mcp.name="+m.Name+"-throwaway") != ""
		})
		volumes := slices.DeleteFunc(containers(t, m), func(id string) bool { return id == m.ComputerID })
		if listed := m.Catalog.Must(t, "list"); strings.Contains(listed, "throwaway") {
			t.Errorf("the fork is listed:\n%s", listed)
		}
		killDaemon(t, m.Catalog)
		_ = command.Wait()
		m.Must(t, "status")
		awaitClean(t, m, volumes...)
	})

	t.Run("stepping does only what was let through", func(t *testing.T) {
		m.Must(t, "call", "terminal_run", `{"command":"`+serve+`"}`)
		step := func(answers string) harness.Output {
			command := m.Catalog.Command(m.Args("--json", "teach", "prove", id, "--input", "who=Ada", "--step", "--screens", dir)...)
			command.Stdin = strings.NewReader(answers)
			return harness.Finish(command)
		}
		stopped := step("\n\nno\n")
		want(t, stopped.Stderr, "Step 1 of 2", "Ada", "Step 2 of 2")
		equal(t, "a run that was stopped", proofs(t, stopped, 1)[0].String(), "stopped  not_reached not_reached")
		equal(t, "a run to the end", proofs(t, step("\n\n\n"), 1)[0].String(), "completed 1 passed passed")
	})
}

func TestTheReviewInTheConsoleProvesAndSteps(t *testing.T) {
	m := start(t)
	m.Put(t, "/workspace/index.html", form)
	id := teach(t, m, register)
	b := tab.Open(t, m, "snapshots")
	b.Go(m.ConsoleURL + "teach?view=review&skill=" + id)
	b.Fill("Sample who", "Grace")
	b.Fill("Set-up command", serve)
	b.Click("Prove on a fork")
	b.Sees("Run 1 of 1 completed", "Passed")
	b.Until(`document.querySelector('img[alt="The final screen"]').naturalWidth > 0`)
	b.Click("Step through")
	b.Sees("Next: the start URL")
	b.Click("Stop here")
	b.Sees("You stopped the run", "Not reached")
}
