package ocr

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"
	"pgregory.net/rapid"
)

func fill(img *image.RGBA, box image.Rectangle, c color.Color) {
	draw.Draw(img, box, image.NewUniform(c), image.Point{}, draw.Src)
}

// label draws text on a panel, in a frame if asked, and returns the panel.
func label(img *image.RGBA, at image.Point, text string, paper, ink color.Color, framed bool) image.Rectangle {
	panel := image.Rect(0, 0, 7*len(text)+40, 40).Add(at)
	fill(img, panel, paper)
	if framed {
		fill(img, panel.Inset(6), ink)
		fill(img, panel.Inset(7), paper)
	}
	(&font.Drawer{Dst: img, Src: image.NewUniform(ink), Face: basicfont.Face7x13, Dot: fixed.P(at.X+20, at.Y+24)}).DrawString(text)
	return panel
}

// This is what lets a reading be remembered: the same words give the same strip, in any colours and any place.
func TestALabelIsOneLineWhateverSurroundsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[A-H][a-h]{2,8}( [a-h]{2,8})?`).Draw(t, "text")
		var strips [][]byte
		for range 2 {
			colour := func(low, high byte) color.Color {
				channel := rapid.ByteRange(low, high)
				return color.RGBA{channel.Draw(t, "r"), channel.Draw(t, "g"), channel.Draw(t, "b"), 255}
			}
			paper, ink := colour(160, 255), colour(0, 100)
			if rapid.Bool().Draw(t, "dark") {
				paper, ink = ink, paper
			}
			img := image.NewRGBA(image.Rect(30, 20, 330, 120))
			at := image.Pt(rapid.IntRange(40, 120).Draw(t, "x"), rapid.IntRange(30, 70).Draw(t, "y"))
			panel := label(img, at, text, paper, ink, rapid.Bool().Draw(t, "framed"))
			lines := findLines(img, nil)
			if len(lines) != 1 || !lines[0].In(panel.Inset(8)) || lines[0].Dx() < 7*len(text)-4 {
				t.Fatalf("found %v in %v", lines, panel)
			}
			if left := findLines(img, []image.Rectangle{panel}); len(left) > 0 {
				t.Fatalf("found %v in an area to skip", left)
			}
			strips = append(strips, cut(img, lines[0]).Pix)
		}
		if !bytes.Equal(strips[0], strips[1]) {
			t.Fatal("the strips differ")
		}
	})
}

func TestTextThatTouchesItsFrameIsFound(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 300, 80))
	label(img, image.Pt(10, 10), "happy puppy jumps", color.Black, color.White, false)
	frame := image.Rect(20, 20, 280, 37)
	for _, side := range []image.Rectangle{{frame.Min, image.Pt(frame.Max.X, frame.Min.Y+1)}, {image.Pt(frame.Min.X, frame.Max.Y-1), frame.Max}} {
		fill(img, side, color.White)
	}
	fill(img, image.Rect(20, 20, 21, 37), color.White)
	if lines := findLines(img, nil); len(lines) != 1 || lines[0].Dx() < 110 || lines[0].Dx() > 140 {
		t.Errorf("found %v", lines)
	}
}

func TestLinesThatTouchAreSplit(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 300, 80))
	for i, text := range []string{"SUPPORT_URL=https", "BUG_REPORT_URL=help", "HOME_PAGE=debian"} {
		(&font.Drawer{Dst: img, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(10, 20+12*i)}).DrawString(text)
	}
	if lines := findLines(img, nil); len(lines) != 3 {
		t.Errorf("found %v", lines)
	}
}

func TestAnyPixelsGiveLinesWithinThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		img := image.NewRGBA(image.Rect(0, 0, rapid.IntRange(1, 60).Draw(t, "w"), rapid.IntRange(1, 60).Draw(t, "h")).Add(image.Pt(5, 9)))
		n := rapid.IntRange(0, 70)
		for range rapid.IntRange(0, 30).Draw(t, "blots") {
			fill(img, image.Rect(0, 0, n.Draw(t, "w")/4, n.Draw(t, "h")/4).Add(image.Pt(n.Draw(t, "x"), n.Draw(t, "y"))), color.Gray{rapid.Byte().Draw(t, "grey")})
		}
		for _, line := range findLines(img, nil) {
			if !line.In(img.Rect) || len(cut(img, line).pgm()) == 0 {
				t.Fatalf("%v is not in %v", line, img.Rect)
			}
		}
	})
}
