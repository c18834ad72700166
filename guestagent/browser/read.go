package browser

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// framePatience is short so that one hung frame does not hide the rest of its page.
const framePatience = 3 * time.Second

// surface is where and how a top document shows.
type surface struct {
	URL, Title      string
	Hidden, Focused bool
	Zoom            float64
	Area            wire.Box
}

// walked is the page script's account of one document.
type walked struct {
	surface
	Lines    string
	Pictures []string
	Cut      bool
	Walk     int
}

// reading is a whole page at one moment, in screen pixels.
type reading struct {
	surface
	top      *document
	walk     int // its number among the top document's walks
	elements []element.Element
	pictures []wire.Box
}

// placement maps a document's pixels to the screen.
type placement struct {
	X, Y, Scale float64
	clip        wire.Box
}

func (s surface) placement() placement {
	return placement{float64(s.Area.X), float64(s.Area.Y), s.Zoom, s.Area}
}

func (p placement) point(x, y float64) wire.Point {
	return wire.Point{X: int(math.Round(p.X + x*p.Scale)), Y: int(math.Round(p.Y + y*p.Scale))}
}

// box places "x y width height", and returns the part that shows.
func (p placement) box(text string) wire.Box {
	if text == "" {
		return wire.Box{}
	}
	var n [4]int
	for i := range n {
		var field string
		field, text, _ = strings.Cut(text, " ")
		n[i], _ = strconv.Atoi(field)
	}
	from, to := p.point(float64(n[0]), float64(n[1])), p.point(float64(n[0]+n[2]), float64(n[1]+n[3]))
	left, top := max(from.X, p.clip.X), max(from.Y, p.clip.Y)
	right, bottom := min(to.X, p.clip.X+p.clip.Width), min(to.Y, p.clip.Y+p.clip.Height)
	if right <= left || bottom <= top {
		return wire.Box{}
	}
	return wire.Box{X: left, Y: top, Width: right - left, Height: bottom - top}
}

// read walks the page and its frames.
func (t *tab) read(ctx context.Context) (r *reading, err error) {
	err = t.onTop(ctx, func(d *document) error {
		r, err = d.read(ctx, nil)
		return err
	})
	return r, err
}

// read walks a top document, after the steps and in the same round trip. Given an earlier reading of it,
// only the elements that differ from that one have boxes, which is all that a list of changes needs.
func (d *document) read(ctx context.Context, earlier *reading, first ...step) (*reading, error) {
	known := 0
	if earlier != nil && earlier.top == d {
		known = earlier.walk
	}
	var w walked
	if err := d.run(ctx, append(slices.Clip(first), ask(&w, "read", limits.BrowserElements, known))...); err != nil {
		return nil, err
	}
	r := d.assemble(ctx, w, w.placement(), 0, new(atomic.Int32))
	r.surface, r.top, r.walk = w.surface, d, w.Walk
	return r, nil
}

// assemble turns a walk into elements, with those of its frames in their places.
func (d *document) assemble(ctx context.Context, w walked, at placement, depth int, frames *atomic.Int32) *reading {
	r := &reading{elements: d.parse(w.Lines, at, depth)}
	if w.Cut {
		r.elements = append(r.elements, notice("the page is too large: the rest is left out", depth))
	}
	for _, text := range w.Pictures {
		if box := at.box(text); box.Width > 0 {
			r.pictures = append(r.pictures, box)
		}
	}
	var places []int
	for i := range r.elements {
		if r.elements[i].Role == "iframe" && r.elements[i].Key != nil {
			places = append(places, i)
		}
	}
	inner := make([]*reading, len(places))
	var readers sync.WaitGroup
	for k, i := range places {
		readers.Go(func() { inner[k] = readFrame(ctx, r.elements[i], at, frames) })
	}
	readers.Wait()
	for k, i := range slices.Backward(places) {
		r.elements = slices.Insert(r.elements, i+1, inner[k].elements...)
		r.pictures = append(r.pictures, inner[k].pictures...)
	}
	return r
}

func readFrame(ctx context.Context, frame element.Element, outer placement, frames *atomic.Int32) *reading {
	unread := func(why string) *reading { return &reading{elements: []element.Element{notice(why, frame.Depth+1)}} }
	if frames.Add(1) > limits.BrowserFrames {
		return unread("the page has too many frames: this one is left out")
	}
	owner := frame.Key.(node)
	var origin placement
	var w walked
	d, err := owner.inner(ctx)
	if d == nil || err != nil {
		return unread("this frame has not loaded")
	}
	if frame.Box.Width > 0 {
		err = owner.doc.run(ctx, ask(&origin, "frameOrigin", owner.id))
	}
	if err != nil || d.runWithin(ctx, framePatience, ask(&w, "read", limits.BrowserElements, 0)) != nil {
		return unread("this frame is loading or does not respond")
	}
	at := placement{outer.X + origin.X*outer.Scale, outer.Y + origin.Y*outer.Scale, outer.Scale * origin.Scale, frame.Box}
	return d.assemble(ctx, w, at, frame.Depth+1, frames)
}

func notice(text string, depth int) element.Element {
	return element.Element{Handle: element.Handle{Source: element.Page}, Role: "unread", Name: text, Depth: depth}
}

// parse reads the lines that serialise in script/lines.js writes.
func (d *document) parse(lines string, at placement, depth int) []element.Element {
	elements := make([]element.Element, 0, strings.Count(lines, "\n"))
	for line := range strings.Lines(lines) {
		next := func() (field string) {
			field, line, _ = strings.Cut(line, "\t")
			return field
		}
		number := func() int {
			n, _ := strconv.Atoi(next())
			return n
		}
		e := element.Element{Handle: element.Handle{Source: element.Page}, Depth: depth + number()}
		if id := number(); id != 0 {
			e.Key = node{d, id}
		}
		e.Role = next()
		e.States = element.States(number())
		e.Box = at.box(next())
		e.Name = next()
		e.Value = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\r", "\n")
		elements = append(elements, e)
	}
	return elements
}

// remember makes r the reading that later changes start from.
func (t *tab) remember(r *reading) {
	t.in.update(func() { t.seen, t.title = r, r.Title })
}
