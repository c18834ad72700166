package browser

import (
	"context"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Page is a whole tab at one moment, for teaching and replay. Reading it leaves an agent's list of changes as it was.
type Page struct {
	Tab        int
	Tabs       []wire.BrowserTab
	URL, Title string
	// Dialog blocks the page, which then has no elements.
	Dialog *wire.Dialog
	// Area is the part of the screen that the page fills.
	Area     wire.Box
	Focused  bool
	Elements []element.Element

	tab  *tab
	top  *document
	zoom float64
}

// ShowsPages reports whether a window holds tabs, and is not one of the browser's dialogs or another program's.
func (b *Browser) ShowsPages(w wire.Window) bool {
	return w.PID != 0 && w.PID == b.PID() && strings.HasSuffix(w.Title, " - Chromium")
}

// Page reads the tab that a window shows, or the current tab for no window. It returns nil if the browser is not running.
func (b *Browser) Page(ctx context.Context, window *wire.Window) (*Page, error) {
	in := b.running()
	if in == nil {
		return nil, nil
	}
	t := in.front()
	if t != nil && window != nil && t.openDialog() == nil {
		if shown := b.tabIn(ctx, *window); shown != nil {
			t = shown
		}
	}
	if t == nil {
		return nil, nil
	}
	r, err := t.read(ctx)
	p := &Page{Tab: t.number, Tabs: in.listTabs(0), Dialog: t.openDialog(), tab: t, top: locked(in, t.top)}
	if p.URL, p.Title = t.address(); p.Dialog != nil {
		return p, nil
	}
	if err != nil {
		return p, explainRefusal(err, "page")
	}
	p.URL, p.Title, p.Area, p.Focused, p.Elements, p.top, p.zoom = r.URL, r.Title, r.Area, r.Focused, r.elements, r.top, r.Zoom
	return p, nil
}

// SameDocument reports whether no other document was loaded between two readings.
func (p *Page) SameDocument(other *Page) bool { return p.top == other.top }

// Loading reports whether the tab still waits for a page or for a request that began after since.
func (p *Page) Loading(since time.Time) bool {
	return locked(p.tab.in, func() bool { return p.tab.stage != parsed || p.tab.fetching(since) })
}

// Wrote reports whether any page has submitted a form, or sent anything but a request to read, after since.
func (b *Browser) Wrote(since time.Time) bool {
	in := b.latest.Load()
	return in != nil && locked(in, func() bool { return in.wrote.After(since) })
}

func (n node) handle() element.Handle { return element.Handle{Source: element.Page, Key: n} }

// hit is what the page script finds at a point.
type hit struct {
	Frame, Near, Innermost int
	X, Y                   float64
	IDs                    []int
}

// hit follows a screen point down through frames. The document is nil if one does not answer.
func (p *Page) hit(ctx context.Context, at wire.Point, dragged element.Handle) (*document, hit) {
	h := hit{X: float64(at.X-p.Area.X) / p.zoom, Y: float64(at.Y-p.Area.Y) / p.zoom}
	for d := p.top; d != nil && p.zoom > 0; d, _ = (node{d, h.Frame}).inner(ctx) {
		skip := 0
		if n, ok := dragged.Key.(node); ok && n.doc == d {
			skip = n.id
		}
		if h.Frame = 0; d.run(ctx, ask(&h, "under", h.X, h.Y, skip)) != nil {
			break
		}
		if h.Frame == 0 {
			return d, h
		}
	}
	return nil, hit{}
}

// Under returns the listed elements at a screen point, innermost first, looking through one that is being dragged.
// Where a container's bare background is hit, near is the first element in that container.
func (p *Page) Under(ctx context.Context, at wire.Point, dragged element.Handle) (chain []element.Handle, near element.Handle) {
	d, h := p.hit(ctx, at, dragged)
	for _, id := range h.IDs {
		chain = append(chain, node{d, id}.handle())
	}
	if h.Near != 0 {
		near = node{d, h.Near}.handle()
	}
	return chain, near
}

// Chain returns an element and those around it, innermost first, as far as they are listed.
func (p *Page) Chain(ctx context.Context, h element.Handle) (chain []element.Handle) {
	var ids []int
	if n, err := nodeOf(h); err == nil && n.doc.run(ctx, ask(&ids, "chain", n.id)) == nil {
		for _, id := range ids {
			chain = append(chain, node{n.doc, id}.handle())
		}
	}
	return chain
}

// Innermost returns the element at a screen point, listed or not.
func (p *Page) Innermost(ctx context.Context, at wire.Point) element.Handle {
	if d, h := p.hit(ctx, at, element.Handle{}); h.Innermost != 0 {
		return node{d, h.Innermost}.handle()
	}
	return element.Handle{}
}

// Around is what surrounds an element in its document.
type Around struct {
	// Cells are the texts of the card or section that holds it and none of its like.
	Cells    []string
	Selector string
	// Heading is that of its table column, or a frame's path.
	Heading string
}

// Around describes elements that are alike. Those that have gone get nothing.
func (p *Page) Around(ctx context.Context, handles []element.Handle) []Around {
	places, ids := map[*document][]int{}, map[*document][]int{}
	for i, h := range handles {
		if n, ok := h.Key.(node); ok {
			places[n.doc], ids[n.doc] = append(places[n.doc], i), append(ids[n.doc], n.id)
		}
	}
	all := make([]Around, len(handles))
	for d, places := range places {
		var found []Around
		if d.run(ctx, ask(&found, "around", ids[d])) == nil && len(found) == len(places) {
			for k, i := range places {
				all[i] = found[k]
			}
		}
	}
	return all
}

// PlainPart returns the part of a row on which a click operates nothing inside the row.
func (p *Page) PlainPart(ctx context.Context, row element.Handle) (element.Handle, bool) {
	return related(ctx, row, "plainPart")
}

// Revealer returns the element that the pointer must rest on for a style sheet to show this one.
func (p *Page) Revealer(ctx context.Context, h element.Handle) (element.Handle, bool) {
	return related(ctx, h, "revealer")
}

func related(ctx context.Context, h element.Handle, method string) (element.Handle, bool) {
	n, err := nodeOf(h)
	if err != nil || n.doc.run(ctx, ask(&n.id, method, n.id)) != nil || n.id == 0 {
		return h, false
	}
	return n.handle(), true
}

// Resolve returns the element that a ref or a selector means, as an action would find it.
func (b *Browser) Resolve(ctx context.Context, request wire.BrowserAction) (element.Handle, error) {
	if request.Ref != "" {
		return b.config.Writer.Refs.Resolve(request.Ref)
	}
	a := &action{BrowserAction: request}
	a.Action = "wait" // Looking starts no browser.
	err := a.open(ctx, b)
	if err == nil {
		err = a.onTarget(ctx, func() error { return nil })
	}
	return a.target.handle(), a.explain(err)
}

// Caption describes an element without its own text.
type Caption struct{ Role, Label, Selector string }

// Caption returns the words that introduce an element.
func (p *Page) Caption(ctx context.Context, h element.Handle) (c Caption, err error) {
	n, err := nodeOf(h)
	if err == nil {
		err = n.doc.run(ctx, ask(&c, "caption", n.id))
	}
	return c, explainRefusal(err, "that was picked")
}

// Passage is an element's text, and the words that introduce it.
type Passage struct{ Text, Label string }

// Captioned returns the passages, in any frame, that have the caption's label, and those that match its selector.
func (p *Page) Captioned(ctx context.Context, c Caption) (labelled, selected []Passage) {
	queue := []*document{p.top}
	for i := 0; i < min(len(queue), limits.BrowserFrames); i++ {
		var found struct{ Labelled, Selected []Passage }
		var frames []int
		if queue[i] == nil || queue[i].runWithin(ctx, framePatience, ask(&found, "captioned", c.Label, c.Selector), ask(&frames, "frames")) != nil {
			continue
		}
		labelled, selected = append(labelled, found.Labelled...), append(selected, found.Selected...)
		for _, id := range frames {
			inner, _ := node{queue[i], id}.inner(ctx) // A frame that has not loaded holds nothing.
			queue = append(queue, inner)
		}
	}
	return labelled, selected
}
