// Package selfcheck tries each part of the guest for real, restarts the ones that fail, and says what it did.
// It leaves the windows, the keyboard focus and the pointer as it found them.
package selfcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	restartComputer = "The owner can run `computer-mcp restart`, which closes every window and keeps the files."
	// startTime is how long a restarted part may go on failing.
	startTime = 3 * time.Second
	// retryEvery is the pause between trials of a part that is starting again.
	retryEvery = 100 * time.Millisecond
)

// Checker holds the parts of one guest.
type Checker struct {
	Desktop *desktop.Desktop
	Native  *a11y.Client
	OCR     *ocr.Engine
	Browser *browser.Browser
}

// part is something that can break.
type part struct {
	name     string
	patience time.Duration
	// try says what it saw working.
	try func(context.Context) (string, error)
	// repairs are made in turn, the mildest first, until the part works. Each says what it did, or nothing if it did nothing.
	repairs []repair
}

type repair func(context.Context) (string, error)

// Serve makes mux answer the self-check.
func (c *Checker) Serve(mux *link.Mux) { wire.SelfCheck.Handle(mux, c.run) }

func (c *Checker) run(ctx context.Context, _ link.None) ([]wire.PartCheck, error) {
	end, err := c.Desktop.Admit(string(wire.SelfCheck))
	if err != nil {
		return nil, err
	}
	defer end()
	ctx, cancel := context.WithTimeout(ctx, limits.SelfCheck)
	defer cancel()
	// First, while nothing else here is drawing. It has no repair: a new X server would close every window.
	results := []wire.PartCheck{part{"capture", limits.SelfCheckPart, c.tryCapture, nil}.check(ctx)}
	browserPatience := limits.SelfCheckPart
	if c.Browser.PID() == 0 { // One has to start.
		browserPatience *= 3
	}
	parts := []part{
		{"input", limits.SelfCheckPart, c.tryInput, []repair{c.releaseInput}},
		{"windows", limits.SelfCheckPart, c.tryWindowManager, []repair{restart("restarted the window manager", "openbox")}},
		{"accessibility", limits.SelfCheckPart, c.tryAccessibility, []repair{resume("dbus-daemon", "at-spi-bus-launcher"), c.restartRegistry, c.restartAccessibilityBus}},
		{"ocr", limits.SelfCheckPart, c.tryOCR, []repair{c.restartOCR}},
	}
	// On the owner's own desktop nothing is started that was not asked for.
	if c.Desktop.Guard == nil || c.Browser.PID() != 0 {
		parts = append(parts, part{"browser", browserPatience, c.tryBrowser, []repair{c.restartBrowser}})
	}
	results = append(results, make([]wire.PartCheck, len(parts))...)
	var checks sync.WaitGroup
	for i, p := range parts {
		checks.Go(func() { results[1+i] = p.check(ctx) })
	}
	checks.Wait()
	return results, nil
}

func (p part) check(ctx context.Context) wire.PartCheck {
	detail, err := bounded(ctx, p.patience, p.try)
	if err == nil {
		return wire.PartCheck{Name: p.name, Status: wire.PartOK, Detail: detail}
	}
	result := wire.PartCheck{Name: p.name, Status: wire.PartFailed, Detail: err.Error(), Fix: cmp.Or(fixOf(err), restartComputer)}
	for _, repair := range p.repairs {
		action, err := bounded(ctx, 3*limits.SelfCheckPart, repair)
		if err != nil {
			action = "a restart failed: " + err.Error()
		}
		if action == "" {
			continue
		}
		if result.Action != "" {
			result.Action += "; then "
		}
		if result.Action += action; p.recovers(ctx) {
			result.Status, result.Fix = wire.PartRepaired, ""
			break
		}
	}
	return result
}

// fixOf returns the next step for a failure that no restart can cure, such as a missing package.
func fixOf(err error) string {
	if fault.Is(err, fault.NotFound) {
		return fault.From(err).Hint
	}
	return ""
}

func (p part) recovers(ctx context.Context) bool {
	for deadline := time.Now().Add(startTime); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(retryEvery) {
		if _, err := bounded(ctx, p.patience, p.try); err == nil {
			return true
		}
	}
	return false
}

// bounded gives up on fn after a time. A request to a frozen X server cannot be cancelled, only left behind.
func bounded(ctx context.Context, limit time.Duration, fn func(context.Context) (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = fn(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		if !errors.Is(err, context.DeadlineExceeded) {
			return text, err
		}
	case <-ctx.Done():
	}
	return "", fmt.Errorf("no answer within %v", limit)
}
