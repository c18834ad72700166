package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (f *performance) closeWindow(ctx context.Context) error {
	return until(ctx, f.patience, func() (err error) {
		if f.before, err = f.sceneOf(ctx, f.Target); err != nil {
			return err
		}
		if !f.before.InPlace(f.Target.Window, f.Target.Beside) {
			return f.before.Elsewhere(*f.Target)
		}
		if f.Desktop.Guard != nil { // A person's own desktop takes only input that its guard has seen.
			if _, err := f.send(ctx, element.Handle{}, wire.Action{Action: wire.ActionKey, Key: "alt+f4"}); err != nil {
				return final{err}
			}
			return nil
		}
		x := f.Desktop.X
		x.Tell(x.Root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, xproto.Window(f.before.Window.ID), "_NET_CLOSE_WINDOW", [5]uint32{})
		f.Sent, f.Committed = true, true
		return nil
	})
}

func (f *performance) open(ctx context.Context) error {
	// The program and its arguments are one a line.
	words := strings.Split(f.Value, "\n")
	opening, err := f.Opener.Open(ctx, wire.OpenRequest{Command: words[0], Args: words[1:]})
	if f.Sent = !refused(err); err == nil && opening.Outcome != wire.Opened {
		return unverified("%.100q opened no window (%s) %.300s", words[0], opening.Outcome, opening.Stderr)
	}
	return err
}

func (f *performance) navigate(ctx context.Context) error {
	return f.browse(ctx, element.Handle{}, wire.BrowserAction{Action: "navigate", URL: f.Value})
}

func (f *performance) answerDialog(ctx context.Context) error {
	return until(ctx, f.patience, func() error {
		f.before = f.CurrentTab(ctx)
		dialog := f.before.Dialog()
		if dialog == nil {
			return fault.New(fault.NotFound, "the page shows no dialog to answer").Try("Look at the screen: the step before should have opened one.")
		}
		if t := f.Target; t != nil && (t.Role != "" && t.Role != dialog.Kind || !meaning.Resembles(t.Name, dialog.Text)) {
			return final{fault.New(fault.NotFound, "the %s %.200q was taught, but the page shows the %s %.200q", t.Role, t.Name, dialog.Kind, dialog.Text).
				Try("Answer it with browser_action dialog.")}
		}
		if err := f.browse(ctx, element.Handle{}, wire.BrowserAction{Action: "dialog", Accept: new(!f.Dismiss), Text: f.Value}); err != nil {
			return final{err}
		}
		return nil
	})
}

func (f *performance) bringForward(ctx context.Context) error {
	if f.Action == "focus_window" {
		w, err := chooseWindow(window.List(f.Desktop.X), *cmp.Or(f.Target, &wire.Target{}))
		if f.Target == nil || f.Target.App == "" {
			w, err = window.Find(window.List(f.Desktop.X), f.Value)
		}
		if err == nil {
			err = f.raise(ctx, &scene.Scene{Window: w})
			f.Sent = true
		}
		return err
	}
	var tabs, titled []wire.BrowserTab
	if s := f.CurrentTab(ctx); s.Page != nil {
		tabs = s.Page.Tabs
	}
	for _, same := range []func(a, b string) bool{meaning.Says, meaning.Alike} {
		if titled = slices.DeleteFunc(slices.Clone(tabs), func(t wire.BrowserTab) bool { return !same(t.Title, f.Value) }); len(titled) > 0 {
			break
		}
	}
	if len(titled) == 1 {
		return f.browse(ctx, element.Handle{}, wire.BrowserAction{Action: "switch_tab", Tab: titled[0].Tab})
	}
	code, titles := fault.NotFound, ""
	if len(titled) > 1 {
		code = fault.Ambiguous
	}
	for _, tab := range tabs[:min(len(tabs), 10)] {
		titles += fmt.Sprintf(" %q", tab.Title)
	}
	return fault.New(code, "%d tabs are called %.100q; open are:%s", len(titled), f.Value, cmp.Or(titles, " none")).Try("Leave one tab of that title open.")
}
