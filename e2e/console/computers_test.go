package console

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestAComputersLife(t *testing.T) {
	catalog := harness.NewCatalog(t)
	b := tab.Open(t, catalog.Init(t, "first"), "files")
	b.Sees("first is stopped")
	made := &harness.Computer{Catalog: catalog, Name: "second"}
	status := func() (s struct {
		State, Timezone string
		Default         bool
	}) {
		made.JSON(t, &s, "status")
		return s
	}
	const card = "[aria-label=second]"

	b.Click("Computers")
	b.Click("New computer")
	b.Fill("Name", "second")
	b.Fill("Screen", "huge")
	b.Click("Create and start")
	b.Sees(`"huge" is not a screen size.`, "Give width and height in pixels")
	b.Fill("Screen", "800x800")
	b.Click("Create and start")
	// The start goes on without the page that asked for it.
	b.Until(`/Starting|Running/.test(document.querySelector("` + card + `").innerText)`)
	b.Reload()
	b.Until(`(picture => picture.naturalWidth > 0 && picture.naturalWidth === picture.naturalHeight)(document.querySelector("` + card + ` img"))`)
	equal(t, "the state", status().State, "running")

	const corner = `(pen => (pen.drawImage(document.querySelector("` + card + ` img"), 0, 0), pen.getImageData(20, 20, 1, 1).data.join()))(new OffscreenCanvas(99, 99).getContext("2d"))`
	made.Sh(t, "setsid -f xterm -fullscreen -bg '#c01020' -e sleep 600 >/dev/null 2>&1")
	b.Until(corner + ` === "192,16,32,255"`)

	b.ClickIn(card, "Stop")
	b.Until(`document.querySelector("` + card + `").innerText.includes("Stopped")`)
	b.Click("More for second")
	b.Click("Settings")
	b.Fill("Time zone", "Asia/Tokyo")
	b.Click("Save")
	b.Sees("Saved the settings of second.")
	b.Click("More for second")
	b.Click("Make default")
	b.Until(`document.querySelector("` + card + `").innerText.includes("Default")`)
	if s := status(); s.State != "stopped" || s.Timezone != "Asia/Tokyo" || !s.Default {
		t.Fatalf("the computer is %+v", s)
	}

	b.Click("Terminal")
	b.Click("Switch computer")
	b.ClickIn("[role=menu]", "second")
	b.Sees("second is stopped")
	b.Click("Start")
	terminalShows(b, `\$`)
	b.Keys("date +%Z\r")
	terminalShows(b, "^JST")

	b.Click("Computers")
	for _, name := range []string{"second", "first"} {
		b.Click("More for " + name)
		b.Click("Delete")
		b.Fill("Type its name to confirm", name)
		b.Click("Delete computer")
		b.Sees("Deleted " + name)
	}
	b.Sees("No computers yet")
	made.Refused(t, "not_found", "status")
}

func TestThePageOutlivesTheDaemon(t *testing.T) {
	m := harness.Shared(t)
	b := tab.Open(t, m, "terminal?shell=lasting")
	terminalShows(b, `\$`)
	b.Keys("kept=$((6 * 7)); echo before $kept\r")
	terminalShows(b, "^before 42")
	m.Catalog.Must(t, "daemon", "stop")
	b.Sees("The daemon does not answer")

	// What the shell prints meanwhile shows that the terminal is joined again.
	m.Sh(t, `for terminal in /dev/pts/[0-9]*; do echo meanwhile >$terminal; done; true`)
	b.Lacks("The daemon does not answer")
	terminalShows(b, "meanwhile")
	b.Keys("echo after $kept; exit\r")
	terminalShows(b, "^after 42")
	b.Click("Connect agent")
	b.Sees("A connection lets")
	m.Must(t, "connection", "create", "made-afterwards", "--access", "read")
	b.Sees("made-afterwards")
}
