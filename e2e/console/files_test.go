package console

import (
	"archive/zip"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// openFolder opens Files on a new folder of the workspace.
func openFolder(t *testing.T, name string) (*harness.Computer, *tab.Tab) {
	m := harness.Shared(t)
	t.Cleanup(func() { m.Sh(t, "rm -rf /workspace/"+name) })
	b := tab.Open(t, m, "files")
	b.Click("New folder")
	b.Fill("Name", name)
	b.Click("Create folder")
	b.Click(name)
	b.Sees("This folder is empty")
	return m, b
}

func writeFile(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestUploadDownloadRenameAndDelete(t *testing.T) {
	m, b := openFolder(t, "moved")
	dir, large := t.TempDir(), make([]byte, 20<<20)
	_, _ = rand.Read(large)
	const awkward = "50% a+b & c#d ü.txt"
	// A browser lists a dropped folder a hundred entries at a time.
	for i := range 110 {
		writeFile(t, fmt.Sprintf("%s/tree/deep/%d.txt", dir, i), fmt.Append(nil, i))
	}
	if err := os.Mkdir(dir+"/tree/empty", 0o755); err != nil {
		t.Fatal(err)
	}
	b.Drop(dir+"/tree", writeFile(t, dir+"/large.bin", large), writeFile(t, dir+"/"+awkward, []byte("first")))
	b.Sees("Uploaded 3 items.", "20 MB", "tree", "large.bin", awkward)
	equal(t, "what arrived", m.Sh(t, "cd /workspace/moved; ls tree; ls tree/deep | wc -l; cat 50*; sha256sum <large.bin"), fmt.Sprintf("deep\nempty\n110\nfirst%x  -", sha256.Sum256(large)))

	b.Do(chromedp.SetUploadFiles(chromedp.CSS("input[multiple]"), []string{writeFile(t, dir+"/"+awkward, []byte("second"))}))
	b.Sees("Replace what is there?")
	equal(t, "the file before the owner agrees", m.Sh(t, "cat /workspace/moved/50*"), "first")
	b.Click("Replace")
	b.Sees("Uploaded "+awkward, "6 B")
	b.Click(awkward)
	b.Sees("second")
	b.ClickIn("dialog", "Download")
	equal(t, "the download", string(b.Downloaded(awkward)), "second")
	b.Click("Close")

	b.Click("More for large.bin")
	b.Click("Download")
	equal(t, "the large download's hash", sha256.Sum256(b.Downloaded("large.bin")), sha256.Sum256(large))
	b.Click("More for tree")
	b.Click("Download as zip")
	packed := b.Downloaded("tree.zip")
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		t.Fatal(err)
	}
	last, _ := fs.ReadFile(archive, "tree/deep/109.txt")
	equal(t, "a file in the zip", string(last), "109")

	b.Click("More for large.bin")
	b.Click("Rename")
	b.Fill("New name", awkward)
	b.ClickIn("dialog", "Rename")
	b.Until(`document.querySelector("dialog [role=alert]")?.innerText.includes("exists")`)
	b.Fill("New name", "renamed.bin")
	b.ClickIn("dialog", "Rename")
	b.Sees("renamed.bin")
	b.Click("More for tree")
	b.Click("Delete")
	b.ClickIn("dialog", "Delete")
	b.Lacks("tree")
	equal(t, "what is left", m.Sh(t, "ls /workspace/moved"), awkward+"\nrenamed.bin")
}

func TestAnUploadShowsProgressAndCanBeCancelled(t *testing.T) {
	m, b := openFolder(t, "slow")
	b.Call("Network.enable", tab.Params{})
	b.Call("Network.emulateNetworkConditions", tab.Params{"offline": false, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000})
	b.Drop(writeFile(t, t.TempDir()+"/slow.bin", make([]byte, 20<<20)))
	b.Until(`document.querySelector("progress")?.position > 0`)
	b.Click("Tasks")
	b.Sees("Uploading slow.bin", "of 20 MB")
	b.Click("Cancel upload")
	b.Sees("Stopped uploading slow.bin")
	harness.Eventually(t, "no part of the file to be left", func() bool { return m.Sh(t, "ls -A /workspace/slow") == "" })
}

func TestGuestFilesAreShownButNeverRun(t *testing.T) {
	m, b := openFolder(t, "shown")
	const script = `<script>localStorage.ran = 1</script>`
	const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="localStorage.ran = 1">` + script + `</svg>`
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 37, 21))); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"page.html": script, "drawing.svg": svg, "disguised.png": svg, "real.png": picture.String(), markup: "text",
		"long.txt": strings.Repeat("a line\n", 200_000), "binary": "\x00\x01",
	} {
		m.Put(t, "/workspace/shown/"+name, content)
	}
	b.Sees("7 items")
	staysText(t, b)
	for name, shown := range map[string]string{
		"page.html": script, "drawing.svg": svg, "disguised.png": "not a picture", "long.txt": "the first 256 KB of 1.3 MB", "binary": "No preview",
	} {
		b.Click(name)
		b.Sees(shown)
		b.Click("Close")
	}
	b.Click("real.png")
	b.Until(`document.querySelector("dialog img")?.naturalWidth === 37`)

	// Even a browser that is sent to a file's own address only saves it.
	for name, content := range map[string]string{"page.html": script, "drawing.svg": svg} {
		ticket := tab.Quote(tab.Quote(map[string]string{"path": "/v1/computers/shared/files/content?path=shown/" + name}))
		b.Eval(`fetch("/v1/console/tickets", {method: "POST", body: `+ticket+`, headers: {Authorization: "Bearer " + localStorage.token, "Content-Type": "application/json"}})
			.then(r => r.json()).then(ticket => location.href = ticket.url)`, nil)
		equal(t, "the saved "+name, string(b.Downloaded(name)), content)
	}
	equal(t, "the scripts' mark", b.Text("localStorage.ran"), "")
}
