package browser

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Address completes an address as people type it: example.com, localhost:3000 or /workspace/page.html.
func Address(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if strings.HasPrefix(typed, "/") {
		return (&url.URL{Scheme: "file", Path: typed}).String(), nil
	}
	scheme, _, _ := strings.Cut(strings.ToLower(typed), ":")
	if slices.Contains([]string{"http", "https", "file", "about", "data", "blob", "chrome", "view-source"}, scheme) && len(typed) > len(scheme) {
		return typed, nil
	}
	parts := regexp.MustCompile(`^([\pL\pN._-]+|\[[0-9a-fA-F:]+\])(:\d+)?([/?#].*)?$`).FindStringSubmatch(typed)
	if parts == nil {
		return "", fault.New(fault.InvalidArgument, "%.80q is not an address that the browser opens", loggable(typed)).
			Try("Give an http, https or file URL, a host name, or an absolute path.")
	}
	if host := strings.Trim(parts[1], "[]"); parts[2] != "" && parts[2] != ":443" || net.ParseIP(host) != nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") {
		return "http://" + typed, nil
	}
	return "https://" + typed, nil
}

// revive readies a tab to leave its page: it comes to the front, a navigation that is waiting stops,
// and a script that will not yield is ended.
func (a *action) revive(ctx context.Context) error {
	t := a.tab
	if err := t.blocked(); fault.Is(err, fault.DialogOpen) {
		return err
	}
	if locked(a.in, func() bool { return t.stage == awaited }) {
		err := t.session.Call(ctx, "Page.stopLoading", nil, nil)
		if _, refused := errors.AsType[*cdp.Error](err); refused { // The page is just arriving, and can no longer be stopped.
			_, _ = t.awaitFor(ctx, limits.BrowserAnswer, func() bool { return t.stage == parsed })
		} else if err != nil {
			return err
		}
	}
	var shown surface
	hung := func(patience time.Duration) bool {
		d := locked(a.in, t.top)
		return d != nil && errors.Is(d.runWithin(ctx, patience, ask(&shown, "surface")), errHung)
	}
	if hung(time.Second) {
		t.session.Start("Runtime.terminateExecution", nil)
		if hung(3 * time.Second) { // The page starts its loop again and again.
			t.session.Start("Page.crash", nil)
			if _, err := t.awaitFor(ctx, limits.BrowserAnswer, func() bool { return false }); !errors.Is(err, errCrashed) {
				return errHung
			}
		}
	}
	a.in.update(func() {
		if errors.Is(context.Cause(t.usable), errCrashed) {
			t.resume()
		}
	})
	if !shown.Focused {
		if err := t.raise(ctx); err != nil {
			return err
		}
	}
	a.began, a.sent = time.Now(), true
	return nil
}

func (a *action) navigate(ctx context.Context) error {
	address, err := Address(a.URL)
	if err != nil {
		return err
	}
	if err := a.revive(ctx); err != nil {
		return err
	}
	t := a.tab
	var reply struct {
		ErrorText, LoaderID string
		IsDownload          bool
	}
	err = t.wait(ctx, limits.BrowserNavigation, t.session.Start("Page.navigate", cdp.Params{"url": address}), &reply)
	if refused, ok := errors.AsType[*cdp.Error](err); ok {
		return navigationFailed(address, refused.Message, 0)
	}
	switch {
	case errors.Is(err, errLoading), errors.Is(err, errHung):
		t.session.Start("Page.stopLoading", nil)
		return navigationFailed(address, "no answer in "+limits.BrowserNavigation.String(), 0)
	case err != nil:
		return err
	case reply.IsDownload:
		_, err = t.awaitFor(ctx, limits.BrowserAnswer, func() bool {
			return slices.ContainsFunc(a.in.downloads, func(d *download) bool { return d.began.After(a.began) })
		})
		return err
	case reply.ErrorText != "":
		// The browser's error page follows; the next action should not meet it halfway.
		_, _ = t.awaitFor(ctx, time.Second, func() bool { return t.stage == parsed })
		return navigationFailed(address, reply.ErrorText, locked(a.in, func() int { return t.status }))
	}
	return nil
}

