package teach

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
	"github.com/computer-mcp/computer-mcp/e2e/teach/lesson"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestFlowsReplayOnPagesThatHaveChanged(t *testing.T) {
	const seeds = 2
	runs, stops := 0, 0
	for i, flow := range lesson.Flows() {
		t.Run(flow.Name, func(t *testing.T) {
			l := flow.Learn(t)
			for seed := i + 1; seed <= i+seeds; seed++ {
				runs++
				run := flow.Try(l, seed)
				if t.Logf("seed %d: %+v", seed, run); run.Outcome != "completed" {
					stops++
				}
			}
		})
	}
	if 20*stops > runs {
		t.Errorf("%d of %d runs stopped, which is over 5%%", stops, runs)
	}
}
