package pngstrip

import (
	"bytes"
	"image"
	"image/png"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

func TestAnyStripsDecodeToTheirPixels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.OneOf(rapid.IntRange(1, 20), rapid.IntRange(1300, 1600)).Draw(t, "width")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var all []byte
		var strips []Strip
		size := Overhead
		for _, rows := range rapid.SliceOfN(rapid.IntRange(1, 16), 1, 4).Draw(t, "rows") {
			// Runs of one pixel are a photograph to the encoder, and long ones flat colour.
			run, pixels := rapid.SampledFrom([]int{1, 50}).Draw(t, "run"), []byte{}
			for len(pixels) < 4*width*rows {
				p := random.Uint32()
				pixels = append(pixels, bytes.Repeat([]byte{byte(p), byte(p >> 8), byte(p >> 16), byte(p >> 24)}, run)...)
			}
			strip := Encode(pixels[:4*width*rows], width)
			all, strips, size = append(all, pixels[:4*width*rows]...), append(strips, strip), size+strip.Len()
		}
		file := Join(width, strips...)
		decoded, err := png.Decode(bytes.NewReader(file))
		if err != nil || len(file) != size {
			t.Fatalf("%d bytes, expected %d: %v", len(file), size, err)
		}
		for i := 0; i < len(all); i += 4 {
			all[i], all[i+2], all[i+3] = all[i+2], all[i], 0xff
		}
		if decoded.Bounds().Dx() != width || !bytes.Equal(decoded.(*image.RGBA).Pix, all) {
			t.Fatal("the pixels differ")
		}
	})
}
