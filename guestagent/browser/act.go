package browser

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// action is one call of Act.
type action struct {
	wire.BrowserAction
	secret *wire.Secret
	in     *instance
	fresh  bool // the browser was started for it
	tab    *tab
	target node
	// before is the tab's last reading, which the changes start from. Without one, the result has an outline.
	before *reading
	// began is when the page was first touched. Only work that starts later is waited for.
	began time.Time
	// sent is whether the page may have received the action.
	sent bool
	// check reads the effect back once the page has settled, and verdict judges what it read.
	check   *step
	checked bool
	verdict func() error
	result  wire.BrowserResult
}

// Act performs one action and returns what it caused, once the page has settled.
func (b *Browser) Act(ctx context.Context, request wire.BrowserAction) (wire.BrowserResult, error) {
	return b.ActWith(ctx, request, nil)
}

// ActWith is Act for an action that may name a secret.
func (b *Browser) ActWith(ctx context.Context, request wire.BrowserAction, secret *wire.Secret) (wire.BrowserResult, error) {
	perform, err := plan(request)
	if err != nil {
		return wire.BrowserResult{}, err
	}
	if request.Action != "wait" { // Waiting only looks, and must not hold up whoever acts.
		select {
		case b.acting <- struct{}{}:
			defer func() { <-b.acting }()
		case <-ctx.Done():
			return wire.BrowserResult{}, ctx.Err()
		}
	}
	a := &action{BrowserAction: request, secret: secret}
	if err := a.open(ctx, b); err != nil {
		return a.result, a.explain(err)
	}
	defer a.in.jar.Touch()
	first, lastTab, tabs := a.tab, int(b.lastTab.Load()), len(a.in.listTabs(0))
	a.began, a.before = time.Now(), locked(a.in, func() *reading { return a.tab.seen })
	err = perform(a, ctx)
	if err == nil || a.sent && interrupted(err) {
		err = a.report(ctx, lastTab)
	}
	if err != nil {
		return wire.BrowserResult{}, a.explain(err)
	}
	if list := a.in.listTabs(lastTab); len(list) != tabs || a.tab != first || int(b.lastTab.Load()) != lastTab {
		a.result.Tabs = list[max(0, len(list)-listedTabs):]
	}
	a.result.Downloads = a.in.tellDownloads()
	if dir := b.config.Downloads; len(a.result.Downloads) > 0 && filepath.Dir(dir) != b.config.Workspace {
		a.result.Note = strings.TrimSpace(a.result.Note + " Downloads go to " + dir + ", outside the worktree, where files_read does not reach. Use terminal_run to read one, or to copy it to " + b.config.Workspace + ".")
	}
	return a.result, nil
}

// interrupted reports whether err is something that an action may rightly cause: a dialog, or its page or tab going.
func interrupted(err error) bool {
	return fault.Is(err, fault.DialogOpen) || errors.Is(err, errTabClosed) || errors.Is(err, errLeft) || errors.Is(err, cdp.ErrGone)
}

// open finds the browser and the tab that the action is for.
func (a *action) open(ctx context.Context, b *Browser) (err error) {
	if a.Ref != "" {
		handle, err := b.config.Writer.Refs.Resolve(a.Ref)
		if err != nil {
			return err
		}
		if a.target, err = nodeOf(handle); err != nil {
			return err
		}
		a.tab, a.in = a.target.doc.tab, a.target.doc.tab.in
		if a.Tab != 0 && a.Tab != a.tab.number {
			return fault.New(fault.InvalidArgument, "%s is in tab %d, not %d", a.Ref, a.tab.number, a.Tab).Try("Leave tab out: a ref knows its tab.")
		}
		return nil
	}
	if a.Action == "wait" {
		if a.in = b.running(); a.in == nil {
			return fault.New(fault.NotRunning, "the browser is not running").Try("Start it with browser_action navigate.")
		}
	} else if a.in, a.fresh, err = b.ensure(ctx); err != nil {
		return err
	}
	a.tab, err = a.in.tab(a.Tab)
	return err
}

// report waits for the page to settle and fills in the result, from whichever tab the action left in front.
func (a *action) report(ctx context.Context, lastTab int) error {
	r, err := a.settle(ctx)
	// A tab that the action opened, or uncovered by closing its own, is where its effect shows.
	if front := a.in.front(); front != nil && front != a.tab && (front.number > lastTab || errors.Is(err, errTabClosed)) {
		a.tab = front
		r, err = a.settle(ctx)
	}
	t := a.tab
	a.result.URL, a.result.Title = t.address()
	if a.check != nil && !a.checked {
		a.result.Note = "The page moved on or was blocked before the field could be read back."
	}
	switch {
	case fault.Is(err, fault.DialogOpen):
		a.result.Dialog, a.result.Settled = t.openDialog(), true
		return nil
	case errors.Is(err, errLoading):
		a.result.Note = "The next page has not arrived yet."
		return nil
	case errors.Is(err, errTabClosed):
		a.result.Note = "The browser has closed."
		return nil
	case err != nil:
		return err
	}
	if err := a.landing(); err != nil {
		return err
	}
	if a.checked {
		if err := a.verdict(); err != nil {
			return err
		}
	}
	a.result.URL, a.result.Title = t.addressOf(r)
	if t.remember(r); a.before != nil && a.before.top == r.top {
		before := a.before.elements
		if a.Action == "fill" && a.checked {
			before = a.withoutEcho(before, r.elements)
		}
		a.result.Changes = a.in.config.Writer.Changes(before, r.elements)
	} else {
		a.result.Outline = a.in.config.Writer.Opening(r.elements, limits.ChangeBytes)
	}
	return nil
}

// explain gives the page script's refusals, and the protocol's, their codes and next steps.
func (a *action) explain(err error) error {
	switch {
	case a.sent && errors.Is(err, errHung):
		return fault.New(fault.OutcomeUnknown, "the %s was sent, but %s", a.Action, errHung.Message).Try("%s", errHung.Hint)
	case errors.Is(err, cdp.ErrGone):
		return fault.New(fault.OutcomeUnknown, "the browser or the tab ended during the %s", a.Action).
			Try("Look with browser_snapshot; the next action starts the browser again.")
	case a.Ref != "":
		return explainRefusal(err, a.Ref)
	}
	return explainRefusal(err, "matched by "+brief(a.Selector, 100))
}
