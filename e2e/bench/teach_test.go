package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/teach/lesson"
)

// BenchmarkReplay teaches each flow once and replays it under many seeds. A step's time is the run's, with its
// start URL and the pages' own delays, divided by its steps.
func BenchmarkReplay(b *testing.B) {
	const seeds = 20
	var rows []row
	for _, flow := range lesson.Flows() {
		b.Run(flow.Name, func(b *testing.B) {
			if len(rows) > 0 && rows[len(rows)-1].name == "Replayed step: "+flow.Name {
				return // The testing package calls a benchmark twice.
			}
			l, r := flow.Learn(b), row{name: "Replayed step: " + flow.Name}
			for seed := 1; seed <= seeds; seed++ {
				if run := flow.Try(l, seed); run.Outcome == "completed" {
					r.ours = append(r.ours, time.Duration(run.Ms*float64(time.Millisecond))/time.Duration(len(l.Steps)))
				} else {
					b.Logf("seed %d: %+v", seed, run)
				}
			}
			if len(r.ours) == 0 {
				b.Fatal("no run completed")
			}
			r.note = fmt.Sprintf("%d of %d runs completed and did the right thing", len(r.ours), seeds)
			rows = append(rows, r)
		})
	}
	report(rows...)
}
