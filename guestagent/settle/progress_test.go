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
			var target time.Duration
			if c.targetWorks(at) {
				target = sampleTime
			}
			if p.observe(start.Add(at), target, sampleTime); c.draws(at) {
				p.drew()
			}
		}
		if p.elapsed() != c.want {
			t.Errorf("%s: gave up after %v, want %v", name, p.elapsed(), c.want)
		}
	}
}

func TestOnlyALittleWorkAfterAFrameIsOverlooked(t *testing.T) {
	const tick = 3 * idleCPU / 2
	for name, c := range map[string]struct {
		drew  bool
		work  []time.Duration
		quiet time.Duration
	}{
		"ticks after a frame":     {true, []time.Duration{tick, 0, tick}, 3 * sampleTime},
		"a tick before any frame": {false, []time.Duration{0, 0, tick}, 0},
		"a tick after real work":  {true, []time.Duration{2 * frameSlack, 0, tick}, 0},
		"many ticks":              {true, []time.Duration{tick, tick, tick, tick}, 0},
	} {
		p := progress{sampled: time.Now()}
		if c.drew {
			p.drew()
		}
		for _, used := range c.work {
			p.observe(p.sampled.Add(sampleTime), used, used)
		}
		if p.quiet != c.quiet {
			t.Errorf("%s: quiet for %v, want %v", name, p.quiet, c.quiet)
		}
	}
}
