package screen

import (
	"bytes"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func noiseFrame(size wire.Size) *Frame {
	pixels := make([]byte, 4*size.Width*size.Height)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	f := &Frame{Size: size}
	for part := range slices.Chunk(pixels, 4*size.Width*StripRows) {
		f.strips = append(f.strips, &strip{pixels: part})
	}
	return f
}

// with returns the frame with one byte of a pixel inverted.
func (f *Frame) with(p image.Point, channel int) *Frame {
	changed := &Frame{Size: f.Size, strips: slices.Clone(f.strips)}
	changed.strips[p.Y/StripRows] = &strip{pixels: bytes.Clone(f.strips[p.Y/StripRows].pixels)}
	changed.row(p.Y)[4*p.X+channel] ^= 0xff
	return changed
}

func pointIn(size wire.Size) *rapid.Generator[image.Point] {
	return rapid.Custom(func(t *rapid.T) image.Point {
		return image.Pt(rapid.IntRange(0, size.Width-1).Draw(t, "x"), rapid.IntRange(0, size.Height-1).Draw(t, "y"))
	})
}

func TestDiffBoundsTheVisibleChanges(t *testing.T) {
	before := noiseFrame(wire.Size{Width: 150, Height: 40})
	rapid.Check(t, func(t *rapid.T) {
		after, want := before, image.Rectangle{}
		for _, p := range rapid.SliceOfNDistinct(pointIn(before.Size), 0, 5, rapid.ID).Draw(t, "points") {
			const unseen = 3
			channel := rapid.IntRange(0, unseen).Draw(t, "channel")
			if after = after.with(p, channel); channel != unseen {
				want = want.Union(image.Rect(p.X, p.Y, p.X+1, p.Y+1))
			}
		}
		if got := after.Diff(before); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestShrinkingOnlyWhatChangedGivesTheSamePicture(t *testing.T) {
	frame := noiseFrame(wire.Size{Width: 1999, Height: 70})
	view := wire.ViewOf(frame.Size)
	kept := &Screen{View: view}
	rapid.Check(t, func(t *rapid.T) {
		frame = frame.with(pointIn(frame.Size).Draw(t, "point"), 1)
		got, want := kept.shrink(frame), (&Screen{View: view}).shrink(frame)
		if diff := got.Diff(want); !diff.Empty() {
			t.Fatalf("stale pixels at %v", diff)
		}
	})
}

func TestShrinkingAverages(t *testing.T) {
	frame := &Frame{Size: wire.Size{Width: 3, Height: 1}, strips: []*strip{{pixels: []byte{255, 0, 30, 0, 255, 90, 0, 0, 255, 0, 240, 0}}}}
	small := frame.resample(frame.Bounds(), wire.Size{Width: 2, Height: 1}, func(int, int, int) *strip { return nil })
	if got, want := small.RGBA(small.Bounds()).Pix, []byte{20, 30, 255, 255, 160, 30, 255, 255}; !bytes.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheLargestNoiseFits(t *testing.T) {
	frame := noiseFrame(wire.Size{Width: limits.ImageEdge, Height: limits.ImageEdge})
	shot, err := (&Screen{View: wire.ViewOf(frame.Size)}).Shot(frame)
	if err != nil {
		t.Fatal(err)
	}
	decoded, _, err := image.Decode(bytes.NewReader(shot.Data))
	if err != nil || len(shot.Data) > limits.ImageBytes || decoded.Bounds() != frame.Bounds() {
		t.Errorf("%d bytes: %v", len(shot.Data), err)
	}
}

func TestJoinedJPEGStripsDecodeAsTheWholePictureDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := noiseFrame(wire.Size{Width: rapid.IntRange(1, 70).Draw(t, "width"), Height: rapid.IntRange(1, 170).Draw(t, "height")})
		var files [][]byte
		for i := range frame.strips {
			files = append(files, frame.lossy(i, 0))
		}
		var whole bytes.Buffer
		if err := jpeg.Encode(&whole, frame.RGBA(frame.Bounds()), &jpeg.Options{Quality: qualities[0]}); err != nil {
			t.Fatal(err)
		}
		want, _ := jpeg.Decode(&whole)
		if got, err := jpeg.Decode(bytes.NewReader(frame.joinJPEG(files))); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("the pictures differ: %v", err)
		}
	})
}
