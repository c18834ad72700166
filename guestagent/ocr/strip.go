package ocr

import (
	"fmt"
	"hash/maphash"
	"image"
	"image/color"

	"golang.org/x/image/draw"
)

// strip is one phrase cut from the screen, as black text on white whatever its colours were.
type strip struct{ *image.Gray }

// cut copies box out of img. Its darkness is each pixel's distance from the commonest colour around the box.
func cut(img *image.RGBA, box image.Rectangle) strip {
	paper := background(img, box)
	gray := image.NewGray(image.Rectangle{Max: box.Size()})
	darkest := 1
	for y := range box.Dy() {
		row := img.Pix[img.PixOffset(box.Min.X, box.Min.Y+y):]
		for x := range box.Dx() {
			p := row[4*x : 4*x+3]
			ink := (distance(p[0], paper.R) + 2*distance(p[1], paper.G) + distance(p[2], paper.B)) / 4
			gray.Pix[y*gray.Stride+x] = byte(ink)
			darkest = max(darkest, ink)
		}
	}
	for i, ink := range gray.Pix {
		gray.Pix[i] = byte(255 - int(ink)*255/darkest)
	}
	eraseCaret(gray)
	return strip{gray}
}

// eraseCaret whitens a solid line, one pixel wide, that reaches both above and below all the other ink. No letter
// does that, and one that a caret touches is misread, even as another script.
func eraseCaret(gray *image.Gray) {
	var tallest, rest image.Rectangle
	for x := range gray.Rect.Dx() {
		var column image.Rectangle
		for y := range gray.Rect.Dy() {
			if gray.GrayAt(x, y).Y < 128 {
				column = column.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if column.Dy() > tallest.Dy() {
			tallest, column = column, tallest
		}
		rest = rest.Union(column)
	}
	if rest.Dx() < tallest.Dy() || tallest.Min.Y >= rest.Min.Y || tallest.Max.Y <= rest.Max.Y {
		return
	}
	for y := tallest.Min.Y; y < tallest.Max.Y; y++ {
		if gray.GrayAt(tallest.Min.X, y).Y >= 128 {
			return
		}
	}
	draw.Draw(gray, tallest, image.White, image.Point{}, draw.Src)
}

// background samples the last row and column of box, which lie just past its glyphs, and the row before it.
func background(img *image.RGBA, box image.Rectangle) color.RGBA {
	counts := map[color.RGBA]int{}
	var commonest color.RGBA
	sample := func(x, y int) {
		c := img.RGBAAt(x, max(y, img.Rect.Min.Y))
		if counts[c]++; counts[c] > counts[commonest] {
			commonest = c
		}
	}
	for x := box.Min.X; x < box.Max.X; x += 2 {
		sample(x, box.Min.Y-1)
		sample(x, box.Max.Y-1)
	}
	for y := box.Min.Y; y < box.Max.Y; y++ {
		sample(box.Max.X-1, y)
	}
	return commonest
}

// hash identifies the strip's content, wherever it is on the screen.
func (s strip) hash(seed maphash.Seed) uint64 { return maphash.Bytes(seed, s.Pix) + uint64(s.Stride) }

// zoom is how much the strip is enlarged: tesseract misreads text at the size of a screen's.
func (s strip) zoom() int {
	if s.Rect.Dy() >= 32 {
		return 1
	}
	return 2
}

func (s strip) margin() image.Point { return image.Pt(6, max(6, s.Rect.Dy()/5)) }

// pgm returns the strip enlarged and with a margin, in the format that tesseract reads fastest.
func (s strip) pgm() []byte {
	padded := image.NewGray(image.Rectangle{Min: s.Rect.Min.Sub(s.margin()), Max: s.Rect.Max.Add(s.margin())})
	draw.Draw(padded, padded.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(padded, s.Rect, s.Gray, image.Point{}, draw.Src)
	// The scaler has a fast path only into RGBA.
	large := image.NewRGBA(image.Rectangle{Max: padded.Rect.Size().Mul(s.zoom())})
	draw.CatmullRom.Scale(large, large.Rect, padded, padded.Rect, draw.Src, nil)
	file := fmt.Appendf(make([]byte, 0, len(large.Pix)/4+32), "P5 %d %d 255\n", large.Rect.Dx(), large.Rect.Dy())
	for i := 0; i < len(large.Pix); i += 4 {
		file = append(file, large.Pix[i])
	}
	return file
}

// locate maps the columns of a word in the enlarged image back to the strip.
func (s strip) locate(box image.Rectangle) image.Rectangle {
	left, right := box.Min.X/s.zoom()-s.margin().X, box.Max.X/s.zoom()-s.margin().X
	left = min(max(left, 0), s.Rect.Dx()-1)
	return image.Rect(left, 0, min(max(right, left+1), s.Rect.Dx()), s.Rect.Dy())
}
