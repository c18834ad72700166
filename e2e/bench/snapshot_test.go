package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// BenchmarkSnapshots times the commands from the shell's side, on a running computer with its browser open.
func BenchmarkSnapshots(b *testing.B) {
	catalog := harness.NewCatalog(b)
	m := catalog.Start(b, "source")
	site := m.Serve(b, map[string]string{"index.html": `<script>document.cookie = "visit" + location.search.slice(1) + "=1";
		localStorage[location.search] = "x".repeat(1e5); indexedDB.open("db" + location.search)</script>`})
	for i := range 20 {
		m.Must(b, "call", "browser_action", fmt.Sprintf(`{"action":"navigate","url":"%s/?%d"}`, site.URL, i))
	}
	// It also takes the one wait for the browser's last writes.
	var used struct{ Files, Bytes int64 }
	m.JSON(b, &used, "snapshot", "create")
	fork := func(n int, check string) (t times) {
		for range n {
			made := &harness.Computer{Catalog: catalog, Name: "fork"}
			t.add(func() { m.Must(b, "fork", made.Name) })
			made.Sh(b, check)
			made.Must(b, "call", "desktop_action", `{"action":"move","x":9,"y":9}`)
			made.Must(b, "delete", "--yes")
		}
		return t
	}
	rows := []row{{name: "`fork` to ready, with a used browser profile", ours: fork(5, "grep -q visit19 ~/.config/chromium/computer-cookies.json"),
		note: fmt.Sprintf("%d files, %d MB; each fork had the last cookie and took input", used.Files, used.Bytes>>20)}}

	const gigabyte = 1 << 30
	m.Sh(b, `cd /workspace; python3 -c '
import os
for i in range(4096): open("small%d" % i, "wb").write(os.urandom(1 << 16))
for i in range(3): open("large%d" % i, "wb").write(os.urandom(1 << 28))'; md5sum large2 small4095 > sums; sync -f .`)
	const check = "cd /workspace; md5sum --quiet -c sums"
	rate := func(name string, t times) {
		rows = append(rows, row{name: name + ", 1 GB in 4,099 files", ours: t, note: fmt.Sprintf("%.0f MB/s", gigabyte/1e3/t.percentile(50))})
	}
	rate("`fork` to ready", fork(2, check))
	var snapshot, backup, restore times
	file := filepath.Join(b.TempDir(), "source.backup")
	snapshot.add(func() { m.Must(b, "snapshot", "create") })
	backup.add(func() { m.Must(b, "backup", file) })
	restored := &harness.Computer{Catalog: catalog, Name: "restored"}
	restore.add(func() { restored.Must(b, "restore", file) })
	restored.Must(b, "start")
	restored.Sh(b, check)
	rate("`snapshot create`, synced to disk", snapshot)
	rate("`backup`", backup)
	rate("`restore`", restore)
	report(rows...)
}
