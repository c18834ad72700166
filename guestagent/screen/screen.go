// Package screen captures the display as immutable frames and encodes them. Frames share the strips
// that did not change between them, along with their encodings, so the cost of a look follows what changed.
package screen

import (
	"bytes"
	"image"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
	"github.com/kbinani/screenshot"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Screen is the display's picture. It does no work until it is asked, and is safe for concurrent use.
type Screen struct {
	// View maps between screen pixels and screenshot pixels.
	View wire.View

	x      *x11.Conn
	damage damage.Damage
	region xfixes.Region

	capturing sync.Mutex
	source    source
	strips    []*strip

	waking  sync.Mutex
	stale   chan struct{}
	isStale bool

	shrinking sync.Mutex
	// The last frame that was scaled down, and the result.
	large, small *Frame
}

// Open starts to track the display's drawing.
func Open(x *x11.Conn) (*Screen, error) {
	root := xproto.Setup(x.Conn).DefaultScreen(x.Conn)
	size := wire.Size{Width: int(root.WidthInPixels), Height: int(root.HeightInPixels)}
	s := &Screen{View: wire.ViewOf(size), x: x, stale: make(chan struct{}), strips: make([]*strip, stripCount(size.Height))}
	var err error
	if s.source, err = openSource(x, root); err != nil {
		return nil, err
	}
	if s.damage, err = damage.NewDamageId(x.Conn); err != nil {
		return nil, x11.Failed(err)
	}
	if s.region, err = xfixes.NewRegionId(x.Conn); err != nil {
		return nil, x11.Failed(err)
	}
	x.Listen(s.wake)
	xfixes.CreateRegion(x.Conn, s.region, nil)
	// At this level the server sends one event, and no more until the damage has been collected.
	if err := damage.CreateChecked(x.Conn, s.damage, xproto.Drawable(x.Root), damage.ReportLevelNonEmpty).Check(); err != nil {
		return nil, x11.Failed(err)
	}
	return s, nil
}

func (s *Screen) wake(event xgb.Event) {
	if _, ok := event.(damage.NotifyEvent); !ok {
		return
	}
	s.waking.Lock()
	defer s.waking.Unlock()
	if !s.isStale {
		s.isStale = true
		close(s.stale)
	}
}

// rearm returns a channel that the next drawing closes.
func (s *Screen) rearm() <-chan struct{} {
	s.waking.Lock()
	defer s.waking.Unlock()
	if s.isStale {
		s.isStale, s.stale = false, make(chan struct{})
	}
	return s.stale
}

// Capture returns the screen as it is now.
func (s *Screen) Capture() (*Frame, error) {
	s.capturing.Lock()
	defer s.capturing.Unlock()
	frame := &Frame{Size: s.View.Screen, stale: s.rearm(), strips: s.strips}
	damaged, err := s.damagedStrips()
	if err != nil {
		return nil, err
	}
	frame.strips = append([]*strip(nil), s.strips...)
	for first := 0; first < len(damaged); first++ {
		end := first
		for end < len(damaged) && damaged[end] {
			end++
		}
		if end > first {
			if err := s.read(frame, first, end); err != nil {
				s.strips = make([]*strip, len(damaged)) // The damage was collected, so the next capture reads everything.
				return nil, err
			}
		}
		first = end
	}
	s.strips = frame.strips
	return frame, nil
}

// damagedStrips collects what was drawn on since the last call.
func (s *Screen) damagedStrips() ([]bool, error) {
	damage.Subtract(s.x.Conn, s.damage, xfixes.RegionNone, s.region)
	drawn, err := xfixes.FetchRegion(s.x.Conn, s.region).Reply()
	if err != nil {
		return nil, x11.Failed(err)
	}
	damaged := make([]bool, len(s.strips))
	for i, strip := range s.strips {
		damaged[i] = strip == nil
	}
	for _, r := range drawn.Rectangles {
		for i := max(0, int(r.Y)) / StripRows; i < min(len(damaged), stripCount(int(r.Y)+int(r.Height))); i++ {
			damaged[i] = true
		}
	}
	return damaged, nil
}

// read replaces those of a run of strips that really changed: programs often draw the same pixels again.
func (s *Screen) read(frame *Frame, first, end int) error {
	top, bottom := first*StripRows, min(end*StripRows, frame.Height)
	pixels, err := s.source(top, bottom)
	if err != nil {
		return err
	}
	stripBytes := 4 * frame.Width * StripRows
	inParallel(end-first, func(i int) {
		now := pixels[i*stripBytes : min((i+1)*stripBytes, len(pixels))]
		if old := frame.strips[first+i]; old == nil || !bytes.Equal(old.pixels, now) {
			frame.strips[first+i] = &strip{pixels: bytes.Clone(now)}
		}
	})
	return nil
}

// Monitors returns the part of the screen that each monitor of $DISPLAY shows, in screen pixels.
func Monitors() []wire.Box {
	var all image.Rectangle
	bounds := make([]image.Rectangle, screenshot.NumActiveDisplays())
	for i := range bounds {
		bounds[i] = screenshot.GetDisplayBounds(i)
		all = all.Union(bounds[i])
	}
	boxes := make([]wire.Box, len(bounds))
	for i, r := range bounds {
		boxes[i] = wire.Box{X: r.Min.X - all.Min.X, Y: r.Min.Y - all.Min.Y, Width: r.Dx(), Height: r.Dy()}
	}
	return boxes
}

// Rect returns a box as a rectangle.
func Rect(b wire.Box) image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }
