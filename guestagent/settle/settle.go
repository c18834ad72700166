// Package settle decides when the desktop has finished answering an action, without a fixed sleep:
// nothing is being drawn, the processes behind the windows are idle, and no other source reports work.
package settle

import (
	"context"
	"image"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
)

const (
	// quietTime outlasts the pause between two frames at 60 Hz.
	quietTime  = 20 * time.Millisecond
	sampleTime = 2 * time.Millisecond
	// idleCPU is the most that the watched processes together may use in a sample that counts as idle.
	idleCPU = 400 * time.Microsecond
	// frameSlack is the work that may follow a frame without promising another: a compositor ticks on for a while.
	frameSlack = 2 * time.Millisecond
	// frameGap is the longest pause between two changes that belong to one animation.
	frameGap = 200 * time.Millisecond
	// surveyTime is how often a long wait looks for new windows and processes.
	surveyTime = 50 * time.Millisecond
)

// Source reports whether work that began after `since` is still going on, such as a page's requests.
// It is asked often during a wait, and must answer at once.
type Source func(since time.Time) bool

// Settler watches one desktop. It is safe for concurrent use.
type Settler struct {
	x       *x11.Conn
	screen  *screen.Screen
	sources []Source

	// family is the processes as they were before the last action.
	family atomic.Pointer[family]
	// restless is set while waits end with the application still working. It may never stop,
	// so the next waits are short until one sees it idle.
	restless atomic.Bool
	// shown is the frame that the last action to change anything ended on.
	shown atomic.Pointer[screen.Frame]
}

// New returns a Settler for the desktop.
func New(x *x11.Conn, s *screen.Screen) *Settler {
	settler := &Settler{x: x, screen: s}
	settler.family.Store(&family{})
	return settler
}

// AddSource makes waits last while the source is busy. Call it before the first action.
func (s *Settler) AddSource(source Source) { s.sources = append(s.sources, source) }

// Watch follows one action.
type Watch struct {
	// Before is the screen as it was before the action.
	Before *screen.Frame
	// Prepare makes Wait encode the screenshot while it has nothing else to do.
	Prepare bool
	// Deadline, if set, ends a wait early, as not settled.
	Deadline time.Time

	settler *Settler
	began   time.Time
	load    load
}

// Result is how a wait ended.
type Result struct {
	Frame *screen.Frame
	// Changed is whether Frame differs from the screen before the action by more than a caret's blink.
	Changed bool
	// Settled is false if something was still drawing or working.
	Settled bool
}

// Begin is called just before an action.
func (s *Settler) Begin() (*Watch, error) {
	before, err := s.screen.Capture()
	if err != nil {
		return nil, err
	}
	elders, targets := s.family.Load().rescan(), map[int]bool{}
	s.family.Store(&elders)
	if id := s.x.Property(s.x.Root, "_NET_ACTIVE_WINDOW").Word(); id != 0 {
		targets[window.OwnerOf(s.x, xproto.Window(id)).PID()] = true
	}
	return &Watch{Before: before, settler: s, began: time.Now(), load: load{elders: elders, members: map[int]*member{}, targets: targets}}, nil
}

// Wait is called once the action's input has been sent, and returns when the desktop has answered it.
func (w *Watch) Wait(ctx context.Context) (Result, error) {
	s := w.settler
	frame, err := s.screen.Capture()
	if err != nil {
		return Result{}, err
	}
	s.survey(&w.load)
	start := time.Now()
	p := progress{start: start, sampled: start, worked: start}
	surveyed, asked, prepared := start, start, false
	ticker := time.NewTicker(sampleTime)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return Result{}, ctx.Err()
		case <-ticker.C:
		}
		targets, all := w.load.sample()
		p.observe(time.Now(), targets, all)
		if isClosed(frame.Stale()) || p.quiet >= quietTime {
			earlier := frame
			if frame, err = s.screen.Capture(); err != nil {
				return Result{}, err
			}
			if diff := frame.Diff(earlier); !diff.Empty() && !caretShaped(diff) {
				p.drew()
				prepared = false
			}
		}
		if p.sampled.Sub(asked) > surveyTime {
			w.askSources(&p)
			asked = p.sampled
		}
		// What was busy may have started something, so look again halfway through each quiet spell.
		if p.sampled.Sub(surveyed) > surveyTime || p.quiet >= quietTime/2 && p.sampled.Sub(surveyed) >= p.quiet {
			s.survey(&w.load)
			surveyed = p.sampled
		}
		// Encoding each frame of an animation would only take the processor from it.
		if w.Prepare && !prepared && p.quiet >= 2*sampleTime && p.lastDrawn.Sub(p.firstDrawn) < frameGap/2 && len(frame.ChangedStrips(w.Before)) > 0 {
			prepared = true
			go s.screen.Prepare(frame)
		}
		if p.quiet >= quietTime && w.idle(&p) {
			s.restless.Store(false)
			return w.result(true)
		}
		if p.hopeless(s.restless.Load()) {
			s.restless.Store(!p.animated())
			return w.result(false)
		}
		if !w.Deadline.IsZero() && p.sampled.After(w.Deadline) {
			return w.result(false)
		}
	}
}

// idle makes the checks that cost too much for every sample.
func (w *Watch) idle(p *progress) bool {
	if w.askSources(p) {
		return false
	}
	targets, all := w.load.runnable()
	if all {
		// A thread that is caught twice is not merely ticking over: it is waiting for its turn.
		p.busy(targets, frameSlack*2/3)
	}
	return !all
}

func (w *Watch) askSources(p *progress) (busy bool) {
	if busy = slices.ContainsFunc(w.settler.sources, func(source Source) bool { return source(w.began) }); busy {
		p.pending, p.quiet, p.slack = p.sampled, 0, 0
	}
	return busy
}

func (w *Watch) result(settled bool) (Result, error) {
	frame, err := w.settler.screen.Capture()
	if err != nil {
		return Result{}, err
	}
	diff, shown := frame.Diff(w.Before), w.settler.shown.Load()
	// A blink is a caret that went out, or that came back to where the last change left it.
	blink := caretShaped(diff) && (frame.Blank(diff) || shown != nil && !frame.Diff(shown).Overlaps(diff))
	changed := !diff.Empty() && !blink
	if changed {
		w.settler.shown.Store(frame)
	}
	return Result{Frame: frame, Changed: changed, Settled: settled}, nil
}

func caretShaped(r image.Rectangle) bool { return r.Dx() <= 3 && r.Dy() >= 8 && r.Dy() <= 120 }

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
