package browser

import (
	"context"
	"errors"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (t *tab) mouse(kind string, at spot) *cdp.Call {
	event := cdp.Params{"type": kind, "x": at.X, "y": at.Y}
	if kind != "mouseMoved" {
		event["button"], event["clickCount"] = "left", 1
	}
	if kind == "mousePressed" {
		event["buttons"], event["force"] = 1, 0.5
	}
	return t.session.Start("Input.dispatchMouseEvent", event)
}

// moveOnto moves the pointer, and checks that the node is then under it.
func (n node) moveOnto(ctx context.Context, at spot) error {
	t := n.doc.tab
	if err := t.wait(ctx, limits.BrowserAnswer, t.mouse("mouseMoved", at), nil); err != nil {
		return err
	}
	var hovered bool
	if err := n.doc.run(ctx, ask(&hovered, "hovered", n.id)); err != nil || hovered {
		return err
	}
	return &refusal{Problem: "moving"}
}

func (a *action) hover(ctx context.Context) error {
	return a.onTarget(ctx, func() error {
		at, _, err := a.target.aim(ctx, need{Still: true})
		if err != nil {
			return err
		}
		a.began = time.Now()
		return a.target.moveOnto(ctx, at)
	})
}

func (a *action) click(ctx context.Context) error {
	opened, err := a.clickCatchingChooser(ctx)
	if opened != nil {
		a.result.Note = "This opens a file chooser: use upload on the same element."
	}
	return err
}

// clickCatchingChooser clicks the target. A file chooser that the click opens is returned and not shown,
// since its window would block the page.
func (a *action) clickCatchingChooser(ctx context.Context) (*chooser, error) {
	t := a.tab
	a.in.update(func() { t.chooser = nil })
	err := a.onTarget(ctx, func() error {
		session := a.target.doc.session
		session.Start("Page.setInterceptFileChooserDialog", cdp.Params{"enabled": true})
		defer session.Start("Page.setInterceptFileChooserDialog", cdp.Params{"enabled": false})
		err := a.clickOn(ctx, a.target)
		if err == nil && a.Action == "upload" { // Some pages open it a moment later.
			_, err = t.awaitFor(ctx, limits.BrowserRequests, func() bool { return t.chooser != nil })
		}
		return err
	})
	return locked(a.in, func() *chooser { return t.chooser }), err
}

// clickOn makes one attempt. If it is refused, the page saw no press.
func (a *action) clickOn(ctx context.Context, n node) error {
	t := n.doc.tab
	at, shown, err := n.aim(ctx, need{Enabled: true, Still: true}, ask(nil, "arm", n.id))
	if err != nil {
		return err
	}
	if !a.sent {
		a.began = time.Now()
	}
	// The browser routes input between processes by the last frame that it drew, so first see the pointer arrive.
	if _, framed := n.doc.outer(); !framed {
		t.mouse("mouseMoved", at)
	} else if err := n.moveOnto(ctx, at); err != nil {
		_ = n.doc.run(ctx, ask(nil, "disarm")) // If this fails, the guard lapses by itself.
		return err
	}
	sentBefore := a.sent
	a.sent = true
	t.mouse("mousePressed", at)
	if a.in.Clicked != nil {
		a.in.Clicked(shown.placement().point(at.X, at.Y))
	}
	if err := t.wait(ctx, limits.BrowserAnswer, t.mouse("mouseReleased", at), nil); err != nil {
		return err
	}
	if locked(a.in, func() bool { return t.stage == awaited || t.intended.After(a.began) }) {
		n.doc.send(ask(nil, "disarm")) // The click has had its effect, and a page that is leaving does not answer.
		return nil
	}
	var arrived bool
	if err = n.doc.run(ctx, ask(&arrived, "disarm")); err == nil && !arrived {
		return fault.New(fault.OutcomeUnknown, "the click was sent, but the element did not receive it").
			Try("Look with desktop_screenshot: a menu or a window of the browser may be in the way.")
	}
	if r, swallowed := errors.AsType[*refusal](err); swallowed && r != errLeft {
		a.sent = sentBefore
	}
	return err
}
