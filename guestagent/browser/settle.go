package browser

import (
	"context"
	"errors"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

var errImpatient = errors.New("the wait is over")

// awaitFor is await on a usable tab that gives up after patience, and reports whether done came true.
func (t *tab) awaitFor(ctx context.Context, patience time.Duration, done func() bool) (bool, error) {
	if err := t.blocked(); err != nil || locked(t.in, done) {
		return err == nil, err
	}
	ctx, stop := t.whileUsable(ctx)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errImpatient)
	defer cancel()
	err := t.in.await(ctx, done)
	if errors.Is(err, errImpatient) {
		return false, nil
	}
	return err == nil, err
}

// settle waits for the navigation, requests, timers and animations that the action began, and reads the page.
// Each may begin another, so it goes round until a reading was made with nothing stirring.
func (a *action) settle(ctx context.Context) (*reading, error) {
	t := a.tab
	navigationEnds, requestsEnd := time.Now().Add(limits.BrowserNavigation), time.Now().Add(limits.BrowserRequests)
	for {
		if locked(a.in, func() bool { return t.stage == awaited || t.stage == arrived && t.landed.After(a.began) }) {
			if _, err := t.awaitFor(ctx, time.Until(navigationEnds), func() bool { return t.stage == parsed }); err != nil {
				return nil, err
			}
			if locked(a.in, func() bool { return t.stage == awaited }) {
				return nil, errLoading
			}
			if time.Now().Before(navigationEnds) {
				requestsEnd = time.Now().Add(limits.BrowserRequests)
			}
		}
		quiet, err := t.awaitFor(ctx, time.Until(requestsEnd), func() bool {
			return t.stage == awaited || !t.fetching(a.began) && !a.in.downloading(a.began)
		})
		if err != nil {
			return nil, err
		}
		if locked(a.in, func() bool { return t.stage == awaited }) {
			continue
		}
		looked, patience := time.Now(), limits.BrowserTimers
		if !quiet {
			patience = 0
		}
		r, rested, err := a.look(ctx, patience)
		if err != nil {
			return nil, err
		}
		a.in.mu.Lock()
		stirred, fetching := t.stirred.After(looked), t.fetching(a.began)
		a.in.mu.Unlock()
		if !stirred || !rested && !fetching || time.Now().After(requestsEnd) {
			a.result.Settled = quiet && rested && !stirred
			return r, nil
		}
	}
}

// look lets the page come to rest, reads the action's effect back, and reads the page.
func (a *action) look(ctx context.Context, patience time.Duration) (r *reading, rested bool, err error) {
	frameRested, check := true, a.check
	rest := func(result *bool) step { return ask(result, "rest", a.began.UnixMilli(), patience.Milliseconds()) }
	// A field that has gone leaves its last reading, if there was one, as the verdict.
	withCheck := func(d *document, run func(steps ...step) error, steps ...step) error {
		if check == nil || d != a.target.doc {
			return run(steps...)
		}
		err := run(append(steps, *check)...)
		if r, refused := errors.AsType[*refusal](err); refused && r != errLeft {
			return run(steps...)
		}
		a.checked = a.checked || err == nil
		return err
	}
	if d := a.target.doc; d != nil && d.tab == a.tab && d.frame != d.tab.id {
		err := withCheck(d, func(steps ...step) error { return d.run(ctx, steps...) }, rest(&frameRested))
		if err != nil && !errors.Is(err, errLeft) {
			return nil, false, err
		}
	}
	err = a.tab.onTop(ctx, func(d *document) error {
		return withCheck(d, func(steps ...step) (err error) {
			r, err = d.read(ctx, a.before, steps...)
			return err
		}, rest(&rested))
	})
	return r, rested && frameRested, err
}

// landing reports a navigation that the action began and that failed, and notes an error status.
func (a *action) landing() error {
	a.in.mu.Lock()
	defer a.in.mu.Unlock()
	t := a.tab
	if t.landed.Before(a.began) {
		return nil
	}
	if t.refused != "" {
		return navigationFailed(t.refused, t.failure, t.status)
	}
	if t.status >= 400 {
		a.result.Status = t.status
	}
	return nil
}

func navigationFailed(url, cause string, status int) error {
	err := fault.New(fault.NavigationFailed, "%s did not load: %s", loggable(url), cause)
	switch {
	case status == 401 || status == 407:
		return fault.New(fault.NavigationFailed, "%s did not load: it asks for a login (status %d)", loggable(url), status).
			Try("If the browser shows its own sign-in box, read it with desktop_read and fill it in with desktop_action.")
	case status >= 400:
		return fault.New(fault.NavigationFailed, "%s did not load: status %d with no page", loggable(url), status).Try("Check the address.")
	case cause == "net::ERR_CONNECTION_REFUSED":
		return err.Try("Check that the server runs and listens on that port inside this computer. " +
			"One on the owner's localhost needs `computer-mcp configure --host-port PORT`; for another host, tail_logs with the channel network says why.")
	case cause == "net::ERR_CERT_AUTHORITY_INVALID":
		return err.Try("The owner can trust the site's authority with `computer-mcp configure --ca-cert FILE`. " +
			"If that was just done, load no page for 10 seconds and try again: the browser reads it only at rest, or after `computer-mcp restart`.")
	case cause == "net::ERR_INTERNET_DISCONNECTED", cause == "net::ERR_NAME_NOT_RESOLVED", cause == "net::ERR_ADDRESS_UNREACHABLE":
		return err.Try("Check the address, and in computer_info whether this computer may reach it. tail_logs with the channel network gives the command that admits it.")
	}
	return err.Try("Check the address; tail_logs with the channel browser lists failed requests.")
}
