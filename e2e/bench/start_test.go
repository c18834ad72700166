package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/engines"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// BenchmarkStart times the commands from the shell's side, with the image built and the daemon running.
func BenchmarkStart(b *testing.B) {
	const n = 10
	var rows []row
	for _, e := range []struct {
		name string
		open func(testing.TB) *engines.Engine
	}{{"Podman", engines.Podman}, {"Docker", engines.Docker}} {
		engine := e.open(b)
		catalog := harness.NewCatalog(b, engine.Env...)
		m := catalog.Start(b, "warm", engine.Flags...)
		var first, start, stop times
		for i := range n {
			stop.add(func() { m.Must(b, "stop") })
			start.add(func() { m.Must(b, "start") })
			m.Must(b, "call", "desktop_action", `{"action":"move","x":9,"y":9}`)
			fresh := catalog.Init(b, fmt.Sprint("new", i), engine.Flags...)
			first.add(func() { fresh.Must(b, "start") })
			fresh.Must(b, "delete", "--yes")
		}
		rows = append(rows,
			row{name: "Warm `start` on " + e.name, ours: start, note: "the desktop took input each time"},
			row{name: "A new computer's `start` on " + e.name, ours: first},
			row{name: "`stop` on " + e.name, ours: stop, note: idleCost(b, m)})
		m.Must(b, "delete", "--yes")
	}
	report(rows...)
}

// idleCost reads what the desktop's processes use while nothing happens. Shared pages count once for each.
func idleCost(b *testing.B, m *harness.Computer) string {
	const quiet = 3 * time.Second
	script := fmt.Sprintf(`pids=$(pgrep -x 'Xvfb|openbox|tint2|dbus-daemon|computer-worker|computer-guesta')
		cpu() { for p in $pids; do cat /proc/$p/task/*/schedstat; done | awk '{ns += $1} END {printf "%%.0f", ns}'; }
		sleep 1; before=$(cpu); sleep %v; echo $(($(cpu) - before)) $(ps -o rss= -p "$(echo $pids)" | awk '{kb += $1} END {print kb}')`, quiet.Seconds())
	var ns, kb float64
	if _, err := fmt.Sscan(m.Sh(b, script), &ns, &kb); err != nil {
		b.Fatal(err)
	}
	return fmt.Sprintf("idle before it: %.2f%% of a core, %.0f MB resident", 100*ns/float64(quiet), kb/1024)
}
