package element

import (
	"cmp"
	"image"
	"slices"
)

// SortInRows puts items in reading order: from top to bottom, and those that share a row from left to right.
func SortInRows[T any](items []T, box func(T) image.Rectangle) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(box(a).Min.Y, box(b).Min.Y) })
	sameRow := func(a, b image.Rectangle) bool { return 2*(min(a.Max.Y, b.Max.Y)-b.Min.Y) > min(a.Dy(), b.Dy()) }
	for len(items) > 0 {
		// The row's shortest item sets its height, so that a sidebar does not make one row of all that is beside it.
		n, shortest := 1, box(items[0])
		for ; n < len(items) && sameRow(shortest, box(items[n])); n++ {
			if next := box(items[n]); next.Dy() < shortest.Dy() {
				shortest = next
			}
		}
		slices.SortStableFunc(items[:n], func(a, b T) int { return cmp.Compare(box(a).Min.X, box(b).Min.X) })
		items = items[n:]
	}
}
