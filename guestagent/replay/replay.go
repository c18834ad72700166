// Package replay performs taught steps without a model. It finds each target by meaning, waits for it, acts with
// real input and verifies the effect. What is missing or ambiguous stops it.
package replay

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/application"
	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Player replays steps on one desktop, one at a time. Set its fields before serving.
type Player struct {
	*scene.Stage
	Opener *application.Opener
	// Repeats reports whether a text holds anything that was typed in the last demonstration.
	Repeats func(text string) bool
	// Workspace is where the relative paths of checks start.
	Workspace string
	// NoFiles, if set, refuses checks on files.
	NoFiles error

	turn sync.Mutex
	// last is when the previous step began, and ended when it was reported.
	last, ended time.Time
	// typed is when a step last typed.
	typed time.Time
}

// Serve makes mux answer the methods of replay.
func (p *Player) Serve(mux *link.Mux) {
	wire.Perform.Handle(mux, func(ctx context.Context, request wire.PerformRequest) (wire.Performed, error) {
		return deed.Watch(&p.Desktop.Deeds, false, func() (wire.Performed, error) { return p.Perform(ctx, request) })
	})
	wire.Judge.Handle(mux, p.Judge)
	wire.ReadTarget.Handle(mux, p.read)
	wire.DescribeTarget.Handle(mux, p.describe)
}

// performance is one step under way.
type performance struct {
	*Player
	wire.TaughtStep
	wire.Performed
	secret   *wire.Secret
	patience time.Duration
	// before is the scene in which the target was found, and index its place there, or -1.
	before *scene.Scene
	index  int
	// answer is what the browser said of the last input.
	answer wire.BrowserResult
}

// runGap is the longest pause between two steps of one run.
const runGap = time.Second

// Perform does one step.
func (p *Player) Perform(ctx context.Context, request wire.PerformRequest) (wire.Performed, error) {
	p.turn.Lock()
	defer p.turn.Unlock()
	began := time.Now()
	since := began
	if !request.First && began.Sub(p.ended) < runGap { // A page may send what a step asked for just after that step has been reported.
		since = p.ended
	}
	f := &performance{Player: p, TaughtStep: request.Step, secret: request.Secret, patience: cmp.Or(request.Patience, limits.StepPatience), index: -1}
	err := f.do(ctx)
	if err == nil {
		err = f.verify(ctx)
	}
	if ctx.Err() != nil {
		return wire.Performed{}, ctx.Err()
	}
	if err != nil {
		f.Stop = fault.From(err)
	}
	if p.last, p.ended = began, time.Now(); f.Action == "type" {
		p.typed = p.ended
	}
	f.Committed = f.Committed || fault.Is(err, fault.OutcomeUnknown) || f.Action != "navigate" && p.Browser.Wrote(since)
	return f.Performed, nil
}

// final marks an error that waiting does not cure.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// until repeats attempt while it fails, and returns its last error once patience has run out.
func until(ctx context.Context, patience time.Duration, attempt func() error) error {
	const shortestPause = 15 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		began := time.Now()
		err := attempt()
		if _, isFinal := errors.AsType[final](err); err == nil || isFinal || fault.Is(err, fault.Forbidden) || began.After(deadline) {
			return err
		}
		// Leave the application as much time as the looking takes.
		if err := input.Pause(ctx, min(max(shortestPause, time.Since(began)), max(time.Until(deadline), 0))); err != nil {
			return err
		}
	}
}

func invalid(format string, args ...any) error {
	return final{fault.New(fault.InvalidArgument, format, args...).Try("Correct the step in the workflow's review.")}
}

func unverified(format string, args ...any) error {
	return fault.New(fault.NotVerified, format, args...).Try("Look at the screen before repeating it.")
}
