// Package journal tells the owner of a computer's connections and refusals, at a rate that the guest cannot raise.
package journal

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// The protocols of a Target.
const (
	TCP = "tcp"
	UDP = "udp"
	DNS = "dns"
)

// Target is where a guest wanted to go.
type Target struct {
	Protocol string
	Host     string
	Port     uint16
	// HostPort is set if the owner gave the computer this port of the host.
	HostPort bool
}

// Result is how that went. The zero Result is a success.
type Result struct {
	Refused policy.Verdict
	// Failure is why an admitted target was not reached, in a few fixed words.
	Failure string
}

// Journal is one computer's.
type Journal struct {
	computer string
	row      func(apitype.NetworkDetail, error) error
	line     func(string)

	attempts, refusals *rate.Limiter

	mu      sync.Mutex
	windows map[Target]*window
	// refused has the newest last.
	refused []refusal
}

// window gathers what happens to one target for a while.
type window struct {
	timer *time.Timer
	// unwritten counts each result since its row, if it has one.
	unwritten map[Result]int
	written   map[Result]bool
	paced     bool
}

type refusal struct {
	Target
	verdict policy.Verdict
	count   int
	at      time.Time
}

// New returns the journal of the named computer. It writes Activity with row, and the network channel with line, which must not block.
func New(computer string, row func(apitype.NetworkDetail, error) error, line func(string)) *Journal {
	return &Journal{
		computer: computer, row: row, line: line, windows: map[Target]*window{},
		attempts: rate.NewLimiter(limits.NewDestinationsPerSecond, limits.NewDestinationBurst),
		refusals: rate.NewLimiter(limits.RefusalsPerSecond, limits.RefusalBurst),
	}
}

// Pace comes before anything is sent to a target. It holds back a guest that turns to new ones faster than they can be logged.
func (j *Journal) Pace(ctx context.Context, t Target) error {
	j.mu.Lock()
	w := j.windows[t]
	paced := w != nil && w.paced
	j.mu.Unlock()
	if paced {
		return nil
	}
	if err := j.attempts.Wait(ctx); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.window(t).paced = true
	return nil
}

func (j *Journal) window(t Target) *window {
	w := j.windows[t]
	if w == nil {
		w = &window{unwritten: map[Result]int{}, written: map[Result]bool{}}
		w.timer = time.AfterFunc(limits.NetworkRepeat, func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.end(t)
		})
		j.windows[t] = w
	}
	return w
}

func (j *Journal) end(t Target) {
	if w := j.windows[t]; w != nil {
		delete(j.windows, t)
		w.timer.Stop()
		for r, count := range w.unwritten {
			_ = j.write(t, r, count, w.written[r]) // These have happened, and the next connection meets the same failure.
		}
	}
}

// Note records a result. If it fails, a connection must carry nothing.
func (j *Journal) Note(t Target, r Result) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if r.Refused != policy.Admitted {
		j.remember(t, r.Refused)
		if j.windows[t] == nil && !j.refusals.Allow() {
			j.window(Target{Host: "*"}).unwritten[Result{Refused: policy.TooMany}]++
			return nil
		}
	}
	// A look-up needs a row of its own only if no connection follows.
	if lookup := j.windows[Target{Protocol: DNS, Host: t.Host}]; lookup != nil && t.Protocol != DNS {
		delete(lookup.unwritten, Result{})
	}
	w := j.window(t)
	if w.written[r] || t.Protocol == DNS && r == (Result{}) {
		w.unwritten[r]++
		return nil
	}
	err := j.write(t, r, 1, false)
	w.written[r] = err == nil
	return err
}

func (j *Journal) write(t Target, r Result, count int, repeat bool) error {
	detail := t.detail(r.Refused, count)
	detail.Repeat = repeat
	j.line(j.describe(t, r, count, repeat))
	return j.row(detail, j.Err(t, r))
}

func (t Target) detail(verdict policy.Verdict, count int) apitype.NetworkDetail {
	d := apitype.NetworkDetail{Host: t.Host, Port: t.Port, Protocol: t.Protocol, Reason: string(verdict), HostPort: t.HostPort}
	if count > 1 {
		d.Count = count
	}
	return d
}

// Err is the result as an error, or nil for a success.
func (j *Journal) Err(t Target, r Result) error {
	switch {
	case r.Refused != policy.Admitted:
		return fault.New(fault.Forbidden, "%s", j.describe(t, r, 1, false))
	case r.Failure != "":
		return fault.New(fault.Unavailable, "%s", j.describe(t, r, 1, false))
	}
	return nil
}

// Flush writes what is still being counted.
func (j *Journal) Flush() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, t := range slices.Collect(maps.Keys(j.windows)) {
		j.end(t)
	}
}

func (j *Journal) remember(t Target, verdict policy.Verdict) {
	latest := refusal{Target: t, verdict: verdict, count: 1, at: time.Now()}
	if at := slices.IndexFunc(j.refused, func(r refusal) bool { return r.Target == t }); at >= 0 {
		latest.count += j.refused[at].count
		j.refused = slices.Delete(j.refused, at, at+1)
	}
	j.refused = append(j.refused[max(0, len(j.refused)+1-limits.RecentRefusals):], latest)
}

// Refusals lists the latest refusals, newest first, without those that p has lifted.
func (j *Journal) Refusals(p policy.Policy) []apitype.Refusal {
	j.mu.Lock()
	defer j.mu.Unlock()
	list := []apitype.Refusal{}
	for _, r := range slices.Backward(j.refused) {
		reach := p.Reach(r.Host, r.Port)
		if r.verdict == policy.NotAllowed && (reach != policy.Nowhere || r.Protocol == DNS && p.Resolves(r.Host)) || r.verdict == policy.NotPublic && reach == policy.Anywhere {
			continue
		}
		list = append(list, apitype.Refusal{NetworkDetail: r.detail(r.verdict, r.count), At: r.at, Command: j.command(r.Target, r.verdict), Admit: r.publicRule(r.verdict)})
	}
	return list
}
