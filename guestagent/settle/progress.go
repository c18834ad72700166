package settle

import (
	"time"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// answerTime is kept back from a limit, to encode the screen and answer within it.
const answerTime = 30 * time.Millisecond

// progress is the history of one wait.
type progress struct {
	start, sampled time.Time
	// quiet is how long nothing has been drawn or computed.
	quiet time.Duration
	// slack is what is left of frameSlack.
	slack time.Duration
	// worked is when the application that was acted on last did any work.
	worked time.Time
	// pending is when a source last reported work.
	pending time.Time
	// The first and the last change of the latest animation.
	firstDrawn, lastDrawn time.Time
}

// observe takes a sample of the CPU time that the target, and everything, has used.
func (p *progress) observe(now time.Time, target, all time.Duration) {
	// A sample that came late shows that the whole machine was held up, and the application with it.
	p.quiet += min(now.Sub(p.sampled), 2*sampleTime)
	if p.sampled = now; all > idleCPU {
		p.busy(target > idleCPU, all)
	}
}

// busy notes work. Within the slack that follows a frame, it only keeps the wait from ending just now.
func (p *progress) busy(target bool, cost time.Duration) {
	if p.slack -= cost; p.slack < 0 {
		p.slack, p.quiet = 0, 0
	}
	if p.quiet = min(p.quiet, quietTime-sampleTime/2); target {
		p.worked = p.sampled
	}
}

func (p *progress) drew() {
	if p.sampled.Sub(p.lastDrawn) > frameGap {
		p.firstDrawn = p.sampled
	}
	p.lastDrawn, p.quiet, p.slack = p.sampled, 0, frameSlack
}

func (p *progress) elapsed() time.Duration { return p.sampled.Sub(p.start) }

// animated reports whether the screen has kept changing for longer than a transition lasts.
func (p *progress) animated() bool {
	return p.sampled.Sub(p.lastDrawn) <= frameGap && p.lastDrawn.Sub(p.firstDrawn) >= limits.SettleAnimation-frameGap
}

// hopeless reports whether waiting longer is unlikely to end in an idle desktop.
// Only an application that was acted on, and that works without animating or awaits a request, earns more than the short limit.
func (p *progress) hopeless(restless bool) bool {
	if p.elapsed() >= limits.SettleWork {
		return true
	}
	// The page needs time to show what its last request brought.
	if p.elapsed() < limits.SettleAnimation-answerTime || p.sampled.Sub(p.pending) < limits.SettleAnimation-frameGap {
		return false
	}
	bystander := p.quiet == 0 && p.sampled.Sub(p.worked) > frameGap && p.sampled.Sub(p.lastDrawn) > frameGap
	return restless || bystander || p.animated()
}
