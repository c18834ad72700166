package a11y

import (
	"cmp"
	"image"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// How far from a field, in pixels, a person still takes a label to be its own.
const reachLeft, reachAbove = 320, 24

// longestLabel is the most characters in a label. Longer text beside a field is a message.
const longestLabel = 48

func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) { n.visit(yield) }
}

func (n *node) visit(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.visit(yield) })
}

// nameControls gives each control the name that a person would call it by, and drops the labels that then repeat it.
func nameControls(root *node) {
	root.absorb()
	var labels, controls []*node
	for n := range root.all() {
		switch kind := n.role.info().kind; {
		case kind == words && n.name != "" && utf8.RuneCountInString(n.name) <= longestLabel:
			labels = append(labels, n)
		case kind == field || kind == gauge || (kind == control && n.role != roleCell):
			controls = append(controls, n)
		}
	}
	var repeats []*node
	for _, n := range controls {
		label := labelBeside(n, labels, controls)
		if takesLabel := n.role.info().kind != control || n.role == roleComboBox || n.hint == ""; label != nil && n.name == "" && takesLabel {
			n.name = label.name
		}
		if label != nil && label.name == n.name {
			repeats = append(repeats, label)
		}
		n.name = strings.TrimRight(cmp.Or(n.name, n.hint), ":： ")
	}
	for _, label := range repeats {
		label.name = ""
	}
}

// absorb folds the labels and icons inside a control into its name.
func (n *node) absorb() {
	if n.role.info().kind == control && n.role != rolePageTab && n.role != roleComboBox && n.role != roleMenu {
		var texts, icons []string
		for _, child := range n.children {
			for part := range child.all() {
				switch kind := part.role.info().kind; {
				case part.name == "":
				case kind == words:
					texts, part.name = append(texts, part.name), ""
				case kind == picture:
					icons, part.name = append(icons, part.name), ""
				}
			}
		}
		if text := strings.Join(texts, " "); n.name == "" || strings.Contains(text, n.name) {
			n.name = cmp.Or(text, n.hint, strings.Join(icons, " "))
		} else if !strings.Contains(n.name, text) {
			n.value = text
		}
	}
	for _, child := range n.children {
		child.absorb()
	}
}

// labelBeside returns the nearest label to the left of n, else above it, else to its right as in Arabic,
// provided that no other control stands between them.
func labelBeside(n *node, labels, controls []*node) (nearest *node) {
	least := 0
	for _, label := range labels {
		distance, between := separation(label.box, n.box)
		if distance < 0 || (nearest != nil && distance >= least) {
			continue
		}
		if !slices.ContainsFunc(controls, func(other *node) bool { return other != n && other.box.Overlaps(between) }) {
			nearest, least = label, distance
		}
	}
	return nearest
}

// separation ranks a label's place for a field, lower being likelier, or is negative if it cannot be that field's.
func separation(label, field image.Rectangle) (rank int, between image.Rectangle) {
	middle := (label.Min.Y + label.Max.Y) / 2
	// A tall field is labelled at its top; a label half way down beside it is something else.
	sameRow := middle >= field.Min.Y && middle < min(field.Max.Y, field.Min.Y+48)
	left, above, right := field.Min.X-label.Max.X, field.Min.Y-label.Max.Y, label.Min.X-field.Max.X
	switch {
	case sameRow && left >= 0 && left <= reachLeft:
		return left, image.Rect(label.Max.X, middle, field.Min.X, middle+1)
	case above >= 0 && above <= reachAbove && label.Min.X < field.Max.X && label.Max.X > field.Min.X:
		return reachLeft + above, image.Rect(label.Min.X, label.Max.Y, label.Max.X, field.Min.Y)
	case sameRow && right >= 0 && right <= reachAbove:
		return 2*reachLeft + right, image.Rect(field.Max.X, middle, label.Min.X, middle+1)
	}
	return -1, image.Rectangle{}
}
