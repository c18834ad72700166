// Package recorder turns a demonstration into steps. It sees each input before that is sent, and notes its target
// as it then is. What is typed stays in its memory: the steps hold blanks in its place.
package recorder

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// lookTime is the longest that one input is held back for a window that is slow to describe itself.
const lookTime = 3 * time.Second

// Recorder records one demonstration at a time.
type Recorder struct {
	stage *scene.Stage
	on    atomic.Bool

	mu   sync.Mutex
	id   string
	take *take
	// trace and echoes are what remains of a finished demonstration.
	trace  wire.Trace
	echoes digest
}

// New returns a Recorder that is off.
func New(stage *scene.Stage) *Recorder { return &Recorder{stage: stage} }

// Serve makes mux answer the methods of teaching, and has the desktop show its actions.
func (r *Recorder) Serve(mux *link.Mux) {
	wire.TeachStart.Handle(mux, r.start)
	wire.TeachTrace.Handle(mux, func(ctx context.Context, d wire.Demonstration) (wire.Trace, error) { return r.read(ctx, d, false) })
	wire.TeachFinish.Handle(mux, func(ctx context.Context, d wire.Demonstration) (wire.Trace, error) { return r.read(ctx, d, true) })
	d := r.stage.Desktop
	d.Observers, d.Stepwise = append(d.Observers, r.action), r.on.Load
}

func (r *Recorder) start(_ context.Context, d wire.Demonstration) (link.None, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.take != nil {
		r.take.typing.stop()
	}
	r.stage.Browser.TakeAnswer() // One from before is no step.
	r.id, r.take = d.ID, &take{Stage: r.stage, began: time.Now(), memory: memory{seen: map[string]int{}}}
	r.on.Store(true)
	return link.None{}, nil
}

func (r *Recorder) read(ctx context.Context, d wire.Demonstration, finish bool) (wire.Trace, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch t := r.take; {
	case d.ID == "" || d.ID != r.id:
		return wire.Trace{}, fault.New(fault.NotFound, "the computer is not recording that demonstration: it has restarted, or another has begun").Try("Teach the task again.")
	case t == nil:
	case !finish:
		return t.sofar(ctx), nil
	default:
		r.on.Store(false)
		// The recording ends even if whoever asked has gone.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*lookTime)
		defer cancel()
		t.settle(ctx, lookTime)
		now := t.look(ctx)
		t.leave(ctx, now)
		r.trace, r.echoes, r.take = t.compile(), t.digest(), nil
		if len(r.trace.Steps) == 0 && r.trace.StartURL == "" && now.Page != nil {
			r.trace.StartURL = t.startURL(now.Page.URL)
		}
	}
	return r.trace, nil
}

// Repeats reports whether a text holds anything that was typed in the latest demonstration.
func (r *Recorder) Repeats(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.take != nil {
		return r.take.digest().repeats(text)
	}
	return r.echoes.repeats(text)
}

// with runs note if a demonstration is being recorded. Input follows when it returns.
func (r *Recorder) with(ctx context.Context, note func(context.Context, *take)) {
	if !r.on.Load() {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.take == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	note(ctx, r.take)
	r.take.lastInput = time.Now()
}
