package video

import (
	"image/color"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Each block of 2x2 pixels has one colour, so that halving the colour planes loses nothing.
func TestConversionAgreesWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := wire.Size{Width: rapid.IntRange(1, 9).Draw(t, "width"), Height: rapid.IntRange(1, 9).Draw(t, "height")}
		blocks := half(size.Width) * half(size.Height)
		colours := rapid.SliceOfN(rapid.SliceOfN(rapid.Byte(), 4, 4), blocks, blocks).Draw(t, "BGRX")
		block := func(i int) int { return i/size.Width/2*half(size.Width) + i%size.Width/2 }
		var pixels []byte
		for i := range size.Width * size.Height {
			pixels = append(pixels, colours[block(i)]...)
		}
		p, split := newPicture(size), 2*rapid.IntRange(0, size.Height/2).Draw(t, "split")
		p.convert(0, pixels[:4*size.Width*split])
		p.convert(split, pixels[4*size.Width*split:])

		chroma := p.planes[size.Width*size.Height:]
		for i := range size.Width * size.Height {
			c := colours[block(i)]
			y, cb, cr := color.RGBToYCbCr(c[2], c[1], c[0])
			// The library's values span the full range.
			want := [3]float64{16 + float64(y)*219/255, 128 + (float64(cb)-128)*224/255, 128 + (float64(cr)-128)*224/255}
			for plane, got := range [3]byte{p.planes[i], chroma[block(i)], chroma[blocks+block(i)]} {
				if math.Abs(float64(got)-want[plane]) > 2 {
					t.Fatalf("plane %d of pixel %d is %d, want %.1f", plane, i, got, want[plane])
				}
			}
		}
	})
}
