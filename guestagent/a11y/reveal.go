package a11y

import (
	"context"
	"image"

	"github.com/godbus/dbus/v5"
)

// Reveal scrolls an element of the process pid into view, where it can. It reports whether the element still lives.
func (c *Client) Reveal(ctx context.Context, pid int, key Key) (alive bool, err error) {
	err = c.with(ctx, pid, func(root object) error {
		if root.Name != key.object.Name {
			return ErrNoTree
		}
		o := root.at(key.object)
		s := o.states()
		const anywhere = uint32(6)
		if alive = s != 0 && !s.has(defunct); alive && !call[bool](o, "Component.ScrollTo", anywhere) {
			scrollBars(o)
		}
		return nil
	})
	return alive, err
}

// scrollBars moves the bars of the pane around o, for toolkits such as GTK 3 that cannot scroll to an object.
func scrollBars(o object) {
	pane := o.parent()
	for range deepest {
		if !pane.exists() || pane.role() == roleScrollPane {
			break
		}
		pane = pane.parent()
	}
	view := pane.extents()
	if view.Empty() {
		return
	}
	for _, bar := range pane.children() {
		if bar.role() == roleScrollBar {
			scrollBar(bar, o, view)
		}
	}
}

// scrollBar brings o to the middle of view along one bar. What is out of view has no box to go by, so the bar is
// tried a page at a time, and put back if o never shows.
func scrollBar(bar, o object, view image.Rectangle) {
	const mostPages = 200
	start, end := property[float64](bar, "Value.CurrentValue"), property[float64](bar, "Value.MaximumValue")
	set := func(value float64) float64 {
		value = min(max(value, 0), end)
		bar.invoke("org.freedesktop.DBus.Properties.Set", prefix+"Value", "CurrentValue", dbus.MakeVariant(value))
		return value
	}
	isVertical := bar.states().has(vertical)
	value, box, page := start, o.extents(), float64(view.Dx())
	if isVertical {
		page = float64(view.Dy())
	}
	if box.Empty() && isVertical && o.role() == roleCell {
		value, box = set(end*depthInTable(o)), o.extents()
	}
	for i := 0.0; box.Empty() && i < mostPages && (i-1)*page < end; i++ {
		value, box = set(i*page), o.extents()
	}
	switch away := middle(box).Sub(middle(view)); {
	case box.Empty():
		set(start)
	case isVertical:
		set(value + float64(away.Y))
	case !box.Overlaps(image.Rect(view.Min.X, box.Min.Y, view.Max.X, box.Max.Y)):
		set(value + float64(away.X))
	}
}

// depthInTable is how far down its table a cell is, from 0 to 1.
func depthInTable(cell object) float64 {
	table := cell.parent()
	row := call[int32](table, "Table.GetRowAtIndex", call[int32](cell, "Accessible.GetIndexInParent"))
	return float64(row) / float64(max(1, property[int32](table, "Table.NRows")-1))
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

// Text returns the whole of an editable field of the process pid, if it has the keyboard and is not a password.
func (c *Client) Text(ctx context.Context, pid int, key Key) (text string, ok bool) {
	const longest = 1 << 20
	err := c.with(ctx, pid, func(root object) error {
		if root.Name != key.object.Name {
			return ErrNoTree
		}
		o := root.at(key.object)
		if r := o.role(); r != rolePassword && r != roleTerminal && o.states().has(focused|editable) && o.characters() <= longest {
			ok = o.invoke(prefix+"Text.GetText", int32(0), int32(-1)).Store(&text) == nil
		}
		return nil
	})
	return text, ok && err == nil
}
