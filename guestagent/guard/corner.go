package guard

import (
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// lookEvery is how often the pointer is looked at. The agent's own drag moves it every 16 ms.
const lookEvery = 10 * time.Millisecond

// WatchCorners answers wire.WatchCorners.
func (g *Guard) WatchCorners(ctx context.Context, _ link.None, s *link.Stream) error {
	defer g.heard.Store(false)
	monitors := screen.Monitors()
	if len(monitors) == 0 {
		size := g.desktop.Screen.View.Screen
		monitors = []wire.Box{{Width: size.Width, Height: size.Height}}
	}
	// A pointer that rests in a corner was not pushed there.
	start, err := g.desktop.Input.Pointer()
	if err != nil {
		return err
	}
	g.heard.Store(true)
	if err := s.Send(link.None{}); err != nil {
		return err
	}
	for was := inCorner(monitors, start); input.Pause(ctx, lookEvery) == nil; {
		at, ours, err := g.desktop.Input.Locate()
		if err != nil {
			return err
		}
		is := !ours && inCorner(monitors, at)
		if is && !was {
			g.heard.Store(false)
			g.pushed.Store(true)
			if err := errors.Join(g.desktop.Release(), s.Send(link.None{}), s.Recv(&link.None{})); err != nil {
				return err
			}
			g.heard.Store(true)
		}
		was = is
	}
	return nil
}

// inCorner reports whether the pointer can go no further in two directions. Where monitors meet there is no corner.
func inCorner(monitors []wire.Box, p wire.Point) bool {
	off := func(dx, dy int) bool {
		return !slices.ContainsFunc(monitors, func(m wire.Box) bool { return image.Pt(p.X+dx, p.Y+dy).In(m.Rectangle()) })
	}
	const reach = limits.CornerPixels
	return (off(-reach, 0) || off(reach, 0)) && (off(0, -reach) || off(0, reach))
}
