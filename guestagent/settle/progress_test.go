package settle

import (
	"testing"
	"time"
)

func TestWhenAWaitGivesUp(t *testing.T) {
	const ms = time.Millisecond
	never := func(time.Duration) bool { return false }
	always := func(time.Duration) bool { return true }
	frames := func(at time.Duration) bool { return at%(40*ms) == 0 }
	for name, c := range map[string]struct {
		draws, targetWorks func(time.Duration) bool
		restless           bool
		want               time.Duration
	}{
		"a video":                         {draws: frames, targetWorks: always, want: 470 * ms},
		"a video in another window":       {draws: frames, targetWorks: never, want: 470 * ms},
		"another window's work":           {draws: never, targetWorks: never, want: 470 * ms},
		"a handler that never returns":    {draws: func(at time.Duration) bool { return at < 100*ms }, targetWorks: always, want: 5000 * ms},
		"the same, at the next action":    {draws: never, targetWorks: always, restless: true, want: 470 * ms},
		"long work that ends in spinning": {draws: func(at time.Duration) bool { return at >= 1000*ms }, targetWorks: always, want: 1300 * ms},
	} {
		start := time.Now()
		p := progress{start: start, sampled: start, worked: start}
		for !p.hopeless(c.restless) {
			at := p.elapsed() + sampleTime
			if p.observe(start.Add(at), c.targetWorks(at), true); c.draws(at) {
				p.drew()
			}
		}
		if p.elapsed() != c.want {
			t.Errorf("%s: gave up after %v, want %v", name, p.elapsed(), c.want)
		}
	}
}
