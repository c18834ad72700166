package ocr

import (
	"cmp"
	"encoding/binary"
	"image"
	"slices"
)

// edgeContrast is the least step in any colour channel that counts as an outline. Gradients and shadows stay below it.
const edgeContrast = 28

// shape is a connected outline: a glyph, several that touch, or a border. Outlines look the same on any background,
// which is what lets one pass find dark and light text alike.
type shape struct {
	box image.Rectangle
	// rim is how many of its pixels lie within two of the edge of its box, and ink how many it has.
	rim, ink int
	// lids is how many of its top and bottom rows are solid.
	lids int
	root int32
}

// run is a stretch of outline pixels in one row, and a node of the union-find forest that joins them into shapes.
type run struct{ y, x0, x1, parent int32 }

type runs []run

func (r runs) root(i int32) int32 {
	for r[i].parent != i {
		r[i].parent = r[r[i].parent].parent
		i = r[i].parent
	}
	return i
}

// outlines returns the runs of img, row by row. A pixel is on an outline when it differs from its left or upper neighbour.
func outlines(img *image.RGBA) (all runs) {
	for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
		all = appendRuns(all, img, y)
	}
	return all
}

// eachTouching calls fn for every run and each run that touches it from the row above.
func (r runs) eachTouching(fn func(lower, upper int32)) {
	above := int32(0)
	for i, one := range r {
		for r[above].y < one.y-1 || (r[above].y < one.y && r[above].x1 < one.x0) {
			above++
		}
		for j := above; r[j].y < one.y && r[j].x0 <= one.x1; j++ {
			fn(int32(i), j)
		}
	}
}

// withoutStraights removes long horizontal and vertical strokes, which frees the glyphs that touched them.
func (r runs) withoutStraights() runs {
	const longestAcross, longestDown = 24, 12
	top, length := make([]int32, len(r)), make([]int, len(r))
	for i := range top {
		top[i] = int32(i)
	}
	r.eachTouching(func(lower, upper int32) {
		if r[lower].x0 == r[upper].x0 && r[lower].x1 == r[upper].x1 {
			top[lower] = top[upper]
			length[top[lower]]++
		}
	})
	var kept runs
	for i, one := range r {
		if one.x1-one.x0 <= longestAcross && length[top[i]] < longestDown {
			kept = append(kept, one)
		}
	}
	return kept
}

func appendRuns(all runs, img *image.RGBA, y int) runs {
	left, width := img.Rect.Min.X, img.Rect.Dx()
	row := img.Pix[img.PixOffset(left, y):][:4*width]
	up := img.Pix[img.PixOffset(left, max(y-1, img.Rect.Min.Y)):][:4*width]
	previous := binary.LittleEndian.Uint32(row)
	for x := range width {
		pixel, upper := binary.LittleEndian.Uint32(row[4*x:]), binary.LittleEndian.Uint32(up[4*x:])
		if (pixel != previous && contrasts(pixel, previous)) || (pixel != upper && contrasts(pixel, upper)) {
			at := int32(left + x)
			if last := len(all) - 1; last >= 0 && all[last].y == int32(y) && all[last].x1 == at {
				all[last].x1++
			} else {
				all = append(all, run{y: int32(y), x0: at, x1: at + 1})
			}
		}
		previous = pixel
	}
	return all
}

func contrasts(a, b uint32) bool {
	return max(distance(byte(a), byte(b)), distance(byte(a>>8), byte(b>>8)), distance(byte(a>>16), byte(b>>16))) >= edgeContrast
}

func distance(a, b byte) int { return int(max(a, b) - min(a, b)) }

// shapes joins the runs that touch, and returns the shapes in order of their left edges.
func (r runs) shapes() []shape {
	for i := range r {
		r[i].parent = int32(i)
	}
	r.eachTouching(func(lower, upper int32) { r[r.root(lower)].parent = r.root(upper) })
	var shapes []shape
	number := make([]int32, len(r)) // Of a root's shape, from 1.
	for i, one := range r {
		root := r.root(int32(i))
		if number[root] == 0 {
			shapes = append(shapes, shape{root: root})
			number[root] = int32(len(shapes))
		}
		s := &shapes[number[root]-1]
		s.box = s.box.Union(one.box())
	}
	for i, one := range r {
		s := &shapes[number[r.root(int32(i))]-1]
		length := int(one.x1 - one.x0)
		s.ink += length
		if y := int(one.y); length >= s.box.Dx()-1 && (y == s.box.Min.Y || y == s.box.Max.Y-1) {
			s.lids++
		}
		inner := image.Rectangle{Min: s.box.Min.Add(image.Pt(2, 2)), Max: s.box.Max.Sub(image.Pt(2, 2))}
		s.rim += length - one.box().Intersect(inner).Dx()
	}
	slices.SortFunc(shapes, byLeftEdge)
	return shapes
}

func (r run) box() image.Rectangle { return image.Rect(int(r.x0), int(r.y), int(r.x1), int(r.y)+1) }

func byLeftEdge(a, b shape) int { return cmp.Compare(a.box.Min.X, b.box.Min.X) }
