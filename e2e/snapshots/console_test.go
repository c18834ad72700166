package snapshots

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
)

func TestTheConsoleTakesRestoresAndMovesAComputer(t *testing.T) {
	m := start(t)
	m.Sh(t, "echo first > /workspace/note")
	b := tab.Open(t, m, "snapshots")
	b.Sees("No snapshots yet", "not running programs")
	b.Click("New snapshot")
	b.Fill("Label", "clean")
	b.Click("Take snapshot")
	b.Lacks("Take a snapshot")
	m.Sh(t, "echo second > /workspace/note")
	b.Click("Restore clean")
	b.Click("Keep and restore")
	b.Sees("Restored clean", "Kept before restoring clean")
	equal(t, "the restored file", m.Sh(t, "cat /workspace/note"), "first")

	b.Click("Download a backup")
	file := filepath.Join(t.TempDir(), "downloaded.backup")
	must(t, os.WriteFile(file, b.Downloaded(m.Name+".backup"), 0o600))
	b.Click("Restore a backup")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("dialog input[type=file]"), []string{file}))
	b.Click("Make the computer")
	b.Sees("There is already a computer named")
	b.Fill("Name", "uploaded")
	b.Click("Make the computer")
	b.Sees("uploaded is stopped")

	b.Go(m.ConsoleURL + "snapshots")
	b.Click("Fork before-restore-1")
	b.Fill("Name", "forked")
	b.Click("Start the fork")
	b.Until(`location.pathname === "/c/forked/"`)
	equal(t, "the fork's file", m.Catalog.Must(t, "exec", "--name", "forked", "--", "cat", "/workspace/note"), "second\n")
}
