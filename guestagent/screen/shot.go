package screen

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/computer-mcp/computer-mcp/guestagent/pngstrip"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Shot encodes a captured frame as a screenshot.
func (s *Screen) Shot(frame *Frame) (wire.Image, error) { return s.encode(s.shrink(frame)) }

// Prepare does the work of Shot ahead of time, for a frame that is likely to be asked for.
func (s *Screen) Prepare(frame *Frame) { _, _ = s.Shot(frame) }

// Zoom encodes a region of a captured frame, given in screenshot pixels, from the screen's own pixels and magnified.
func (s *Screen) Zoom(frame *Frame, region wire.Box) (wire.Image, error) {
	shot := s.View.Shot
	if region.X < 0 || region.Y < 0 || region.Width < 1 || region.Height < 1 ||
		region.Width > shot.Width-region.X || region.Height > shot.Height-region.Y {
		return wire.Image{}, fault.New(fault.InvalidArgument, "the region [%d, %d, %d, %d] is not inside the %dx%d screenshot",
			region.X, region.Y, region.Width, region.Height, shot.Width, shot.Height).Try("Give [x, y, width, height] in screenshot pixels.")
	}
	part := Rect(s.View.BoxToScreen(region))
	width, height := float64(part.Dx()), float64(part.Dy())
	// A zoom costs a model no more pixels than a whole screenshot.
	factor := min(limits.Zoom, limits.ImageEdge/max(width, height), math.Sqrt(float64(shot.Width*shot.Height)/(width*height)))
	if factor >= 2 {
		factor = math.Floor(factor)
	}
	size := wire.Size{Width: max(1, int(math.Round(width*factor))), Height: max(1, int(math.Round(height*factor)))}
	return s.encode(frame.resample(part, size, func(int, int, int) *strip { return nil }))
}

// shrink returns the frame at the size of a screenshot, scaling only the strips that changed since the last time.
func (s *Screen) shrink(frame *Frame) *Frame {
	if s.View.Shot == frame.Size {
		return frame
	}
	s.shrinking.Lock()
	defer s.shrinking.Unlock()
	s.large, s.small = frame, frame.resample(frame.Bounds(), s.View.Shot, func(i, top, bottom int) *strip {
		first, end := top/StripRows, stripCount(bottom)
		if s.large != nil && slices.Equal(s.large.strips[first:end], frame.strips[first:end]) {
			return s.small.strips[i]
		}
		return nil
	})
	return s.small
}

// compress encodes each of a frame's strips, and gives up with nil as soon as their sizes outgrow limits.ImageBytes.
func compress[T any](f *Frame, encode func(i int) T, sizeOf func(T) int) []T {
	// A JPEG's strips each count a header that is dropped, which leaves room for its markers.
	const budget = limits.ImageBytes - pngstrip.Overhead
	strips := make([]T, len(f.strips))
	var size atomic.Int64
	inParallel(len(strips), func(i int) {
		if size.Load() <= budget {
			strips[i] = encode(i)
			size.Add(int64(sizeOf(strips[i])))
		}
	})
	if size.Load() > budget {
		return nil
	}
	return strips
}

// encode gives a lossless PNG where that fits, and otherwise the best JPEG that does.
func (s *Screen) encode(frame *Frame) (wire.Image, error) {
	picture := wire.Image{Size: frame.Size, Type: wire.PNG, Scale: s.View.Scale()}
	if strips := compress(frame, frame.Strip, pngstrip.Strip.Len); strips != nil {
		picture.Data = pngstrip.Join(frame.Width, strips...)
		return picture, nil
	}
	for quality := range qualities {
		if files := compress(frame, func(i int) []byte { return frame.lossy(i, quality) }, func(file []byte) int { return len(file) }); files != nil {
			picture.Type, picture.Data = wire.JPEG, frame.joinJPEG(files)
			return picture, nil
		}
	}
	return wire.Image{}, fault.New(fault.TooLarge, "the screen does not compress to %d bytes", limits.ImageBytes).Try("Ask for a region.")
}
