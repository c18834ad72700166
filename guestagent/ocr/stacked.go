package ocr

import (
	"image"
	"slices"
)

// unstack splits a box that holds several lines of text, as when an underscore touches the line below it.
// It returns the lines that it holds, or just the box.
func unstack(img *image.RGBA, box image.Rectangle) []image.Rectangle {
	if box.Dy() < 2*shortestLine+4 || box.Dx() < box.Dy() {
		return []image.Rectangle{box}
	}
	// The number of strokes that cross a row is high through the body of a line, and low between two.
	strokes := make([]int, box.Dy())
	for _, one := range outlines(part(img, box)) {
		strokes[int(one.y)-box.Min.Y] += min(int(one.x1-one.x0), 4)
	}
	floor := slices.Max(strokes) / 6
	var bodies []image.Rectangle
	for y, start := 0, 0; y <= len(strokes); y++ {
		if y == len(strokes) || strokes[y] <= floor {
			if y-start >= shortestLine-1 {
				bodies = append(bodies, image.Rect(box.Min.X, box.Min.Y+start, box.Max.X, box.Min.Y+y))
			}
			start = y + 1
		}
	}
	// The dots over large letters make a band too, but a much thinner one.
	if len(bodies) < 2 || slices.ContainsFunc(bodies, func(b image.Rectangle) bool { return b.Dy() > 2*bodies[0].Dy() || 2*b.Dy() < bodies[0].Dy() }) {
		return []image.Rectangle{box}
	}
	var lines []image.Rectangle
	for i := range bodies {
		band := box
		if i+1 < len(bodies) {
			band.Max.Y = (bodies[i].Max.Y + bodies[i+1].Min.Y + 2) / 2
		}
		box.Min.Y = band.Max.Y
		band.Min.X-- // An outline is found against the pixel before it.
		lines = append(lines, joinGlyphs(part(img, band), nil)...)
	}
	return lines
}

func part(img *image.RGBA, box image.Rectangle) *image.RGBA { return img.SubImage(box).(*image.RGBA) }
