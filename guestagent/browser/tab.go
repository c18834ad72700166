package browser

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// tab is one page with its frames. Everything below session is guarded by the instance's lock.
type tab struct {
	in      *instance
	number  int
	id      string // of the target, which is also the id of its top frame
	session cdp.Session

	url, title string
	born       bool // its first document has said whether it is in front
	documents  map[string]*document
	pageWorlds map[string]string // by frame, the unique id of the world that the page's own scripts run in
	dialog     *pageDialog
	chooser    *chooser
	traffic
	// usable ends, with the reason as its cause, when a dialog opens or the tab crashes or closes.
	usable    context.Context
	interrupt context.CancelCauseFunc
	// seen is the last reading, which the next action's changes start from.
	seen *reading
}

type pageDialog struct {
	wire.Dialog
	suggestion string // what a prompt holds until something is typed
}

// openDialog returns the dialog that blocks the page, or nil.
func (t *tab) openDialog() *wire.Dialog {
	if dialog := locked(t.in, func() *pageDialog { return t.dialog }); dialog != nil {
		return &dialog.Dialog
	}
	return nil
}

var errTabClosed = fault.New(fault.NotFound, "the tab has closed").Try("Call browser_snapshot to see the tabs that remain.")

var errCrashed = fault.New(fault.Unavailable, "the page has crashed").Try("Use browser_action with reload, navigate or close_tab.")

var errHung = fault.New(fault.Timeout, "the page does not respond: a script is busy, the print preview is open, or another tab of its site shows a dialog").
	Try("Look with desktop_read, wait, or use browser_action with reload, navigate or close_tab, which end the script.")

var errLoading = fault.New(fault.Timeout, "the tab is still waiting for a page to arrive").
	Try("Wait and try again, or navigate elsewhere.")

func (t *tab) top() *document { return t.documents[t.id] }

func (t *tab) resume() { t.usable, t.interrupt = context.WithCancelCause(context.Background()) }

// wait is Call.Wait for a call that the page itself answers, and so may never answer.
func (t *tab) wait(ctx context.Context, patience time.Duration, call *cdp.Call, result any) error {
	ctx, stop := t.whileUsable(ctx)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errHung)
	defer cancel()
	err := call.Wait(ctx, result)
	if errors.Is(err, errHung) && locked(t.in, func() bool { return t.stage == awaited }) {
		return errLoading
	}
	return err
}

func (t *tab) call(ctx context.Context, session cdp.Session, method string, params cdp.Params, result any) error {
	if err := t.blocked(); err != nil { // A call that was sent now would take effect later, unseen.
		return err
	}
	return t.wait(ctx, limits.BrowserAnswer, session.Start(method, params), result)
}

// blocked says why the page cannot answer, if that is known.
func (t *tab) blocked() error {
	return locked(t.in, func() error { return context.Cause(t.usable) })
}

func (t *tab) whileUsable(ctx context.Context) (context.Context, func()) {
	usable := locked(t.in, func() context.Context { return t.usable })
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(usable, func() { cancel(context.Cause(usable)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// front returns the current tab, or nil when there is none.
func (in *instance) front() *tab {
	return locked(in, func() *tab {
		if len(in.tabs) == 0 {
			return nil
		}
		return in.tabs[len(in.tabs)-1]
	})
}

// tab returns the tab with the number, or the current one for zero.
func (in *instance) tab(number int) (*tab, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, t := range slices.Backward(in.tabs) {
		if number == 0 || t.number == number {
			return t, nil
		}
	}
	return nil, fault.New(fault.NotFound, "there is no tab %d", number).Try("Call browser_snapshot to list the tabs.")
}

// promote makes t the current tab. The caller holds the lock.
func (in *instance) promote(t *tab) {
	if i := slices.Index(in.tabs, t); i >= 0 {
		in.tabs = append(slices.Delete(in.tabs, i, i+1), t)
	}
}

// raise brings the tab and its window to the front, and gives the page the keyboard.
func (t *tab) raise(ctx context.Context) error {
	err := t.in.root.Call(ctx, "Target.activateTarget", cdp.Params{"targetId": t.id}, nil)
	if err == nil && locked(t.in, func() bool { return t.stage != awaited }) {
		err = t.session.Call(ctx, "Page.bringToFront", nil, nil)
	}
	t.in.update(func() { t.in.promote(t) })
	return err
}

// newTab opens a blank tab in front.
func (in *instance) newTab(ctx context.Context) (*tab, error) {
	var created struct{ TargetID string }
	if err := in.root.Call(ctx, "Target.createTarget", cdp.Params{"url": "about:blank"}, &created); err != nil {
		return nil, err
	}
	var t *tab
	err := in.await(ctx, func() bool {
		t = in.tabByID(created.TargetID)
		return t != nil && t.top() != nil
	})
	if err != nil {
		return nil, err
	}
	return t, t.raise(ctx)
}

func (in *instance) tabByID(id string) *tab {
	if i := slices.IndexFunc(in.tabs, func(t *tab) bool { return t.id == id }); i >= 0 {
		return in.tabs[i]
	}
	return nil
}

func (in *instance) removeTab(t *tab) {
	t.interrupt(errTabClosed)
	t.resume() // A dialog or a crash is no longer the reason.
	t.interrupt(errTabClosed)
	t.seen, t.documents = nil, map[string]*document{} // Refs still point at the tab, and must not keep its page.
	in.tabs = slices.DeleteFunc(in.tabs, func(other *tab) bool { return other == t })
}

// listTabs describes the tabs in the order of their opening. Those numbered above known are new.
func (in *instance) listTabs(known int) []wire.BrowserTab {
	in.mu.Lock()
	defer in.mu.Unlock()
	list := make([]wire.BrowserTab, len(in.tabs))
	for i, t := range in.tabs {
		list[i] = wire.BrowserTab{Tab: t.number, URL: brief(t.url, 200), Title: brief(t.title, 100), Current: i == len(list)-1, New: t.number > known}
	}
	slices.SortFunc(list, func(a, b wire.BrowserTab) int { return cmp.Compare(a.Tab, b.Tab) })
	return list
}

// brief cuts a page's text to a number of characters.
func brief(text string, length int) string {
	for i := range text {
		if length--; length < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
