package a11y

import (
	"image"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	// siblingsAtOnce is enough calls in flight to keep an application busy.
	siblingsAtOnce = 16
	deepest        = 64
)

// node is an object that is showing.
type node struct {
	address
	role   role
	states states
	// hint names a control for which nothing better is found.
	name, hint, value string
	// box is the part that its ancestors do not cut off.
	box      image.Rectangle
	inMenu   bool
	children []*node
}

// place is what an object inherits from its ancestors.
type place struct {
	clip   image.Rectangle
	parent role
	inMenu bool
	depth  int
	// asked counts the objects of the whole walk.
	asked *atomic.Int32
}

var everywhere = image.Rect(-1<<20, -1<<20, 1<<20, 1<<20)

// gather runs fn for 0 to n-1 at once, and returns the nodes that it finds, in order.
func gather(n int, fn func(int) *node) []*node {
	nodes := make([]*node, n)
	var calls errgroup.Group
	calls.SetLimit(siblingsAtOnce)
	for i := range n {
		calls.Go(func() error {
			nodes[i] = fn(i)
			return nil
		})
	}
	_ = calls.Wait()
	return slices.DeleteFunc(nodes, func(n *node) bool { return n == nil })
}

func walkAll(objects []object, p place) []*node {
	return gather(min(len(objects), limits.NativeElements), func(i int) *node { return walk(objects[i], p) })
}

// walk reads o and what is inside it, or returns nil if none of that is showing.
func walk(o object, p place) *node {
	if p.asked.Add(1) > limits.NativeElements || p.depth > deepest {
		return nil
	}
	n := &node{address: o.address, states: o.states(), inMenu: p.inMenu}
	// Once it has been scrolled, GTK's viewport denies that it is showing.
	if !n.states.has(showing) && (p.parent != roleScrollPane || o.role() != roleViewport) {
		return nil
	}
	if n.role = o.role(); n.role == roleScrollBar || n.role == roleSeparator {
		return nil
	}
	isTitle := n.role == roleMenu && (p.parent == roleMenuBar || p.parent == roleMenu)
	if (n.role == roleMenu && !isTitle) || n.role == rolePopupMenu {
		p.clip, n.inMenu = everywhere, true
	}
	// A box's own extents would cost the application a round trip to the X server, and a viewport's are wrong.
	measured := n.role != roleFiller && n.role != roleViewport
	if n.box = p.clip; measured {
		n.box = o.extents().Intersect(p.clip)
	}
	if n.box.Empty() && n.role != rolePageTab { // A lone page has no tab to see.
		return nil
	}
	n.describe(o)
	inner := place{n.box, n.role, n.inMenu, p.depth + 1, p.asked}
	switch info := n.role.info(); {
	case n.role == roleTable || n.role == roleTreeTable:
		n.readTable(o, inner)
		return n
	case isTitle && !n.states.has(selected), info.kind == words:
		return n
	case isTitle: // Its items are in a window of their own.
		inner.clip, inner.inMenu = everywhere, true
	case n.role == rolePageTab: // Its page lies outside it.
		inner.clip = p.clip
	}
	children := o.children()
	if n.role == roleScrollPane {
		inner.clip = besideBars(inner.clip, children)
	}
	n.children = walkAll(children, inner)
	if n.role.info().kind == layout {
		n.sortChildren()
	}
	if !measured {
		n.box = image.Rectangle{}
		for _, child := range n.children {
			n.box = n.box.Union(child.box)
		}
	}
	return n
}

// sortChildren gives them reading order. A grid lists them as they were added, or the reverse.
func (n *node) sortChildren() {
	element.SortInRows(n.children, func(child *node) image.Rectangle { return child.box })
}

// besideBars returns what a pane's scroll bars leave of it: a click on a bar never reaches what lies under it.
func besideBars(pane image.Rectangle, children []object) image.Rectangle {
	for _, child := range children {
		if child.role() != roleScrollBar {
			continue
		}
		switch bar := child.extents().Intersect(pane); {
		case bar.Empty():
		case bar.Dx() > bar.Dy():
			pane.Max.Y = bar.Min.Y
		case bar.Min.X == pane.Min.X:
			pane.Min.X = bar.Max.X
		default:
			pane.Max.X = bar.Min.X
		}
	}
	return pane
}

// describe reads the node's name and value.
func (n *node) describe(o object) {
	if n.role == roleFiller {
		return
	}
	n.name = strings.TrimSpace(o.name())
	kind := n.role.info().kind
	switch {
	case n.role == rolePassword: // Its text is never fetched.
		if o.characters() > 0 {
			n.value = "•"
		}
	case kind == field:
		n.value = n.visibleText(o)
	case kind == gauge:
		n.value = strconv.FormatFloat(property[float64](o, "Value.CurrentValue"), 'g', 6, 64)
	case n.role == roleComboBox: // GTK gives the choice as the name.
		n.name, n.value = o.label(), n.name
	}
	if n.name == "" && (kind == field || kind == gauge || kind == control) {
		if n.name = o.label(); n.name == "" {
			n.hint = o.hint()
		}
	}
}

// visibleText returns all of a short text, and of a long one the part that is in view.
func (n *node) visibleText(o object) string {
	count := o.characters()
	from, to := int32(0), count
	offset := func(p image.Point) int32 {
		return call[int32](o, "Text.GetOffsetAtPoint", int32(p.X), int32(p.Y), o.origin)
	}
	switch {
	case n.role == roleTerminal: // It offers only its screen, whose end matters most.
		from = max(0, count-limits.NativeText)
	case count > limits.ElementText:
		from = max(0, offset(n.box.Min.Add(image.Pt(1, 1))))
		if last := offset(n.box.Max.Sub(image.Pt(2, 2))); last > from {
			to = last + 1
		}
		to = min(to, count, from+limits.NativeText)
	}
	text := o.text(from, to)
	if from > 0 {
		text = "…" + text
	}
	if to < count {
		text += "…"
	}
	return text
}
