package wire

import (
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// Screenshot returns the screen, or a part of it, as it is now.
const Screenshot link.Method[ScreenshotRequest, Image] = "screen.shot"

// ScreenshotRequest selects what to show.
type ScreenshotRequest struct {
	// Region is in screenshot pixels, and comes back magnified. Nil means the whole screen.
	Region *Box `json:"region,omitempty"`
}

// The types that an Image can have.
const (
	PNG  = "image/png"
	JPEG = "image/jpeg"
)

// Image is an encoded picture of at most limits.ImageBytes. It has no Data when there is none to show.
type Image struct {
	link.Blob
	Size
	Type string `json:"type"`
	// Scale is screenshot pixels per screen pixel: 1 unless the screen is larger than limits.ImageEdge.
	Scale float64 `json:"scale"`
}

// View maps between the pixels of a screen and those of its screenshots. Every coordinate
// in a tool's arguments or result is in screenshot pixels.
type View struct {
	Screen Size `json:"screen"`
	Shot   Size `json:"shot"`
}

// ViewOf returns the view of a screen of that size.
func ViewOf(screen Size) View {
	long := max(screen.Width, screen.Height)
	if long <= limits.ImageEdge {
		return View{Screen: screen, Shot: screen}
	}
	fit := func(n int) int { return max(1, (n*limits.ImageEdge+long/2)/long) }
	return View{Screen: screen, Shot: Size{Width: fit(screen.Width), Height: fit(screen.Height)}}
}

// Scale is screenshot pixels per screen pixel.
func (v View) Scale() float64 {
	return float64(max(v.Shot.Width, v.Shot.Height)) / float64(max(v.Screen.Width, v.Screen.Height, 1))
}

// ToScreen returns the screen pixel at the centre of a screenshot pixel.
func (v View) ToScreen(p Point) Point { return mapPoint(p, v.Shot, v.Screen) }

// ToShot returns the screenshot pixel that shows a screen pixel.
func (v View) ToShot(p Point) Point { return mapPoint(p, v.Screen, v.Shot) }

// BoxToScreen maps a box in a screenshot to the screen.
func (v View) BoxToScreen(b Box) Box { return mapBox(b, v.Shot, v.Screen) }

// BoxToShot maps a box on the screen to a screenshot.
func (v View) BoxToShot(b Box) Box { return mapBox(b, v.Screen, v.Shot) }

func mapPoint(p Point, from, to Size) Point {
	if from == to {
		return p
	}
	return Point{X: (2*p.X + 1) * to.Width / (2 * from.Width), Y: (2*p.Y + 1) * to.Height / (2 * from.Height)}
}

func mapBox(b Box, from, to Size) Box {
	if from == to {
		return b
	}
	x, y := b.X*to.Width/from.Width, b.Y*to.Height/from.Height
	right := ((b.X+b.Width)*to.Width + from.Width - 1) / from.Width
	bottom := ((b.Y+b.Height)*to.Height + from.Height - 1) / from.Height
	return Box{X: x, Y: y, Width: right - x, Height: bottom - y}
}
