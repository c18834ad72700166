package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// times are the samples of one operation.
type times []time.Duration

// add times one run of fn.
func (t *times) add(fn func()) {
	start := time.Now()
	fn()
	*t = append(*t, time.Since(start))
}

// sample times n runs of fn, after one that warms it up.
func sample(n int, fn func()) (t times) {
	fn()
	for range n {
		t.add(fn)
	}
	return t
}

// percentile is in milliseconds.
func (t times) percentile(p int) float64 {
	return slices.Sorted(slices.Values(t))[(len(t)-1)*p/100].Seconds() * 1000
}

// row is one line of a table. A peer is optional.
type row struct {
	name   string
	ours   times
	peer   string
	theirs times
	// note says what was checked of the answers, such as how many were fresh.
	note string
}

// report prints rows as a Markdown table. The ratio is of the medians.
func report(rows ...row) {
	var table strings.Builder
	table.WriteString("\n| Operation | Median ms | p95 ms | Peer | Peer median ms | Ratio | Checked |\n|---|--:|--:|---|--:|--:|---|\n")
	for _, r := range rows {
		peer := " | | "
		if len(r.theirs) > 0 {
			peer = fmt.Sprintf("%s | %.1f | %.1fx", r.peer, r.theirs.percentile(50), r.theirs.percentile(50)/r.ours.percentile(50))
		}
		fmt.Fprintf(&table, "| %s | %.1f | %.1f | %s | %s |\n", r.name, r.ours.percentile(50), r.ours.percentile(95), peer, r.note)
	}
	fmt.Println(table.String())
}
