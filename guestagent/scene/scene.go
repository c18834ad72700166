// Package scene reads one window as teaching and replay need it, whether it is a page or a native application,
// and says what an input caused between two readings.
package scene

import (
	"context"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/reader"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Stage is the desktop that scenes are read from.
type Stage struct {
	Desktop *desktop.Desktop
	Browser *browser.Browser
	Reader  *reader.Reader
	Refs    *element.Refs
}

// Scene is one window at one moment. One whose tree cannot be had has no elements.
type Scene struct {
	meaning.Layout
	// Window is zero if none was meant.
	Window  wire.Window
	Windows []wire.Window
	// Page is nil unless the window shows one.
	Page *browser.Page
	// Err is why a page has no elements.
	Err error
}

// Active reads the window that has the keyboard.
func (st *Stage) Active(ctx context.Context) *Scene {
	w, _ := window.Active(st.Desktop.X)
	return st.Read(ctx, w)
}

// Read reads a window.
func (st *Stage) Read(ctx context.Context, w wire.Window) *Scene {
	if st.Browser.ShowsPages(w) {
		return st.page(ctx, &w)
	}
	s := &Scene{Window: w, Windows: window.List(st.Desktop.X), Layout: meaning.Layout{Source: element.Native, App: w.App, Title: w.Title}}
	if w.ID == 0 {
		return s
	}
	elements, _ := st.Reader.Elements(ctx, wire.OutlineRequest{Window: strconv.Itoa(int(w.ID)), Source: wire.SourceTree}) // It may have closed.
	if s.Elements = slices.DeleteFunc(elements, func(e element.Element) bool { return e.Depth == 0 }); len(s.Elements) == 0 {
		s.Source = element.OCR
	}
	return s
}

// CurrentTab reads the browser's current tab, wherever its window is. Page is nil if the browser is not running.
func (st *Stage) CurrentTab(ctx context.Context) *Scene { return st.page(ctx, nil) }

func (st *Stage) page(ctx context.Context, w *wire.Window) *Scene {
	s := &Scene{Layout: meaning.Layout{Source: element.Page}}
	s.Page, s.Err = st.Browser.Page(ctx, w)
	s.Windows = window.List(st.Desktop.X)
	if w != nil {
		s.Window = *w
	} else if i := slices.IndexFunc(s.Windows, st.Browser.ShowsPages); i >= 0 {
		s.Window = s.Windows[i]
	}
	if s.App = s.Window.App; s.Page == nil {
		return s
	}
	s.Title, s.Elements = s.Page.Title, s.Page.Elements
	s.Inspect = func(indexes []int) (all []meaning.Around) {
		handles := make([]element.Handle, len(indexes))
		for k, i := range indexes {
			handles[k] = s.Elements[i].Handle
		}
		for _, around := range s.Page.Around(ctx, handles) {
			all = append(all, meaning.Around(around))
		}
		return all
	}
	return s
}

// Dialog returns the dialog that blocks the page, or nil.
func (s *Scene) Dialog() *wire.Dialog {
	if s.Page == nil {
		return nil
	}
	return s.Page.Dialog
}

// LayerAt returns the frontmost window or pop-up at a screen point.
func (st *Stage) LayerAt(at wire.Point) (window.Layer, bool) {
	for _, layer := range window.Stack(st.Desktop.X) {
		if !layer.Minimized && image.Point(at).In(layer.Frame.Rectangle()) {
			return layer, true
		}
	}
	return window.Layer{}, false
}

// passive are the roles of what is only read or only holds other things.
const passive = "text heading img group form main navigation complementary table dialog alertdialog status alert article listitem row header " +
	"list tablist toolbar menubar region tabpanel options iframe"

// At returns the index of the element that input at a screen point is meant for, or -1.
// While an element is dragged, it is looked through, and a container's background means the container's first element.
func (s *Scene) At(ctx context.Context, at wire.Point, dragged element.Handle) int {
	if s.Page == nil {
		return s.Drawn(at)
	}
	if len(s.Elements) == 0 {
		return -1
	}
	chain, near := s.Page.Under(ctx, at, dragged)
	if dragged.Key != nil && near.Key != nil {
		chain = slices.Insert(chain, 0, near)
	}
	return s.meant(chain, dragged.Key != nil)
}

// Holder returns the index of a page's element, or of the listed one that it is a part of, or -1.
func (s *Scene) Holder(ctx context.Context, h element.Handle) int {
	if i := s.IndexOf(h); i >= 0 && !meaning.Is(s.Elements[i].Role, passive) {
		return i
	}
	return s.meant(s.Page.Chain(ctx, h), false)
}

// MenuOpen reports whether a native menu has the keyboard.
func (s *Scene) MenuOpen() bool {
	return slices.ContainsFunc(s.Elements, func(e element.Element) bool {
		key, ok := e.Key.(a11y.Key)
		return ok && key.InMenu && strings.HasPrefix(e.Role, "menuitem")
	})
}

// meant picks from nested elements, innermost first: a control if there is one, and else the first words.
func (s *Scene) meant(chain []element.Handle, dropped bool) int {
	best := -1
	for _, h := range chain {
		i := s.IndexOf(h)
		if i < 0 {
			continue
		}
		switch e := s.Elements[i]; {
		case !meaning.Is(e.Role, passive) || e.States&element.Clickable != 0 && (best < 0 || !dropped):
			return i
		case best < 0 && meaning.Is(e.Role, "text heading img row listitem article status alert"), best < 0 && dropped && e.Name != "":
			best = i
		}
	}
	return best
}

// Drawn returns the index of the smallest element whose box holds a point, or -1. An open menu lies over the rest.
func (s *Scene) Drawn(at wire.Point) int {
	best, least := -1, 0
	for i, e := range s.Elements {
		key, _ := e.Key.(a11y.Key)
		if e.Key == nil || !image.Point(at).In(e.Box.Rectangle()) || e.Role != "text" && meaning.Is(e.Role, passive) && e.Role != "listitem" {
			continue
		}
		size := e.Box.Width * e.Box.Height
		if key.InMenu {
			size -= 1 << 30
		}
		if best < 0 || size <= least {
			best, least = i, size
		}
	}
	return best
}

// HoldsLines reports whether a field is tall enough for several lines, so that Enter and Tab are text in it.
func HoldsLines(e element.Element) bool {
	const tallestLine = 48
	return meaning.Is(e.Role, "textbox paragraph") && e.Box.Height > tallestLine
}

// Content returns all that a native field holds, if it has the keyboard and is not a password.
func (st *Stage) Content(ctx context.Context, s *Scene, e element.Element) (string, bool) {
	key, ok := e.Key.(a11y.Key)
	if !ok {
		return "", false
	}
	return st.Reader.Native.Text(ctx, s.Window.PID, key)
}

// Address is a page's URL without what may be private: its user, its query, and a fragment that is not a path.
func Address(url string) string {
	url, fragment, _ := strings.Cut(url, "#")
	url, _, _ = strings.Cut(url, "?")
	scheme, rest, hierarchical := strings.Cut(url, "://")
	if !hierarchical || strings.Contains(scheme, ":") {
		return "about:blank"
	}
	host, _, _ := strings.Cut(rest, "/")
	url = scheme + "://" + rest[strings.LastIndex(host, "@")+1:]
	if fragment, _, _ = strings.Cut(fragment, "?"); strings.HasPrefix(strings.TrimPrefix(fragment, "!"), "/") && !strings.Contains(fragment, "=") {
		url += "#" + fragment
	}
	return url
}
