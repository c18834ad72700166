package reader

import (
	"fmt"
	"image"
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/a11y"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// roleRemark marks a sentence about a window among its elements.
const roleRemark = "remark"

// part is one window's share of a reading.
type part struct {
	window.Layer
	screen image.Rectangle
	// above are the windows in front of it, and exposed is what they, and the panel, leave of it.
	above   []window.Layer
	exposed region

	described   bool
	elements    []element.Element
	undescribed []image.Rectangle
	// toolbars are the browser's own bars and menus, whose icons OCR takes for letters.
	toolbars region
	// overlay is where something that the tree knows nothing of may be drawn over what it describes.
	overlay image.Rectangle
	remarks []string
}

// survey returns a part for each window and pop-up, frontmost first, as yet unread.
func (r *Reader) survey() (parts []*part) {
	x, size := r.desktop.X, r.desktop.Screen.View.Screen
	screen := image.Rect(0, 0, size.Width, size.Height)
	besidePanel := screen
	if area := x.Property(x.Root, "_NET_WORKAREA").Words(); len(area) >= 4 {
		besidePanel = wire.Box{X: int(area[0]), Y: int(area[1]), Width: int(area[2]), Height: int(area[3])}.Rectangle()
	}
	var above []window.Layer
	for _, layer := range window.Stack(x) {
		box := layer.Box.Rectangle()
		p := &part{Layer: layer, screen: screen, above: above, undescribed: []image.Rectangle{box}}
		if parts = append(parts, p); layer.Minimized {
			continue
		}
		if p.exposed = (region{box}).within(screen); !layer.Popup && !screen.In(box) {
			p.exposed = p.exposed.within(besidePanel)
		}
		for _, cover := range above {
			p.exposed = p.exposed.without(cover.Frame.Rectangle())
		}
		above = append(above, layer)
	}
	return parts
}

func (p *part) remark(format string, args ...any) {
	p.remarks = append(p.remarks, describe(p.Layer)+" "+fmt.Sprintf(format, args...))
}

func describe(l window.Layer) string {
	if l.Popup {
		return "a menu or pop-up of " + element.Quote(l.App)
	}
	return fmt.Sprintf("the window %s (id %d)", element.Quote(l.Title), l.ID)
}

// coverOf returns the frontmost window that lies over any of box.
func (p *part) coverOf(box image.Rectangle) (window.Layer, bool) {
	i := slices.IndexFunc(p.above, func(l window.Layer) bool { return l.Frame.Rectangle().Overlaps(box) })
	if i < 0 {
		return window.Layer{}, false
	}
	return p.above[i], true
}

func inMenu(e *element.Element) bool {
	key, ok := e.Key.(a11y.Key)
	return ok && key.InMenu
}

// visible returns the largest piece of the element that can be seen, and so clicked.
func (p *part) visible(e *element.Element) image.Rectangle {
	if inMenu(e) {
		return e.Box.Rectangle().Intersect(p.screen)
	}
	return p.exposed.within(e.Box.Rectangle()).largest()
}

// withoutOwnedMenus drops the pop-ups whose items are already in the tree of the window that opened them.
func withoutOwnedMenus(parts []*part) []*part {
	return slices.DeleteFunc(slices.Clone(parts), func(popup *part) bool {
		return popup.Popup && slices.ContainsFunc(parts, func(owner *part) bool {
			return owner != popup && owner.PID == popup.PID && (!owner.Popup || !popup.described) &&
				slices.ContainsFunc(owner.elements, func(e element.Element) bool { return inMenu(&e) && e.Box.Rectangle().In(popup.Box.Rectangle()) })
		})
	})
}

// merge lists each window above its elements. A window that was asked for by name keeps its hidden elements,
// without coordinates; on the whole screen they are left out.
func merge(parts []*part, request wire.OutlineRequest) (all []element.Element) {
	for _, p := range parts {
		named := request.Window != ""
		p.explain(named, request.Source == wire.SourceTree)
		for _, remark := range p.remarks {
			all = append(all, element.Element{Role: roleRemark, Name: remark})
		}
		head := element.Element{Role: "window", Name: p.Title, Value: fmt.Sprintf("%s, id %d", p.App, p.ID), Box: wire.BoxOf(p.exposed.largest())}
		if p.Active {
			head.States = element.Focused
		}
		if p.Popup {
			head.Role, head.Name, head.Value = "popup", "", p.App
		}
		if shown := p.shown(named); len(shown) > 0 || !p.Popup {
			all = append(append(all, head), shown...)
		}
	}
	return all
}

// explain remarks on what a reading of the window cannot hold.
func (p *part) explain(named, treeOnly bool) {
	if p.Popup {
		return
	}
	next := "focus_window brings it to the front"
	if named && p.described {
		next = "its hidden elements have no coordinates until focus_window"
	}
	windowsAbove := part{above: slices.DeleteFunc(slices.Clone(p.above), func(l window.Layer) bool { return l.Popup })}
	switch cover, covered := windowsAbove.coverOf(p.Box.Rectangle()); {
	case p.Minimized:
		p.remark("is minimised; %s", next)
	case covered && len(p.exposed) == 0:
		p.remark("is covered by %s; %s", describe(cover), next)
	case covered:
		p.remark("is partly covered by %s; %s", describe(cover), next)
	}
	if treeOnly && !p.described && len(p.exposed) > 0 {
		p.remark("has no tree; leave out `source` to read it by OCR")
	}
}

// shown returns the elements one level down, each with the piece of its box that can be seen.
func (p *part) shown(keepHidden bool) []element.Element {
	elements := slices.Clone(p.elements)
	keep := make([]bool, len(elements))
	var path []int // The ancestors of the element in hand.
	for i := range elements {
		e := &elements[i]
		for len(path) > 0 && elements[path[len(path)-1]].Depth > e.Depth {
			path = path[:len(path)-1]
		}
		_, placed := e.Centre()
		box := p.visible(e)
		e.Box, e.Depth = wire.BoxOf(box), e.Depth+1
		// A line of an editor has no box of its own, and is seen when the editor is.
		isLine := !placed && e.Name != "" && len(path) > 0 && elements[path[len(path)-1]].Box.Width > 0
		if path = append(path, i); keepHidden || isLine || !box.Empty() {
			for _, j := range path {
				keep[j] = true
			}
		}
	}
	kept := elements[:0]
	for i, e := range elements {
		if keep[i] {
			kept = append(kept, e)
		}
	}
	return kept
}
