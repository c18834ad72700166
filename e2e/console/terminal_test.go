package console

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// terminalShows waits for a pattern in the terminal's rows.
func terminalShows(b *tab.Tab, pattern string) {
	b.Until(`new RegExp(` + tab.Quote(pattern) + `, "m").test(document.querySelector(".xterm-rows")?.innerText.replaceAll("\u00a0", " "))`)
}

func TestTheTerminalResizesAndSurvivesAReload(t *testing.T) {
	m := harness.Shared(t)
	b := tab.Open(t, m, "tasks")
	const loaded = `performance.getEntriesByType("resource").some(r => r.name.includes("/assets/session-") && r.name.endsWith(".js"))`
	b.Until("!" + loaded)
	b.Click("Terminal")
	b.Until(loaded)
	terminalShows(b, `\$`)
	b.Keys("kept=$((6 * 7)); tty\r")
	terminalShows(b, `^/dev/pts/\d`)

	b.Resize(600, 500)
	b.Keys("until [ $(stty size | cut -d' ' -f2) -lt 80 ]; do sleep 0.1; done; echo narrow $kept\r")
	terminalShows(b, `^narrow 42`)
	b.Reload()
	terminalShows(b, `^narrow 42`)
	b.Keys("echo still $kept\r")
	terminalShows(b, `^still 42`)
	b.Keys("seq 1000000; echo flooded $kept\r")
	terminalShows(b, `^1000000\s+flooded 42`)

	b.Click("New shell")
	b.Lacks("flooded")
	terminalShows(b, `\$`)
	b.Keys("exit ${kept:-3}\r")
	b.Sees("The shell ended with status 3.")
	b.Click("Shell 1")
	terminalShows(b, `^flooded 42`)
	b.Click("End this shell")
	b.Click("End shell")
	b.Sees("The shell ended")
}

func TestTheGuestCannotReachTheClipboardThroughTheTerminal(t *testing.T) {
	b := tab.Open(t, harness.Shared(t), "terminal?shell=clipboard")
	// The page may write the clipboard freely here, so only the terminal stands in the way.
	b.Clipboard()
	b.Eval(`navigator.clipboard.writeText("the owner's")`, nil)
	terminalShows(b, `\$`)
	b.Keys(`printf '\e]52;c;Z3Vlc3Q=\a\e]52;c;?\a'; read -t 0.5 -d $'\a' got; echo "read:[${#got}]"` + "\r")
	terminalShows(b, `^read:\[0\]`)
	equal(t, "the clipboard", b.Clipboard(), "the owner's")
	b.Keys("exit\r")
	b.Sees("The shell ended")
}
