package a11y

import (
	"fmt"
	"image"
	"strings"
)

// widestTable is more columns than a screen can show.
const widestTable = 64

// readTable reads the header and the rows in view. A table makes an object for each cell that it is asked about,
// so listing its children would take seconds in a large folder.
func (n *node) readTable(o object, p place) {
	rows, columns := int(property[int32](o, "Table.NRows")), int(property[int32](o, "Table.NColumns"))
	if columns == 0 {
		n.children = walkAll(o.children(), p)
		return
	}
	cellAt := func(row, column int) object {
		return o.at(call[address](o, "Table.GetAccessibleAt", int32(row), int32(column)))
	}
	// A header stays in place while the rows pass under it.
	firstRow, firstColumn := cornerCell(o, p.clip.Min.Add(image.Pt(2, 2)))
	shown := min(columns-firstColumn, widestTable)
	headers := gather(shown, func(i int) *node {
		return walk(o.at(call[address](o, "Table.GetColumnHeader", int32(firstColumn+i))), p)
	})
	if len(headers) > 0 {
		n.children = append(n.children, &node{role: roleRow, states: sensitive, children: headers})
		p.clip.Min.Y = min(headers[0].box.Max.Y, p.clip.Max.Y)
		firstRow, _ = cornerCell(o, p.clip.Min.Add(image.Pt(2, 2)))
	}
	seen := 0
	for start := firstRow; start < rows; start += siblingsAtOnce {
		batch := gather(min(siblingsAtOnce, rows-start), func(i int) *node {
			cells := gather(shown, func(j int) *node { return readCell(cellAt(start+i, firstColumn+j), p.clip) })
			if len(cells) == 0 {
				return nil
			}
			return &node{role: roleRow, states: sensitive, children: cells}
		})
		n.children, seen = append(n.children, batch...), seen+len(batch)
		if len(batch) == 0 || batch[len(batch)-1].children[0].box.Max.Y >= p.clip.Max.Y {
			break
		}
	}
	if seen > 0 && seen < rows {
		n.value = fmt.Sprintf("rows %d to %d of %d; scroll for more", firstRow+1, firstRow+seen, rows)
	}
}

// readCell is walk for a cell, in as few calls as will do: most of a window's objects are cells.
func readCell(o object, clip image.Rectangle) *node {
	n := &node{address: o.address, role: roleCell, box: o.extents().Intersect(clip)}
	if n.box.Empty() {
		return nil
	}
	if n.name = o.name(); n.name == "" {
		// An icon and a text, or a check box and a text, share one cell.
		parts := o.children()
		if len(parts) == 0 {
			parts = []object{o}
		}
		for _, part := range parts {
			if name := part.name(); name != "" {
				n.name = strings.TrimSpace(n.name + " " + name)
			} else if call[string](part, "Action.GetName", int32(0)) == "toggle" {
				n.role, n.states = roleCheckBox, part.states()&checked
				n.box = part.extents().Intersect(clip)
			}
		}
	}
	n.states |= o.states()
	return n
}

// cornerCell returns the row and column of the cell at a point, or the first of each.
func cornerCell(table object, at image.Point) (row, column int) {
	cell := table.at(call[address](table, "Component.GetAccessibleAtPoint", int32(at.X), int32(at.Y), table.origin))
	if !cell.exists() {
		return 0, 0
	}
	index := call[int32](cell, "Accessible.GetIndexInParent")
	return max(int(call[int32](table, "Table.GetRowAtIndex", index)), 0), max(int(call[int32](table, "Table.GetColumnAtIndex", index)), 0)
}
