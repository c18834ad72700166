package video

import (
	"bytes"
	"encoding/binary"
	"image"
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// picture is a frame in I420: a plane of brightness, then two of colour at half the size.
type picture struct {
	wire.Size
	planes []byte

	shown *screen.Frame
	// covered is where the cursor was drawn.
	covered image.Rectangle
}

func newPicture(size wire.Size) *picture {
	return &picture{Size: size, planes: make([]byte, size.Width*size.Height+2*half(size.Width)*half(size.Height))}
}

func half(n int) int { return (n + 1) / 2 }

// update converts the strips that changed, draws the cursor if there is one, and returns how many rows changed.
func (p *picture) update(frame *screen.Frame, cursor *image.RGBA, at image.Point) int {
	changed := frame.ChangedStrips(p.shown)
	var covers image.Rectangle
	if cursor != nil {
		covers = cursor.Rect.Add(at)
	}
	for i := 0; i*screen.StripRows < p.Height; i++ {
		strip := image.Rect(0, i*screen.StripRows, p.Width, min((i+1)*screen.StripRows, p.Height))
		pixels := frame.Pixels(i)
		if part := strip.Intersect(covers); !part.Empty() {
			pixels = bytes.Clone(pixels)
			for y := part.Min.Y; y < part.Max.Y; y++ {
				blend(pixels[4*((y-strip.Min.Y)*p.Width+part.Min.X):][:4*part.Dx()], cursor.Pix[cursor.PixOffset(part.Min.X-at.X, y-at.Y):])
			}
		} else if !strip.Overlaps(p.covered) && !slices.Contains(changed, i) {
			continue
		}
		p.convert(strip.Min.Y, pixels)
	}
	p.shown, p.covered = frame, covers
	return len(changed) * screen.StripRows
}

// blend draws premultiplied RGBA over BGRX.
func blend(under, over []byte) {
	for ; len(under) >= 4; under, over = under[4:], over[4:] {
		for channel := range 3 {
			under[channel] = byte(min(255, int(over[2-channel])+int(under[channel])*(255-int(over[3]))/255))
		}
	}
}

// convert takes rows of BGRX, from an even one, to BT.601 in the studio range, which is what VP8 means.
func (p *picture) convert(top int, pixels []byte) {
	width, rows := p.Width, len(pixels)/(4*p.Width)
	for i, out := 0, p.planes[top*width:][:rows*width]; i < len(out); i++ {
		c := binary.LittleEndian.Uint32(pixels[4*i:])
		out[i] = byte((66*(c>>16&0xff)+129*(c>>8&0xff)+25*(c&0xff)+128)>>8 + 16)
	}
	for y := 0; y < rows; y += 2 {
		upper, lower := pixels[4*width*y:][:4*width], pixels[4*width*min(y+1, rows-1):][:4*width]
		blue := p.planes[width*p.Height+(top+y)/2*half(width):]
		red := blue[half(width)*half(p.Height):]
		for x := range half(width) {
			left, right := 8*x, 4*min(2*x+1, width-1)
			// Blue and red are summed side by side, in the two halves of one word.
			var outer, green uint32
			for _, c := range [4][]byte{upper[left:], upper[right:], lower[left:], lower[right:]} {
				pixel := binary.LittleEndian.Uint32(c)
				outer, green = outer+pixel&0xff00ff, green+pixel>>8&0xff
			}
			r, g, b := int(outer>>16), int(green), int(outer&0xffff)
			blue[x] = byte((112*b-38*r-74*g+512)>>10 + 128)
			red[x] = byte((112*r-94*g-18*b+512)>>10 + 128)
		}
	}
}
