package live

import (
	"bytes"
	"context"
	"encoding/binary"
	"image/png"
	"math"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The flags of a patch.
const (
	flagRaw = 1 << iota
	flagLast
)

// pixels relays one viewer's lossless pictures.
type pixels struct {
	*viewer
	watch  uint32
	stream *link.Stream

	mu sync.Mutex
	// ahead has when each picture that the viewer has not yet shown began to be sent.
	ahead []time.Time
	// lag is how long the last picture took to be shown, from which the viewer judges its link.
	lag time.Duration
}

func (p *pixels) relay(context.Context) error {
	// bottom is where the present picture's last patch ended. Patches go down the screen, which bounds a picture.
	for bottom := 0; ; {
		var patch wire.Patch
		if err := p.stream.Recv(&patch); err != nil {
			return err
		}
		p.mu.Lock()
		if bottom == 0 {
			p.ahead = append(p.ahead, time.Now())
		}
		ahead, lag := len(p.ahead), p.lag
		p.mu.Unlock()
		if ahead > wire.PicturesAhead || patch.Y < bottom || !fits(patch, p.screen) {
			return invalid("a picture")
		}
		flags := 0
		if patch.Raw {
			flags |= flagRaw
		}
		if bottom = patch.Y + patch.Height; patch.Last {
			bottom, flags = 0, flags|flagLast
		}
		message := binary.BigEndian.AppendUint32(make([]byte, 0, 16+len(patch.Data)), p.watch)
		for _, n := range []int{patch.X, patch.Y, patch.Width, patch.Height, int(min(lag.Milliseconds(), math.MaxUint16)), flags} {
			message = binary.BigEndian.AppendUint16(message, uint16(n))
		}
		p.write(websocket.BinaryMessage, append(message, patch.Data...))
	}
}

// shown lets the guest send one more picture.
func (p *pixels) shown() {
	p.mu.Lock()
	owed := len(p.ahead) > 0
	if owed {
		p.lag, p.ahead = time.Since(p.ahead[0]), p.ahead[1:]
	}
	p.mu.Unlock()
	if owed {
		_ = p.stream.Send(link.None{}) // If this fails, so does relay.
	}
}

// fits reports whether the patch lies on the screen, and holds pixels of the size that it claims.
func fits(p wire.Patch, screen wire.Size) bool {
	if p.X < 0 || p.Y < 0 || p.Width < 1 || p.Height < 1 || p.Width > screen.Width-p.X || p.Height > screen.Height-p.Y {
		return false
	}
	if p.Raw {
		return len(p.Data) == 4*p.Width*p.Height
	}
	config, err := png.DecodeConfig(bytes.NewReader(p.Data))
	return err == nil && config.Width == p.Width && config.Height == p.Height && len(p.Data) <= pngBound(config.Width, config.Height)
}

// pngBound is more than a PNG of that size needs, even of noise.
func pngBound(width, height int) int { return 4*width*height + 256 }

// Thumbnail returns a PNG of the screen that is at most so wide.
func Thumbnail(ctx context.Context, guest *link.Client, width int) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Call, fault.New(fault.Timeout, "the computer sent no thumbnail").Try("Try again."))
	defer cancel()
	picture, err := wire.Thumbnail.Call(ctx, guest, width)
	if err != nil {
		return nil, err
	}
	config, err := png.DecodeConfig(bytes.NewReader(picture.Data))
	if err != nil || config.Width > width || config.Height > limits.ImageEdge || len(picture.Data) > pngBound(config.Width, config.Height) {
		return nil, invalid("a thumbnail")
	}
	return picture.Data, nil
}
