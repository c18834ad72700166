package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// point returns where, in screenshot pixels, the pointer meets a target that was found at i.
func (f *performance) point(ctx context.Context, s *scene.Scene, i int, at *wire.Point) (wire.Point, error) {
	box := s.Window.Box
	if i >= 0 {
		h := s.Elements[i].Handle
		if err := f.raise(ctx, s); err != nil {
			return wire.Point{}, err
		}
		middle, err := f.Desktop.Locate(ctx, f.Refs.Of(h))
		if err != nil || at == nil {
			return f.Desktop.Screen.View.ToShot(middle), f.explain(err, f.Refs.Of(h))
		}
		s = f.Read(ctx, s.Window) // It may have been scrolled to.
		if i = s.IndexOf(h); i < 0 {
			return wire.Point{}, element.Stale(f.Refs.Of(h))
		}
		box = s.Elements[i].Box
	}
	place := *cmp.Or(at, &wire.Point{X: 500, Y: 500})
	return f.Desktop.Screen.View.ToShot(wire.Point{X: box.X + (box.Width-1)*place.X/1000, Y: box.Y + (box.Height-1)*place.Y/1000}), nil
}

// pointAt sends an action of the real pointer to the target.
func (f *performance) pointAt(ctx context.Context, action wire.Action) error {
	var place *wire.Point
	if f.Target != nil {
		place = f.Target.At
	}
	at, err := f.point(ctx, f.before, f.index, place)
	if err == nil {
		action.X, action.Y, action.Modifiers = &at.X, &at.Y, f.Modifiers
		_, err = f.send(ctx, element.Handle{}, action)
	}
	return err
}

func (f *performance) click(ctx context.Context) error {
	plain := cmp.Or(f.Button, "left") == "left" && f.Clicks <= 1 && len(f.Modifiers) == 0 && f.Target.At == nil
	if f.index < 0 && (f.Target.At == nil || !meaning.Alike(f.before.Title, f.Target.Window)) {
		return f.before.Elsewhere(*f.Target)
	}
	if f.index >= 0 && f.before.Elements[f.index].Source == element.Page {
		e := &f.before.Elements[f.index]
		if meaning.Is(e.Role, "row listitem article") {
			e.Handle, _ = f.before.Page.PlainPart(ctx, e.Handle)
		}
		if plain {
			return f.browse(ctx, e.Handle, wire.BrowserAction{Action: "click"})
		}
	}
	return f.pointAt(ctx, wire.Action{Action: wire.ActionClick, Button: f.Button, Clicks: f.Clicks})
}

func (f *performance) hover(ctx context.Context) error {
	if f.index >= 0 && f.before.Elements[f.index].Source == element.Page {
		return f.browse(ctx, f.before.Elements[f.index].Handle, wire.BrowserAction{Action: "hover"})
	}
	return f.pointAt(ctx, wire.Action{Action: wire.ActionMove})
}

// toggle clicks only if the state is not the wanted one already.
func (f *performance) toggle(ctx context.Context) error {
	e, err := f.element()
	wanted := func(e element.Element) bool { return (e.States&element.Checked != 0) == (f.Action == "check") }
	if err != nil || wanted(e) {
		f.Expect = ""
		return err
	}
	if err := f.click(ctx); err != nil {
		return err
	}
	return until(ctx, f.patience, func() error {
		// One that has gone, as a finished task does from its list, has had its effect.
		if s, i, err := f.locate(ctx, f.Target, false); err == nil && !wanted(s.Elements[i]) {
			return unverified("%s was clicked, but is not %sed", meaning.Words(*f.Target), f.Action)
		}
		return nil
	})
}

// scroll turns the wheel over its target. What stood there may rightly have gone, and then the window's middle serves.
func (f *performance) scroll(ctx context.Context) error {
	turn := func(ctx context.Context) error {
		return f.pointAt(ctx, wire.Action{Action: wire.ActionScroll, Direction: f.Direction, Steps: f.Steps})
	}
	var err error
	if f.before, f.index, err = f.locate(ctx, f.Target, false); err == nil && turn(ctx) == nil || f.Sent {
		return nil
	}
	if t := f.Target; t != nil {
		f.Target = &wire.Target{Source: t.Source, App: t.App, Window: t.Window, Beside: t.Beside}
	}
	return f.onTarget(ctx, turn)
}

func (f *performance) drag(ctx context.Context) error {
	s, j, err := f.locate(ctx, f.To, false)
	if err != nil {
		return err
	}
	// Scrolling to either end may move the other, so both are placed until neither has moved.
	var from, to [2]wire.Point
	for k := range 2 {
		if to[k], err = f.point(ctx, s, j, f.To.At); err != nil {
			return err
		}
		if from[k], err = f.point(ctx, f.before, f.index, f.Target.At); err != nil {
			return err
		}
	}
	if again, err := f.point(ctx, s, j, f.To.At); err != nil || again != to[1] || from[0] != from[1] || !f.stillAt(ctx, from[1]) {
		return cmp.Or(err, error(fault.New(fault.TargetCovered, "%s and %s are not on the screen together", meaning.Words(*f.Target), meaning.Words(*f.To)).
			Try("Make the window larger, or zoom the page out.")))
	}
	_, err = f.send(ctx, element.Handle{}, wire.Action{
		Action: wire.ActionDrag, X: &from[1].X, Y: &from[1].Y, ToX: &to[1].X, ToY: &to[1].Y, Button: f.Button, Modifiers: f.Modifiers,
	})
	return err
}

// stillAt reports whether the target is under a point of the screenshot, without scrolling to it.
func (f *performance) stillAt(ctx context.Context, at wire.Point) bool {
	if f.index < 0 || f.before.Elements[f.index].Source != element.Page {
		return true
	}
	chain, _ := f.before.Page.Under(ctx, f.Desktop.Screen.View.ToScreen(at), element.Handle{})
	return slices.Contains(chain, f.before.Elements[f.index].Handle)
}
