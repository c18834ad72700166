package replay

import (
	"context"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// sceneOf reads the page or window that a target belongs in. With no target, that is the one that has the keyboard.
func (p *Player) sceneOf(ctx context.Context, t *wire.Target) (*scene.Scene, error) {
	var s *scene.Scene
	switch {
	case t == nil || t.Source+t.App == "":
		s = p.Active(ctx)
	case t.Source == string(element.Page):
		if s = p.CurrentTab(ctx); s.Page == nil {
			return nil, fault.New(fault.NotFound, "%s is on a page, and the browser is not open", meaning.Words(*t)).Try("Give the workflow a start URL.")
		}
	default:
		w, err := chooseWindow(window.List(p.Desktop.X), *t)
		if err != nil {
			return nil, err
		}
		s = p.Read(ctx, w)
	}
	if dialog := s.Dialog(); dialog != nil {
		return nil, final{fault.New(fault.DialogOpen, "the page shows a dialog that was not taught: %s %q", dialog.Kind, dialog.Text).
			Try("Answer it with browser_action dialog.")}
	}
	return s, s.Err
}

// chooseWindow takes the application's window that has the keyboard, unless only another has the title.
func chooseWindow(windows []wire.Window, t wire.Target) (wire.Window, error) {
	own := slices.DeleteFunc(windows, func(w wire.Window) bool { return t.App != "" && !strings.EqualFold(w.App, t.App) })
	titled := slices.DeleteFunc(slices.Clone(own), func(w wire.Window) bool { return !meaning.Alike(w.Title, t.Window) })
	if len(titled) > 0 {
		own = titled
	}
	if i := slices.IndexFunc(own, func(w wire.Window) bool { return w.Active || len(own) == 1 }); i >= 0 {
		return own[i], nil
	}
	if len(own) == 0 {
		return wire.Window{}, fault.New(fault.NotFound, "no window of %.60q is open, where %s was taught", t.App, meaning.Words(t)).
			Try("Open the program, or add a step that opens it.")
	}
	return wire.Window{}, fault.New(fault.Ambiguous, "%d windows of %.60q could be %.100q", len(own), t.App, t.Window).
		Try("Bring the right one to the front, or close the others.")
}

// locate looks once for a target. The index is -1 for one that means its window. With pixels, it reads by OCR what the tree lacks.
func (p *Player) locate(ctx context.Context, t *wire.Target, pixels bool) (*scene.Scene, int, error) {
	s, err := p.sceneOf(ctx, t)
	switch {
	case err != nil:
		return nil, -1, err
	case t == nil:
		return s, -1, nil
	case meaning.IsWindow(t):
		if len(s.Elements) > 0 && !s.InPlace(t.Window, t.Beside) {
			return s, -1, s.Elsewhere(*t)
		}
		return s, -1, nil
	case t.Role == ocrRole:
		return p.locateText(ctx, s, *t)
	}
	i, err := s.Find(*t)
	drawn := t.Name != "" && t.Row+t.Label+t.ToldBy == "" && meaning.Is(t.Role, "button link menuitem menu tab")
	if pixels && drawn && fault.Is(err, fault.NotFound) && s.InPlace(t.Window, t.Beside) {
		if s, i, err := p.locateText(ctx, s, *t); !fault.Is(err, fault.NotFound) {
			return s, i, err
		}
	}
	return s, i, err
}

const ocrRole = "ocr"

// locateText finds the one phrase that says the target's name, among those that no tree describes. It adds that to the scene.
func (p *Player) locateText(ctx context.Context, s *scene.Scene, t wire.Target) (*scene.Scene, int, error) {
	if s.Page != nil && !s.InPlace(t.Window, t.Beside) {
		return s, -1, s.Elsewhere(t)
	}
	if err := p.raise(ctx, s); err != nil {
		return s, -1, err
	}
	all, err := p.Reader.Elements(ctx, wire.OutlineRequest{Window: strconv.Itoa(int(s.Window.ID))})
	if err != nil {
		return s, -1, err
	}
	read := meaning.Layout{Title: s.Title, Elements: slices.DeleteFunc(all, func(e element.Element) bool {
		at, _ := e.Centre()
		return e.Source != element.OCR || s.Page != nil && t.Role != ocrRole && !image.Point(at).In(s.Page.Area.Rectangle())
	})}
	i, err := read.Find(wire.Target{Role: ocrRole, Name: t.Name})
	if err != nil {
		return s, -1, err
	}
	with := *s
	with.Elements = append(slices.Clip(s.Elements), read.Elements[i])
	return &with, len(s.Elements), nil
}

// raise gives the scene's window the keyboard.
func (p *Player) raise(ctx context.Context, s *scene.Scene) error {
	if s.Window.ID == 0 || s.Window.Active {
		return nil
	}
	outcome, err := p.Desktop.Act(ctx, wire.Step{Action: wire.Action{Action: wire.ActionFocusWindow, Window: strconv.Itoa(int(s.Window.ID)), Screenshot: new(false)}})
	if err == nil && outcome.Window.ID != s.Window.ID {
		return fault.New(fault.TargetCovered, "%.100q is blocked by its dialog %.100q", s.Title, outcome.Window.Title).Try("Answer or close that dialog first.")
	}
	s.Window.Active = err == nil
	return err
}
