package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/settle"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	defaultWait    = time.Second
	defaultNotches = 3
	// lookTime is how long an action may go on settling after its own time has run out.
	lookTime = time.Second
)

func (d *Desktop) checkAll(_ context.Context, actions []wire.Action) (link.None, error) {
	for i, action := range actions {
		if _, err := check(action, d.Screen.View); err != nil {
			return link.None{}, fmt.Errorf("action %d of %d is invalid, so none ran: %w", i+1, len(actions), err)
		}
	}
	return link.None{}, nil
}

// Act performs one action and returns what it caused.
func (d *Desktop) Act(ctx context.Context, step wire.Step) (wire.Outcome, error) {
	p, err := check(step.Action, d.Screen.View)
	if err != nil {
		return wire.Outcome{}, err
	}
	p.secret, p.replace = step.Secret, step.Replace
	deadline := time.Now().Add(cmp.Or(step.Time, limits.ActionTime+lookTime))
	if !p.Looks() {
		select {
		case d.turn <- struct{}{}:
			defer func() { <-d.turn }()
		case <-ctx.Done():
			return wire.Outcome{}, ctx.Err()
		}
		end, err := d.Admit(p.Action.Action)
		if err != nil {
			return wire.Outcome{}, err
		}
		defer end()
	}
	watch, err := d.Settler.Begin()
	if err != nil {
		return wire.Outcome{}, err
	}
	watch.Prepare, watch.Deadline = p.WantsImage(), deadline.Add(lookTime)
	if seen := d.seen.Load(); seen != nil && p.Action.Action == wire.ActionWait {
		// One who waits wants to know what has happened since they last looked.
		watch.Before = seen
	}
	acting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var outcome wire.Outcome
	if err := d.perform(acting, p, &outcome.Effect); err != nil {
		if ctx.Err() != nil && !p.Looks() {
			err = errors.Join(err, d.Release())
		}
		return wire.Outcome{}, err
	}
	result, err := watch.Wait(ctx)
	if err == nil && p.WaitFor != "" {
		result, err = d.waitFor(acting, p, watch, result)
	}
	if err != nil {
		return wire.Outcome{}, err
	}
	outcome.Changed, outcome.Settled = result.Changed, result.Settled
	if p.Action.Action == wire.ActionType && p.Secret == "" {
		// A space that moves only the caret looks like a blink.
		outcome.Changed = outcome.Changed || !result.Frame.Diff(watch.Before).Empty()
		d.verify(ctx, p.text, &outcome.Effect)
	}
	if p.WantsImage() && outcome.Changed {
		d.seen.Store(result.Frame)
		outcome.Image, err = d.Screen.Shot(result.Frame)
	}
	return outcome, err
}

func (d *Desktop) perform(ctx context.Context, p plan, effect *wire.Effect) error {
	if p.Ref != "" && d.Locate == nil || p.WaitFor != "" && d.Shows == nil {
		return fault.New(fault.Unavailable, "this desktop cannot be read, which ref and waitFor need").Try("Use x and y, and take a screenshot.")
	}
	if p.Ref != "" {
		at, err := d.Locate(ctx, p.Ref)
		if err != nil {
			return err
		}
		p.at = &at
	}
	if p.Action.Action == wire.ActionType && d.Stepwise != nil && d.Stepwise() {
		return d.typeStepwise(ctx, p, effect)
	}
	return d.send(ctx, p, effect)
}

