package reader

import "image"

// region is an area made of rectangles that do not overlap.
type region []image.Rectangle

func (r region) within(box image.Rectangle) (inside region) {
	for _, piece := range r {
		if piece = piece.Intersect(box); !piece.Empty() {
			inside = append(inside, piece)
		}
	}
	return inside
}

func (r region) without(box image.Rectangle) (rest region) {
	for _, piece := range r {
		hole := piece.Intersect(box)
		if hole.Empty() {
			rest = append(rest, piece)
			continue
		}
		rest = append(rest, region{
			image.Rect(piece.Min.X, piece.Min.Y, piece.Max.X, hole.Min.Y),
			image.Rect(piece.Min.X, hole.Min.Y, hole.Min.X, hole.Max.Y),
			image.Rect(hole.Max.X, hole.Min.Y, piece.Max.X, hole.Max.Y),
			image.Rect(piece.Min.X, hole.Max.Y, piece.Max.X, piece.Max.Y),
		}.within(piece)...)
	}
	return rest
}

// outside returns what box has beyond the region.
func (r region) outside(box image.Rectangle) region {
	rest := region{box}
	for _, piece := range r {
		rest = rest.without(piece)
	}
	return rest
}

func (r region) bounds() (box image.Rectangle) {
	for _, piece := range r {
		box = box.Union(piece)
	}
	return box
}

// largest returns the whole region if that is a rectangle, or else its largest piece. A sliver counts as nothing.
func (r region) largest() (best image.Rectangle) {
	const sliver = 2
	total := 0
	for _, piece := range r {
		if total += area(piece); area(piece) > area(best) {
			best = piece
		}
	}
	if total == area(r.bounds()) {
		best = r.bounds()
	}
	if min(best.Dx(), best.Dy()) <= sliver {
		return image.Rectangle{}
	}
	return best
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

func centre(r image.Rectangle) image.Point { return r.Min.Add(r.Size().Div(2)) }
