package screen

import (
	"bytes"
	"encoding/binary"
	"image"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/computer-mcp/computer-mcp/guestagent/pngstrip"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// StripRows is the height of a strip, the unit in which frames are compared, shared and encoded.
const StripRows = 16

// Frame is a picture that never changes. Its coordinates are its own pixels: screen pixels, for a captured one.
type Frame struct {
	wire.Size
	strips []*strip
	stale  <-chan struct{}
}

type strip struct {
	pixels []byte // BGRX

	once    sync.Once
	encoded pngstrip.Strip
	lossy   [len(qualities)]struct {
		once sync.Once
		file []byte
	}
}

func stripCount(rows int) int { return (rows + StripRows - 1) / StripRows }

// Stale is closed once something has been drawn after the frame was captured. The pixels may still be the same.
func (f *Frame) Stale() <-chan struct{} { return f.stale }

// Bounds is the frame's rectangle.
func (f *Frame) Bounds() image.Rectangle { return image.Rect(0, 0, f.Width, f.Height) }

func (f *Frame) row(y int) []byte {
	return f.strips[y/StripRows].pixels[4*f.Width*(y%StripRows):][:4*f.Width]
}

func colour(row []byte, x int) uint32 { return binary.LittleEndian.Uint32(row[4*x:]) & 0xffffff }

// RGBA copies a part of the frame. The image keeps the frame's coordinates.
func (f *Frame) RGBA(part image.Rectangle) *image.RGBA {
	part = part.Intersect(f.Bounds())
	picture := image.NewRGBA(part)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		swapRedBlue(picture.Pix[picture.PixOffset(part.Min.X, y):], f.row(y)[4*part.Min.X:4*part.Max.X])
	}
	return picture
}

// Strip returns the rows from i*StripRows, encoded. pngstrip.Join makes a PNG of any run of them.
func (f *Frame) Strip(i int) pngstrip.Strip {
	s := f.strips[i]
	s.once.Do(func() { s.encoded = pngstrip.Encode(s.pixels, f.Width) })
	return s.encoded
}

// ChangedStrips lists the strips that were replaced since an earlier frame, or all of them for nil.
func (f *Frame) ChangedStrips(earlier *Frame) []int {
	var changed []int
	for i, s := range f.strips {
		if earlier == nil || earlier.strips[i] != s {
			changed = append(changed, i)
		}
	}
	return changed
}

// Diff returns the smallest rectangle around the pixels that differ from an earlier frame.
func (f *Frame) Diff(earlier *Frame) image.Rectangle {
	var box image.Rectangle
	for _, i := range f.ChangedStrips(earlier) {
		for y := i * StripRows; y < min((i+1)*StripRows, f.Height); y++ {
			now, then := f.row(y), earlier.row(y)
			if bytes.Equal(now, then) {
				continue
			}
			left, right := firstDifference(now, then), f.Width
			if left == right {
				continue // Only the unused byte of a pixel differs.
			}
			for right > max(left+1, box.Max.X) && colour(now, right-1) == colour(then, right-1) {
				right--
			}
			box = box.Union(image.Rectangle{Min: image.Pt(left, y), Max: image.Pt(right, y+1)})
		}
	}
	return box
}

// firstDifference returns the first pixel at which two rows differ in colour, or their width.
func firstDifference(a, b []byte) int {
	const block = 64
	x := 0
	for 4*(x+block) <= len(a) && bytes.Equal(a[4*x:4*(x+block)], b[4*x:4*(x+block)]) {
		x += block
	}
	for 4*x < len(a) && colour(a, x) == colour(b, x) {
		x++
	}
	return x
}

// Blank reports whether most rows of a part of the frame continue the colour on one side of it.
func (f *Frame) Blank(part image.Rectangle) bool {
	blank := 0
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := f.row(y)
		inside := colour(row, part.Min.X)
		if inside == colour(row, max(0, part.Min.X-1)) || inside == colour(row, min(f.Width-1, part.Max.X)) {
			blank++
		}
	}
	return 2*blank > part.Dy()
}

// inParallel calls fn for each number below n, on as many processors as there are.
func inParallel(n int, fn func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			fn(i)
		}
	}
	var others sync.WaitGroup
	for range min(n/2, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