// traverse goes back or forward.
func (a *action) traverse(ctx context.Context) error {
	if err := a.revive(ctx); err != nil {
		return err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct{ ID int }
	}
	if err := a.tab.session.Call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	i := history.CurrentIndex + 1
	if a.Action == "back" {
		i -= 2
	}
	if i < 0 || i >= len(history.Entries) {
		return fault.New(fault.NavigationFailed, "this tab has no page to go %s to", a.Action).Try("Use navigate with a url.")
	}
	return a.leave(ctx, "Page.navigateToHistoryEntry", cdp.Params{"entryId": history.Entries[i].ID})
}

func (a *action) reload(ctx context.Context) error {
	if err := a.revive(ctx); err != nil {
		return err
	}
	return a.leave(ctx, "Page.reload", nil)
}

// leave makes a call that starts a navigation, but may answer before it has begun.
func (a *action) leave(ctx context.Context, method string, params cdp.Params) error {
	a.in.update(func() { a.tab.intend(intentGrace) })
	return a.tab.wait(ctx, limits.BrowserNavigation, a.tab.session.Start(method, params), nil)
}

func (a *action) newTab(ctx context.Context) (err error) {
	if !a.fresh { // A browser that has just started has a blank tab.
		if a.tab, err = a.in.newTab(ctx); err != nil {
			return err
		}
	}
	if a.URL == "" {
		return nil
	}
	return a.navigate(ctx)
}

func (a *action) switchTab(ctx context.Context) error {
	a.before = nil // Its outline says more than what changed while it was behind.
	if err := a.tab.raise(ctx); err != nil {
		return err
	}
	return a.tab.awaitShown(ctx)
}

// awaitShown gives a tab that was just raised a moment to learn of it.
func (t *tab) awaitShown(ctx context.Context) error {
	for deadline := time.Now().Add(time.Second); ; {
		var shown surface
		err := t.onTop(ctx, func(d *document) error { return d.run(ctx, ask(&shown, "surface")) })
		if fault.Is(err, fault.DialogOpen) || err == nil && (!shown.Hidden || time.Now().After(deadline)) {
			return nil
		}
		if err = errors.Join(err, sleep(ctx, pollInterval/4)); err != nil {
			return err
		}
	}
}

func (a *action) closeTab(ctx context.Context) error {
	closing := a.tab
	if len(a.in.listTabs(0)) == 1 { // Closing the last tab would end the browser.
		if _, err := a.in.newTab(ctx); err != nil {
			return err
		}
	}
	if err := a.in.root.Call(ctx, "Target.closeTarget", cdp.Params{"targetId": closing.id}, nil); err != nil {
		return err
	}
	if err := a.in.await(ctx, func() bool { return a.in.tabByID(closing.id) == nil }); err != nil {
		return err
	}
	if a.tab = a.in.front(); a.tab == nil {
		return cdp.ErrGone
	}
	return a.switchTab(ctx)
}

func (a *action) answerDialog(ctx context.Context) error {
	t := a.tab
	dialog := locked(a.in, func() *pageDialog { return t.dialog })
	switch {
	case dialog == nil:
		return fault.New(fault.NotFound, "tab %d shows no dialog", t.number).Try("A dialog that the page draws itself is in the outline: click its buttons.")
	case a.Text != "" && dialog.Kind != "prompt":
		return fault.New(fault.InvalidArgument, "a %s dialog takes no text", dialog.Kind).Try("Leave text out; accept false dismisses the dialog.")
	}
	answer := cdp.Params{"accept": a.Accept == nil || *a.Accept, "promptText": cmp.Or(a.Text, dialog.suggestion)}
	if err := t.session.Call(ctx, "Page.handleJavaScriptDialog", answer, nil); err != nil {
		return err
	}
	a.sent = true
	return a.in.await(ctx, func() bool { return t.dialog != dialog || a.in.tabByID(t.id) == nil })
}
