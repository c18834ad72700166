package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// isPassage reports whether a target is a text that is known by its label or selector, and not by what it says.
func isPassage(t wire.Target) bool {
	return t.Name+t.Row == "" && t.Label+t.Selector != "" && !meaning.Is(t.Role, meaning.Fields+" "+meaning.Toggles)
}

func (p *Player) read(ctx context.Context, request wire.ReadTargetRequest) (read wire.TargetText, err error) {
	err = until(ctx, request.Patience, func() (err error) {
		if read.Text, err = p.textOf(ctx, request.Target); err == nil && read.Text == "" {
			return fault.New(fault.NotFound, "%s is empty", meaning.Words(request.Target)).Try("Look at the screen: the task may not have finished.")
		}
		return err
	})
	return read, err
}

func (p *Player) textOf(ctx context.Context, t wire.Target) (string, error) {
	if meaning.IsWindow(&t) {
		return "", invalid("the target names no element to read")
	}
	if isPassage(t) {
		return p.passage(ctx, t)
	}
	s, i, err := p.locate(ctx, &t, false)
	if err != nil {
		return "", err
	}
	e := s.Elements[i]
	if e.States&element.Password != 0 {
		return "", final{fault.New(fault.Forbidden, "%s is a password, which is never read", meaning.Words(t)).Try("Choose another element.")}
	}
	if !meaning.Is(e.Role, meaning.Fields+" slider progressbar meter") {
		return e.Name, nil
	}
	if held, ok := p.Content(ctx, s, e); ok {
		return held, nil
	}
	lines := []string{e.Value}
	for j := i + 1; e.Value == "" && j < len(s.Elements) && s.Parent(j) == i; j++ {
		lines = append(lines, s.Elements[j].Name)
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n"), nil
}

// passage goes by the label. The selector decides only among passages of that label, or where there was none.
func (p *Player) passage(ctx context.Context, t wire.Target) (string, error) {
	s, err := p.sceneOf(ctx, &t)
	if err != nil {
		return "", err
	}
	var texts []string
	if s.Page != nil {
		found, selected := s.Page.Captioned(ctx, browser.Caption{Label: t.Label, Selector: t.Selector})
		selected = slices.DeleteFunc(selected, func(p browser.Passage) bool { return t.Label != "" && p.Label != "" && !meaning.Says(p.Label, t.Label) })
		if len(found) != 1 && len(selected) > 0 && s.InPlace(t.Window, t.Beside) {
			found = selected
		}
		for _, passage := range found {
			texts = append(texts, passage.Text)
		}
	}
	if len(texts) == 0 && t.Label != "" {
		texts = s.After(t.Label)
	}
	switch texts = slices.Compact(texts); len(texts) {
	case 0:
		return "", fault.New(fault.NotFound, "%s is not in %.100q%s", meaning.Words(t), s.Title, complaints(s)).Try("Look at the screen: the task may not have finished.")
	case 1:
		return texts[0], nil
	}
	return "", fault.New(fault.Ambiguous, "%s could be any of %d in %.100q", meaning.Words(t), len(texts), s.Title).Try("Mark an element that has a label or an id of its own.")
}

func (p *Player) describe(ctx context.Context, pick wire.Pick) (wire.Target, error) {
	s, h, err := p.picked(ctx, pick)
	if err != nil {
		return wire.Target{}, err
	}
	t, i := s.Whole(), s.IndexOf(h)
	switch {
	case i >= 0 && s.Elements[i].States&element.Password != 0:
		return t, fault.New(fault.Forbidden, "that is a password, which is never read").Try("Choose another element.")
	case i >= 0 && meaning.Is(s.Elements[i].Role, meaning.Fields+" "+meaning.Toggles):
		t, _ = s.Describe(i, func(string) meaning.Echo { return meaning.None })
	case s.Page != nil:
		caption, err := s.Page.Caption(ctx, h)
		if err != nil {
			return t, err
		}
		t.Role, t.Label, t.Selector, t.Beside = caption.Role, caption.Label, caption.Selector, s.Beside(max(i, 0))
	case i >= 0:
		if t.Role = s.Elements[i].Role; strings.Contains(s.Elements[i].Name, ": ") {
			t.Label, _, _ = strings.Cut(s.Elements[i].Name, ": ")
		} else if i > 0 {
			t.Label = strings.TrimRight(s.Elements[i-1].Name, ": ")
		}
	}
	t = p.withoutTyped(t)
	if _, err := p.textOf(ctx, t); err != nil {
		return t, fault.New(fault.Ambiguous, "nothing but its own text tells that element from the others").Try("Pick one that has a label before it, or an id.")
	}
	return t, nil
}

// withoutTyped drops what would keep a value from the demonstration, and what would pass for a blank.
func (p *Player) withoutTyped(t wire.Target) wire.Target {
	unfit := func(text string) bool { return p.Repeats(text) || strings.Contains(text, "{{") }
	for _, text := range []*string{&t.Window, &t.Name, &t.Label, &t.Row, &t.Column, &t.Selector} {
		if unfit(*text) {
			*text = ""
		}
	}
	t.Beside, t.Ancestors, t.Frames = slices.DeleteFunc(t.Beside, unfit), slices.DeleteFunc(t.Ancestors, unfit), slices.DeleteFunc(t.Frames, unfit)
	return t
}

// picked finds the element that the owner pointed out, and its scene.
func (p *Player) picked(ctx context.Context, pick wire.Pick) (s *scene.Scene, h element.Handle, err error) {
	if pick.Point != nil {
		at := p.Desktop.Screen.View.ToScreen(*pick.Point)
		layer, _ := p.LayerAt(at)
		if s = p.Read(ctx, layer.Window); s.Page != nil {
			h = s.Page.Innermost(ctx, at)
		} else if i := s.At(ctx, at, element.Handle{}); i >= 0 {
			h = s.Elements[i].Handle
		}
		if h.Key == nil {
			err = fault.New(fault.NotFound, "no element is at (%d, %d)", pick.Point.X, pick.Point.Y).Try("Point at the text itself.")
		}
		return s, h, err
	}
	if pick.Ref+pick.Selector == "" {
		return nil, h, fault.New(fault.InvalidArgument, "no element was named").Try("Give a ref, a selector or a point.")
	}
	if h, err = p.Browser.Resolve(ctx, wire.BrowserAction{Ref: pick.Ref, Selector: pick.Selector}); err != nil {
		return nil, h, err
	}
	if key, native := h.Key.(a11y.Key); native {
		windows := window.List(p.Desktop.X)
		if i := slices.IndexFunc(windows, func(w wire.Window) bool { return w.ID == key.Window }); i >= 0 {
			return p.Read(ctx, windows[i]), h, nil
		}
	}
	if s = p.CurrentTab(ctx); h.Source != element.Page || s.Page == nil {
		return nil, h, element.Stale(cmp.Or(pick.Ref, pick.Selector))
	}
	return s, h, s.Err
}
