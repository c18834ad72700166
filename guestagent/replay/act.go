package replay

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// ocrAfter is how long a tree gets to show a target before the pixels are read too.
	ocrAfter = time.Second
	// listTime is how long a list may take to narrow after typing.
	listTime = 1500 * time.Millisecond
)

func (f *performance) do(ctx context.Context) error {
	switch f.Action {
	case "open":
		return f.open(ctx)
	case "navigate":
		return f.navigate(ctx)
	case "dialog":
		return f.answerDialog(ctx)
	case "focus_window", "switch_tab":
		return until(ctx, f.patience, func() error { return f.bringForward(ctx) })
	case "key":
		return f.onTarget(ctx, f.press)
	case "scroll":
		return f.scroll(ctx)
	case "type":
		return f.onTarget(ctx, f.typeValue)
	}
	act := map[string]func(context.Context) error{
		"click": f.click, "hover": f.hover, "check": f.toggle, "uncheck": f.toggle, "select": f.choose, "upload": f.upload, "drag": f.drag,
	}[f.Action]
	switch {
	case act == nil:
		return invalid("%.40q is not a kind of step", f.Action)
	case f.Target == nil, f.Action == "drag" && f.To == nil:
		return invalid("the %s step has no target", f.Action)
	case f.Target.Role == "titlebar":
		return f.closeWindow(ctx)
	case f.Action == "upload" && f.Target.Role == "" && f.Target.Name == "" && f.Target.Selector != "":
		return f.uploadUnseen(ctx)
	}
	return f.onTarget(ctx, act)
}

// onTarget waits until the target is there and takes the input. Each attempt looks for it afresh, and none follows one that sent anything.
func (f *performance) onTarget(ctx context.Context, act func(context.Context) error) error {
	began := time.Now()
	return until(ctx, f.patience, func() (err error) {
		waited := time.Since(began)
		if f.before, f.index, err = f.locate(ctx, f.Target, waited > ocrAfter && f.Action == "click"); err != nil {
			return err
		}
		// A row that is alone in a list that is still arriving may not be alone for long.
		if t, page := f.Target, f.before.Page; t != nil && page != nil && waited < f.patience/2 && page.Loading(f.last) &&
			(t.Row != "" || strings.Contains(t.Name, wire.Anything)) {
			return unverified("the list is still loading")
		}
		if err = act(ctx); err != nil && (f.Sent || fault.Is(err, fault.InvalidArgument)) {
			return final{err}
		}
		return err
	})
}

func (f *performance) element() (element.Element, error) {
	if f.index < 0 {
		return element.Element{}, invalid("the %s step needs an element as its target", f.Action)
	}
	return f.before.Elements[f.index], nil
}

// explain puts the target's words in place of its ref, which means nothing to whoever reads of the stop.
func (f *performance) explain(err error, ref string) error {
	if err == nil || ref == "" || f.Target == nil {
		return err
	}
	e := fault.From(err)
	e.Message = strings.NewReplacer("the element "+ref, meaning.Words(*f.Target), " [ref="+ref+"]", "").Replace(e.Message)
	return e
}

// refused reports whether an action's error means that it sent nothing.
func refused(err error) bool {
	return slices.ContainsFunc([]fault.Code{fault.StaleRef, fault.TargetCovered, fault.TargetDisabled, fault.NotFound, fault.InvalidArgument, fault.Forbidden, fault.TooLarge},
		func(code fault.Code) bool { return fault.Is(err, code) })
}

// browse acts in the browser, on an element if h is one.
func (f *performance) browse(ctx context.Context, h element.Handle, action wire.BrowserAction) (err error) {
	if h.Key != nil {
		action.Ref = f.Refs.Of(h)
	}
	f.answer, err = f.Browser.ActWith(ctx, action, f.secret)
	f.Sent = f.Sent || !refused(err)
	return f.explain(err, action.Ref)
}

// send acts on the desktop, at an element if h is one.
func (f *performance) send(ctx context.Context, h element.Handle, action wire.Action) (wire.Effect, error) {
	if err := f.raise(ctx, f.before); err != nil {
		return wire.Effect{}, err
	}
	if action.Screenshot = new(false); h.Key != nil && action.X == nil {
		action.Ref = f.Refs.Of(h)
	}
	outcome, err := f.Desktop.Act(ctx, wire.Step{Action: action, Secret: f.secret, Replace: !f.Insert})
	if !refused(err) {
		f.Sent = true
		// What a native program does with a click or a key cannot be seen from here.
		f.Committed = f.Committed || f.before.Page == nil && !meaning.Is(f.Action, "hover scroll")
	}
	return outcome.Effect, f.explain(err, action.Ref)
}
