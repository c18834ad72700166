package live

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// pointerPause keeps a guest from flooding a page.
const pointerPause = 10 * time.Millisecond

// cursor is a shape that the host has encoded itself. X and Y are the pixel that points.
type cursor struct {
	wire.Box
	PNG []byte `json:"png"`
}

func (v *viewer) relayPointer(ctx context.Context) error {
	stream, err := wire.WatchPointer.Open(ctx, v.guest, link.None{})
	if err != nil {
		return err
	}
	stream.Limit(4*limits.CursorEdge*limits.CursorEdge + jsonBytes)
	for ; ; time.Sleep(pointerPause) {
		var news wire.PointerNews
		if err := stream.Recv(&news); err != nil {
			return err
		}
		n := notice{Type: "pointer", At: &news.At}
		if news.Click != nil && within(*news.Click, v.screen) {
			n.Click = news.Click
		}
		if !within(news.At, v.screen) {
			return invalid("a pointer")
		}
		if box := news.Cursor; box != nil {
			size := wire.Size{Width: box.Width, Height: box.Height}
			if !within(wire.Point{X: box.X, Y: box.Y}, size) || max(box.Width, box.Height) > limits.CursorEdge || len(news.Data) != 4*box.Width*box.Height {
				return invalid("a cursor")
			}
			var encoded bytes.Buffer
			if err := png.Encode(&encoded, &image.RGBA{Pix: news.Data, Stride: 4 * box.Width, Rect: image.Rect(0, 0, box.Width, box.Height)}); err != nil {
				return err
			}
			n.Cursor = &cursor{Box: *box, PNG: encoded.Bytes()}
		}
		v.tell(n)
	}
}

func within(p wire.Point, size wire.Size) bool {
	return p.X >= 0 && p.Y >= 0 && p.X < size.Width && p.Y < size.Height
}