func (d *Desktop) send(ctx context.Context, p plan, effect *wire.Effect) error {
	for _, observe := range d.Observers {
		observe(ctx, p.onScreen())
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := d.checkGuard(p); err != nil {
		return err
	}
	switch p.Action.Action {
	case wire.ActionType:
		return d.typeText(ctx, p, effect)
	case wire.ActionKey, wire.ActionHoldKey:
		return d.pressKeys(ctx, p)
	case wire.ActionWait:
		if p.WaitFor != "" {
			return nil
		}
		return input.Pause(ctx, p.duration(defaultWait))
	case wire.ActionFocusWindow:
		return d.focus(ctx, p.Window, effect)
	case wire.ActionClipboardRead:
		return d.readClipboard(ctx, effect)
	case wire.ActionClipboardWrite:
		return d.Clipboard.Write(p.text)
	}
	return d.point(ctx, p)
}

func (d *Desktop) point(ctx context.Context, p plan) error {
	release, err := d.Input.Hold(ctx, p.modifiers)
	if err != nil {
		return err
	}
	defer release()
	if p.at != nil {
		d.Input.Move(*p.at)
	}
	switch p.Action.Action {
	case wire.ActionClick:
		d.Input.Click(p.button, cmp.Or(p.Clicks, 1))
	case wire.ActionScroll:
		d.Input.Click(p.button, cmp.Or(p.Steps, defaultNotches))
	case wire.ActionMouseDown, wire.ActionMouseUp:
		d.Input.SetButton(p.button, p.Action.Action == wire.ActionMouseDown)
	case wire.ActionDrag:
		return d.Input.Drag(ctx, p.button, *p.to)
	}
	return nil
}

func (d *Desktop) pressKeys(ctx context.Context, p plan) error {
	if d.Guard != nil && len(p.chords) > 1 {
		return d.pressGuarded(ctx, p)
	}
	for range cmp.Or(p.Steps, 1) {
		for _, chord := range p.chords {
			release, err := d.Input.Hold(ctx, slices.Concat(p.modifiers, chord))
			if err != nil {
				return err
			}
			if err = ctx.Err(); p.Action.Action == wire.ActionHoldKey {
				err = input.Pause(ctx, p.duration(0))
			}
			release()
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Desktop) focus(ctx context.Context, name string, effect *wire.Effect) error {
	target, err := window.Find(window.List(d.X), name)
	if err != nil {
		return err
	}
	active, err := window.Focus(ctx, d.X, target)
	if err != nil {
		return err
	}
	if active.ID != target.ID {
		effect.Note = "The window has a modal dialog open, which got the keyboard."
	}
	active.Box = d.Screen.View.BoxToShot(active.Box)
	effect.Window = &active
	return nil
}

func (d *Desktop) readClipboard(ctx context.Context, effect *wire.Effect) error {
	text, ok, err := d.Clipboard.Read(ctx)
	if !ok {
		effect.Note = "The clipboard holds no text."
	}
	if head := clip.Head([]byte(text), limits.ClipboardShownBytes); len(head) < len(text) {
		effect.Note = fmt.Sprintf("The text is cut: the clipboard holds %d bytes. Save it all with terminal_run: xclip -o -selection clipboard > FILE", len(text))
		text = string(head)
	}
	effect.Text = &text
	return err
}

// waitFor looks for the text after each change of the screen, and returns the screen once it has settled with the text on it.
func (d *Desktop) waitFor(ctx context.Context, p plan, watch *settle.Watch, result settle.Result) (settle.Result, error) {
	patience := limits.WaitFor
	if p.Action.Action != wire.ActionHoldKey {
		patience = p.duration(patience)
	}
	// An application may update its tree a little after its pixels.
	const recheck = 250 * time.Millisecond
	for start := time.Now(); ; {
		shown, err := d.Shows(ctx, p.WaitFor)
		if shown {
			if now, err := d.Screen.Capture(); err == nil && now.Diff(result.Frame).Empty() {
				return result, nil
			}
			return watch.Wait(ctx)
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) || err == nil && time.Since(start) >= patience {
			return result, fault.New(fault.Timeout, "%s was done, but %.100q did not appear within %v", p.Action.Action, p.WaitFor, time.Since(start).Round(100*time.Millisecond)).
				Try("Do not repeat it yet: take a screenshot, or wait again.")
		}
		if err != nil {
			return result, fmt.Errorf("%s was done, but looking for %.100q failed: %w", p.Action.Action, p.WaitFor, err)
		}
		select {
		case <-result.Frame.Stale():
		case <-time.After(min(recheck, patience-time.Since(start))):
		case <-ctx.Done():
			continue
		}
		if result, err = watch.Wait(ctx); err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return result, err
		}
	}
}
