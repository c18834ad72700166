package a11y

import (
	"context"
	"image"
	"strings"
	"sync/atomic"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Key identifies a native element. Applications number their objects upwards, so it never comes to mean another.
type Key struct {
	// Window is the X window whose tree holds the element.
	Window uint32
	// InMenu marks an item of an open menu or drop-down list, which is drawn in a pop-up above that window.
	InMenu bool
	object address
}

// Tree is what one window shows.
type Tree struct {
	// Elements are in reading order, with boxes in screen pixels. Other windows may cover them.
	Elements []element.Element
	// Pictures are the areas that the application draws without describing them.
	Pictures []image.Rectangle
	// Blocker is the title of a modal dialog that makes the window ignore input, if there is one.
	Blocker *string
	// Cut is whether the window holds more objects than are read.
	Cut bool
}

// Read returns the tree of a window. ErrNoTree and ErrFrozen say why it has none.
func (c *Client) Read(ctx context.Context, w window.Layer) (*Tree, error) {
	tree := &Tree{}
	return tree, c.with(ctx, w.PID, func(root object) error {
		top, blocker, ok := findTop(root, w)
		if !ok {
			return ErrNoTree
		}
		var shift image.Point
		if client := w.Box.Rectangle(); root.origin == fromWindow {
			// Its own shadow may lie around the window, and GTK 4 subtracts the border's width where it should add it.
			shift = client.Min.Add(client.Size().Sub(top.box.Size()).Div(2)).Sub(top.box.Min.Mul(2))
		}
		asked := &atomic.Int32{}
		whole := &node{children: walkAll(root.at(top.address).children(), place{clip: w.Box.Rectangle().Sub(shift), asked: asked})}
		whole.sortChildren()
		nameControls(whole)
		tree.add(whole, w.ID, shift, 0)
		tree.Blocker, tree.Cut = blocker, asked.Load() > limits.NativeElements
		if len(tree.Elements) == 0 {
			return ErrNoTree
		}
		return nil
	})
}

// findTop picks the application's top-level object that is the X window w: AT-SPI knows no window ids.
func findTop(root object, w window.Layer) (top *node, blocker *string, ok bool) {
	objects := root.children()
	tops := gather(len(objects), func(i int) *node {
		o := objects[i]
		if s := o.states(); s.has(showing) || s.has(iconified) {
			return &node{address: o.address, states: s, name: o.name(), box: o.extents()}
		}
		return nil
	})
	best := 0.5
	for _, n := range tops {
		score := max(likeness(n.box, w.Frame.Rectangle()), likeness(n.box, w.Box.Rectangle()))
		if !w.Popup && n.name == w.Title {
			score++
		}
		if n.states.has(active) == w.Active { // Between twins, such as two maximised windows.
			score += 0.01
		}
		if score > best {
			top, best = n, score
		}
	}
	if top == nil {
		return nil, nil, false
	}
	for _, n := range tops {
		if n.states.has(modal) && !top.states.has(modal) && !w.Popup {
			blocker = &n.name
		}
	}
	return top, blocker, true
}

// likeness is the share of two boxes' joint extent that both cover.
func likeness(a, b image.Rectangle) float64 {
	both, either := a.Intersect(b), a.Union(b)
	return float64(both.Dx()*both.Dy()) / float64(max(1, either.Dx()*either.Dy()))
}

// smallestPicture is the least size in which text could be drawn that is more than an icon's.
var smallestPicture = image.Pt(72, 16)

// add appends n, unless it only arranges its children, and then those.
func (t *Tree) add(n *node, id uint32, shift image.Point, depth int) {
	info := n.role.info()
	e := element.Element{Role: info.aria, Name: n.name, Value: n.value, States: n.states.shared(n.role), Depth: depth}
	if n.Path != "" {
		e.Handle = element.Handle{Source: element.Native, Key: Key{id, n.inMenu, n.address}}
		e.Box = wire.BoxOf(n.box.Add(shift))
	}
	large := n.box.Dx() >= smallestPicture.X && n.box.Dy() >= smallestPicture.Y
	listed := n.name != ""
	switch info.kind {
	case layout:
		e.Role = "group"
	case group:
		listed = true
	case control:
		listed = !n.box.Empty() && (listed || n.role != roleCell)
	case field, gauge:
		listed = true
	case picture:
		if large && len(n.children) == 0 {
			t.Pictures = append(t.Pictures, n.box.Add(shift))
		}
		listed = listed && (large || n.states.has(selectable))
	}
	at := len(t.Elements)
	if listed {
		t.Elements = append(t.Elements, e)
		t.splitLines()
		depth++
	}
	for _, child := range n.children {
		t.add(child, id, shift, depth)
	}
	if info.kind == group && len(t.Elements) == at+1 && e.Name == "" {
		t.Elements = t.Elements[:at]
	}
}

// splitLines turns the last element's value into one child a line if it has several, so that a query picks lines.
func (t *Tree) splitLines() {
	last := &t.Elements[len(t.Elements)-1]
	if !strings.Contains(last.Value, "\n") {
		return
	}
	text, depth := last.Value, last.Depth+1
	last.Value = ""
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			t.Elements = append(t.Elements, element.Element{Role: "text", Name: line, Depth: depth})
		}
	}
}
