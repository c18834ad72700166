package live

import (
	"context"
	"image"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/pngstrip"
	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// rawPixels is the largest change that is sent as it is: a few characters, or a caret.
	rawPixels = 2048
	// Steady drawing is captured 60 times a second. A few captures may come sooner,
	// because a program often answers one key with several strokes.
	captureTime  = time.Second / 60
	captureBurst = 4
)

func (v *View) watchScreen(ctx context.Context, _ link.None, s *link.Stream) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead := make(chan struct{}, wire.PicturesAhead)
	go func() {
		defer cancel()
		for s.Recv(&link.None{}) == nil && len(ahead) > 0 {
			<-ahead
		}
	}()
	var shown *screen.Frame
	due := time.Now()
	for {
		select {
		case ahead <- struct{}{}:
		case <-ctx.Done():
			return nil
		}
		frame, err := v.nextChange(ctx, shown, &due)
		if err != nil {
			return err
		}
		for _, patch := range patches(frame, shown) {
			if err := s.Send(patch); err != nil {
				return err
			}
		}
		shown = frame
	}
}

// nextChange waits for a frame whose pixels differ from those shown, capturing no faster than due allows.
func (v *View) nextChange(ctx context.Context, shown *screen.Frame, due *time.Time) (*screen.Frame, error) {
	for latest := shown; ; {
		if latest != nil {
			select {
			case <-latest.Stale():
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		if early := time.Until(*due) - captureBurst*captureTime; early > 0 {
			if err := input.Pause(ctx, early); err != nil {
				return nil, err
			}
		}
		*due = time.Now().Add(max(0, time.Until(*due)) + captureTime)
		var err error
		if latest, err = v.Desktop.Screen.Capture(); err != nil || shown == nil || len(latest.ChangedStrips(shown)) > 0 {
			return latest, err
		}
	}
}

// patches turns a viewer's picture into the frame. Some strip must differ between them.
func patches(frame, shown *screen.Frame) []wire.Patch {
	changed := frame.ChangedStrips(shown)
	if shown != nil && len(changed) <= 4 {
		// Strips can be replaced and still be equal, when something came and went between two pictures.
		box := frame.Diff(shown)
		if box.Empty() {
			box = image.Rect(0, 0, 1, 1)
		}
		if box.Dx()*box.Dy() <= rawPixels {
			at := wire.Box{X: box.Min.X, Y: box.Min.Y, Width: box.Dx(), Height: box.Dy()}
			return []wire.Patch{{Blob: link.Blob{Data: frame.RGBA(box).Pix}, Box: at, Raw: true, Last: true}}
		}
	}
	strips := frame.Strips(changed)
	var all []wire.Patch
	for first, end := 0, 0; first < len(strips); first = end {
		size := pngstrip.Overhead + strips[first].Len()
		for end = first + 1; end < len(strips) && changed[end] == changed[end-1]+1 && size+strips[end].Len() <= limits.PatchBytes; end++ {
			size += strips[end].Len()
		}
		top := changed[first] * screen.StripRows
		all = append(all, wire.Patch{
			Blob: link.Blob{Data: pngstrip.Join(frame.Width, strips[first:end]...)},
			Box:  wire.Box{Y: top, Width: frame.Width, Height: min((end-first)*screen.StripRows, frame.Height-top)},
			Last: end == len(strips),
		})
	}
	return all
}
