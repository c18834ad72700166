package ocr

import (
	"image"
	"image/draw"
	"testing"
)

func TestACaretIsErasedAndATallLetterIsNot(t *testing.T) {
	for line, erased := range map[image.Rectangle]bool{
		image.Rect(30, 0, 31, 18): true, image.Rect(30, 0, 31, 14): false, image.Rect(30, 6, 31, 18): false, image.Rect(30, 0, 32, 18): false,
	} {
		gray := image.NewGray(image.Rect(0, 0, 34, 18))
		draw.Draw(gray, gray.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(gray, image.Rect(0, 6, 30, 14), image.Black, image.Point{}, draw.Src)
		draw.Draw(gray, line, image.Black, image.Point{}, draw.Src)
		if eraseCaret(gray); (gray.GrayAt(30, 10).Y == 255) != erased || gray.GrayAt(29, 10).Y != 0 {
			t.Errorf("the line %v: want erased %v, and the letters kept", line, erased)
		}
	}
}
