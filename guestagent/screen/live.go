package screen

import (
	"github.com/computer-mcp/computer-mcp/guestagent/pngstrip"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Strips returns the numbered strips, encoded in parallel.
func (f *Frame) Strips(numbers []int) []pngstrip.Strip {
	strips := make([]pngstrip.Strip, len(numbers))
	inParallel(len(numbers), func(i int) { strips[i] = f.Strip(numbers[i]) })
	return strips
}

// Pixels returns a strip's rows as BGRX. They are shared, and must not be changed.
func (f *Frame) Pixels(strip int) []byte { return f.strips[strip].pixels }

// Shrunk returns a captured frame at the size of a screenshot.
func (s *Screen) Shrunk(frame *Frame) *Frame { return s.shrink(frame) }

// Thumbnail returns the frame as a PNG that is at most so wide, and no larger than a screenshot.
func (f *Frame) Thumbnail(width int) []byte {
	width = min(width, wire.ViewOf(f.Size).Shot.Width)
	size := wire.Size{Width: width, Height: max(1, f.Height*width/f.Width)}
	small := f.resample(f.Bounds(), size, func(int, int, int) *strip { return nil })
	return pngstrip.Join(width, small.Strips(small.ChangedStrips(nil))...)
}
