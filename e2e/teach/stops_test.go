package teach

import (
	"bytes"
	"image/png"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
	"github.com/computer-mcp/computer-mcp/e2e/teach/lesson"
)

func stops(t *testing.T, run lesson.Run, code string, committed bool, words ...string) {
	t.Helper()
	if run.Outcome != "stopped" || run.Code != code || run.Committed != committed {
		t.Errorf("want a stop with %s and committed %v, got %+v", code, committed, run)
	}
	for _, word := range words {
		if !strings.Contains(run.Reason, word) {
			t.Errorf("want %s in %s", word, run.Reason)
		}
	}
}

func TestAMissingOrAmbiguousRowStops(t *testing.T) {
	l := lesson.Open(t, map[string]string{"index.html": lesson.Customers})
	l.Teach(func() {
		l.Browse("fill", "selector", "#q", "text", "Beta Two")
		l.Browse("click", "selector", `[onclick="did('delete',9)"]`)
	})
	if doubts := strings.Join(l.Uncertainties, " "); !strings.Contains(doubts, "Add a check") {
		t.Errorf("the draft does not say that its last step proves little: %q", doubts)
	}
	l.Confirm()
	// What an earlier run sent a moment ago is not held against the next.
	if run := l.Replay("search=Beta Two"); run.Outcome != "completed" {
		t.Fatalf("got %+v", run)
	}
	harness.Eventually(t, "both deletions", func() bool { return strings.Count(l.Site.Posted(t), "delete|9") == 2 })
	l.Sh(t, ": > "+l.Site.Dir+"/posted")
	stops(t, l.Replay("search=Gamma"), "not_found", false, `in the row "Gamma"`, "Gamma Ltd")
	stops(t, l.Replay("search=Twin"), "ambiguous", false, "any of 2")
	if did := l.Site.Posted(t); did != "" {
		t.Errorf("a stopped run did %s", did)
	}
}

func TestALoginIsNotTakenForTheFormNorForItsReceipt(t *testing.T) {
	const login = `<title>Portal</title><h1>Sign in</h1><label>Email <input></label><label>Password <input type=password></label><button>Submit</button>`
	l := lesson.Open(t, map[string]string{
		"index.html":   `<title>Portal</title><h1>Invite</h1><form action=receipt.html><label>Email <input name=mail></label><label>Role <input></label><button>Submit</button></form>`,
		"receipt.html": `<title>Sent</title><p>Invited <i></i>. Your number is <b id=n></b>.</p><script>n.textContent = "N-" + location.search.length; document.querySelector("i").textContent = location.search</script>`,
	})
	l.Teach(func() {
		l.Browse("fill", "selector", "[name=mail]", "text", lesson.Canary)
		l.Browse("click", "selector", "button")
	})
	l.Confirm("--output", "number=#n", "--check-text", "Invited")
	if strings.Contains(l.Printed, lesson.Canary) {
		t.Errorf("a typed value is in %s", l.Printed)
	}
	if run := l.Replay("email=abc"); run.Outputs["number"] != "N-9" {
		t.Errorf("got %+v", run)
	}
	l.Put(t, l.Site.Dir+"/receipt.html", login)
	stops(t, l.Replay("email=abcd"), "not_verified", true, "asks for a password")
	l.Put(t, l.Site.Dir+"/login.html", login)
	l.Confirm("--start-url", l.Site.URL+"/login.html")
	stops(t, l.Replay("email=abc"), "not_found", false, "asks for a password")
}

func TestThePracticePageWithVideo(t *testing.T) {
	l := lesson.Open(t, nil)
	l.Teach(func() {
		l.Browse("fill", "selector", "#project", "text", lesson.Canary+" project")
		l.Browse("fill", "selector", "#note", "text", "note")
		l.Browse("click", "selector", "#save-note")
	}, "--practice", "--video")
	if want := "type Project name {{project_name}}; type Next step {{next_step}}; click Save note"; l.Outline() != want {
		t.Fatalf("got %s, want %s", l.Outline(), want)
	}
	l.Must(t, "teach", "allow", l.ID)
	analysis := l.Agent(t).Must(t, "workflow_analyze", harness.Args{"id": l.ID, "atSeconds": []float64{0, 0.5, 900}})
	if len(analysis.Raw.Content) != 4 || strings.Contains(analysis.Text, lesson.Canary) {
		t.Fatalf("want three frames and no value, got %d parts and %s", len(analysis.Raw.Content), analysis.Text)
	}
	last, err := png.Decode(bytes.NewReader(analysis.Raw.Content[3].(*mcp.ImageContent).Data))
	if err != nil || last.Bounds().Dx() != 640 || last.Bounds().Dy() != 400 {
		t.Fatalf("the last frame is no 640x400 PNG: %v", err)
	}
	if red, _, _, _ := last.At(20, 200).RGBA(); red>>8 < 0xe0 {
		t.Errorf("the last frame lacks the page's light background: red is %#x", red>>8)
	}
	l.Confirm("--output", "saved=#saved-project")
	if run := l.Replay("project_name=Harbour", "next_step=Dredge"); run.Outputs["saved"] != "Harbour" {
		t.Errorf("got %+v", run)
	}
	l.Browse("reload")
	l.Spot(`text "Dredge"`)
	if logged := l.Must(t, "logs", "desktop") + l.Must(t, "logs", "browser"); strings.Contains(logged, lesson.Canary) {
		t.Errorf("a typed value is in the logs: %s", logged)
	}
}

func TestAFormThatComplainsIsNotTakenAsSaved(t *testing.T) {
	l := lesson.Open(t, map[string]string{"index.html": `<title>Pay</title><label>Amount <input id=sum></label><p role=alert id=said></p>
		<button onclick="sum.ariaInvalid = isNaN(sum.value); said.textContent = isNaN(sum.value) ? 'Give a number' : 'Paid'">Pay</button>`})
	l.Teach(func() {
		l.Browse("fill", "selector", "#sum", "text", "1250")
		l.Browse("click", "selector", "button")
	})
	l.Confirm()
	stops(t, l.Replay("amount=lots"), "not_verified", true, "Give a number", `"Amount" is invalid`)
}

func TestATextCheckIsNotMetByPartOfAWordNorByWhatWasTyped(t *testing.T) {
	l := lesson.Open(t, map[string]string{"index.html": `<title>Tags</title><label>Tag <input id=tag style="font-size: 20px"></label><p id=said></p>
		<button onclick="said.textContent = tag.value == 'valid' ? 'Invalid' : 'Added ' + tag.value">Add</button>`})
	l.Teach(func() {
		l.Browse("fill", "selector", "#tag", "text", lesson.Canary)
		l.Browse("click", "selector", "button")
	})
	l.Confirm("--check-text", "{{tag}}")
	if run := l.Replay("tag=urgent"); run.Outcome != "completed" {
		t.Errorf("got %+v", run)
	}
	stops(t, l.Replay("tag=valid"), "not_verified", true, "does not show")
}
