package ocr

import (
	"image"
	"slices"
)

// Heights of outlines, in pixels. An outline is one pixel taller than its glyph.
const (
	tallestGlyph = 160
	tallestMark  = 5 // A dot, an accent, a comma or a dash, at the sizes of interface text.
	shortestLine = 7
)

// findLines returns the boxes in img that look like a phrase: glyphs side by side, with no gap wider than they are tall.
// Glyphs whose centre lies in one of the skip boxes are left out.
func findLines(img *image.RGBA, skip []image.Rectangle) (lines []image.Rectangle) {
	for _, box := range joinGlyphs(img, skip) {
		lines = append(lines, unstack(img, box)...)
	}
	return lines
}

func joinGlyphs(img *image.RGBA, skip []image.Rectangle) (lines []image.Rectangle) {
	for _, s := range findGlyphs(img) {
		if !isRule(s) && !slices.ContainsFunc(skip, centre(s.box).In) {
			lines = append(lines, s.box)
		}
	}
	// Each round makes lines taller, which lets them reach further.
	for count := 0; count != len(lines); {
		count = len(lines)
		lines = join(join(lines, sideBySide), markOf)
	}
	return slices.DeleteFunc(lines, func(line image.Rectangle) bool {
		return line.Dy() < shortestLine || line.Dx() < 4 || line.Dy() > 4*line.Dx()
	})
}

// findGlyphs returns the shapes of img that are not borders, in order of their left edges.
func findGlyphs(img *image.RGBA) (glyphs []shape) {
	all := outlines(img)
	shapes := all.shapes()
	inBorder := make([]bool, len(all))
	for i, s := range shapes {
		if s.box.Dy() > tallestGlyph || isBorder(s, shapes[i+1:]) {
			inBorder[s.root] = true
		} else {
			glyphs = append(glyphs, s)
		}
	}
	var borders runs
	for i, one := range all {
		if inBorder[all.root(int32(i))] {
			borders = append(borders, one)
		}
	}
	// What is left of a border is its corners, which are sparse, and the glyphs that touched it.
	for _, s := range borders.withoutStraights().shapes() {
		w, h := s.box.Dx(), s.box.Dy()
		if w >= 4 && h >= shortestLine && h <= 32 && s.ink*5 >= w*h*2 && s.rim < s.ink-4 {
			glyphs = append(glyphs, s)
		}
	}
	slices.SortFunc(glyphs, byLeftEdge)
	return glyphs
}

// isRule reports whether s is a separator, an underline, a text caret or a terminal's cursor.
func isRule(s shape) bool {
	w, h := s.box.Dx(), s.box.Dy()
	return (h <= 4 && w > 24) || (w <= 3 && h > 15 && s.ink >= w*h-2) ||
		(w >= 7 && h >= 13 && 2*h <= 5*w && s.lids == 2 && s.rim == s.ink)
}

// isBorder reports whether s is the frame of a control: an empty square, or a loop around other shapes.
// Those that follow it are in order of their left edges.
func isBorder(s shape, following []shape) bool {
	w, h := s.box.Dx(), s.box.Dy()
	if h < 13 || w < 13 {
		return false
	}
	if s.rim*10 >= s.ink*9 && s.rim >= 3*(w+h) {
		return true
	}
	if s.lids < 2 && s.ink*5 > w*h*2 { // Words, or lines of them, that touch.
		return false
	}
	for _, other := range following {
		if other.box.Min.X >= s.box.Max.X {
			break
		}
		// A large glyph holds the outline of its own counter, but is not mostly empty.
		if other.box.Dy() >= shortestLine && other.box.In(s.box.Inset(2)) && (w > h*3/2 || s.rim*2 > s.ink) && s.rim >= w {
			return true
		}
	}
	return w > 3*h && (s.lids == 2 || (h > 24 && s.ink < 8*w))
}

// join merges each box into the nearest earlier one that it belongs with. Boxes are, and stay, in order of their left edges.
func join(boxes []image.Rectangle, belongs func(a, b image.Rectangle) bool) []image.Rectangle {
	var joined []image.Rectangle
	var open []int // Those of joined that are still within reach.
	for _, box := range boxes {
		best := -1
		open = slices.DeleteFunc(open, func(i int) bool { return box.Min.X-joined[i].Max.X > 2*max(joined[i].Dy(), 12) })
		for _, i := range open {
			if belongs(joined[i], box) && (best < 0 || overlapY(joined[i], box) > overlapY(joined[best], box)) {
				best = i
			}
		}
		if best >= 0 {
			joined[best] = joined[best].Union(box)
		} else {
			open = append(open, len(joined))
			joined = append(joined, box)
		}
	}
	return joined
}

func sideBySide(a, b image.Rectangle) bool {
	short, tall := min(a.Dy(), b.Dy()), max(a.Dy(), b.Dy())
	gap := b.Min.X - a.Max.X
	if gap > max(tall*9/10, 11) || overlapY(a, b)*10 < short*6 {
		return false
	}
	// An icon or a heading beside small text is another phrase; punctuation beside large text is not.
	return tall <= 2*short+2 || short <= tallestMark || (min(a.Dx(), b.Dx()) <= tall/2 && gap <= tall/3)
}

// markOf reports whether one box is a dot, an accent or an underscore just above or below the other.
func markOf(a, b image.Rectangle) bool {
	mark, line := a, b
	if mark.Dy() > line.Dy() {
		mark, line = b, a
	}
	return line.Dy() > tallestMark && mark.Dy() <= max(tallestMark, line.Dy()/3) && mark.Dx() <= line.Dx()+4 &&
		b.Min.X-a.Max.X <= 2 && -overlapY(a, b) <= max(2, line.Dy()/6) && a.Union(b).Dy() <= max(2*line.Dy(), 14)
}

// overlapY is how many rows two boxes share; negative, it is the gap between them.
func overlapY(a, b image.Rectangle) int { return min(a.Max.Y, b.Max.Y) - max(a.Min.Y, b.Min.Y) }

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
