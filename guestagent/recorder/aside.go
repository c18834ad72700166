package recorder

import (
	"context"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// toolbar is a spell of input to the browser's own bars, which becomes a step by what comes of it.
type toolbar struct {
	before  *scene.Scene
	visits  []browser.Visit
	present int
	// running is set while text follows text, which needs no look.
	typed, running bool
}

// suggestionsHeight is how far down a page the address bar's suggestions reach.
const suggestionsHeight = 400

func (t *take) onToolbar(s *scene.Scene, at wire.Point) bool {
	suggesting := t.toolbar != nil && t.toolbar.typed && !s.Page.Focused && at.Y < s.Page.Area.Y+suggestionsHeight
	return suggesting || s.Err == nil && !image.Point(at).In(s.Page.Area.Rectangle())
}

func (t *take) useToolbar(ctx context.Context, s *scene.Scene) {
	if t.toolbar == nil && s.Page != nil {
		t.toolbar = &toolbar{before: s}
		t.toolbar.visits, t.toolbar.present = s.Page.History(ctx)
	}
}

func (t *take) checkToolbar(ctx context.Context, now *scene.Scene) {
	bar := t.toolbar
	if bar != nil {
		bar.running = false
	}
	if bar == nil || now.Page == nil {
		return
	}
	was, is := bar.before.Page, now.Page
	has := func(p *browser.Page, number int) bool {
		return slices.ContainsFunc(p.Tabs, func(tab wire.BrowserTab) bool { return tab.Tab == number })
	}
	visits, present := is.History(ctx)
	if present >= len(visits) {
		return
	}
	earlier := slices.IndexFunc(bar.visits, func(v browser.Visit) bool { return v.ID == visits[present].ID })
	switch {
	case !has(was, is.Tab):
		if t.shortcut(bar.before, "ctrl+t"); scene.Address(is.URL) != blankPage {
			t.navigate(visits[present].UserTypedURL)
		}
	case !has(is, was.Tab):
		t.shortcut(bar.before, "ctrl+w")
	case is.Tab != was.Tab:
		t.add(bar.before, wire.TaughtStep{Action: "switch_tab", Value: is.Title})
	case is.SameDocument(was) && is.URL == was.URL:
		return
	case earlier < 0 || bar.typed:
		t.navigate(visits[present].UserTypedURL)
	case earlier == bar.present:
		t.shortcut(bar.before, "f5")
	case earlier < bar.present:
		t.shortcut(bar.before, "alt+left").Steps = bar.present - earlier
	default:
		t.shortcut(bar.before, "alt+right").Steps = earlier - bar.present
	}
	t.toolbar = nil
}

// shortcut appends a key that the browser itself answers, on whatever page.
func (t *take) shortcut(s *scene.Scene, key string) *entry {
	return t.add(s, wire.TaughtStep{Action: "key", Key: key, Target: &wire.Target{Source: string(element.Page), App: s.App}})
}

// checkDialog appends the answer to a page's dialog, however that was given.
func (t *take) checkDialog(ctx context.Context, now *scene.Scene) {
	if answer := t.Browser.TakeAnswer(); answer != nil {
		t.leave(ctx, now)
		e := t.add(t.dialog, wire.TaughtStep{
			Action: "dialog", Dismiss: !answer.Accepted && answer.Kind != "alert",
			Target: &wire.Target{Source: string(element.Page), Role: answer.Kind, Name: answer.Text},
		})
		if answer.Accepted && answer.Typed != "" {
			e.input = t.remember(e, answer.Typed)
		}
		if t.dialog != nil && scene.Caused(scene.NewPage, t.dialog, now) {
			e.Expect = scene.NewPage
		}
	}
	if t.dialog = nil; now.Dialog() != nil {
		t.leave(ctx, now)
		t.dialog = now
	}
}

// chooser is an open file chooser. The step that opened it becomes an upload.
type chooser struct {
	entry  *entry
	before *scene.Scene
	window uint32
	// running is as for toolbar.
	typed, running bool
}

func (t *take) opensChooser(ctx context.Context, e *entry, before *scene.Scene, w wire.Window) bool {
	if before.Page == nil || w.PID != t.Browser.PID() || t.Browser.ShowsPages(w) {
		return false
	}
	_, opened := before.Page.ChosenFiles(ctx)
	if opened {
		t.chooser = &chooser{entry: e, before: before, window: w.ID}
		e.TaughtStep = wire.TaughtStep{Target: e.Target, AtSeconds: e.AtSeconds}
	}
	return opened
}

func (t *take) checkChooser(ctx context.Context, now *scene.Scene) {
	c := t.chooser
	if c == nil || slices.ContainsFunc(now.Windows, func(w wire.Window) bool { return w.ID == c.window }) {
		return
	}
	t.chooser = nil
	paths, known := c.before.Page.ChosenFiles(ctx)
	if known && len(paths) == 0 && !scene.Caused(scene.Change, c.before, now) { // It was cancelled.
		return
	}
	e := c.entry
	if e.Action, e.Value = "upload", strings.Join(paths, "\n"); c.typed || len(paths) == 0 {
		e.input = t.remember(e, e.Value)
		for _, path := range paths {
			e.input.others = append(e.input.others, filepath.Base(path))
		}
	}
}
