package harness

import (
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"
)

// Window is one of the windows that computer_info lists.
type Window struct {
	ID, PID           int
	Title, App        string
	Box               struct{ X, Y, Width, Height int }
	Active, Minimized bool
}

// Centre is the middle of the window.
func (w Window) Centre() image.Point { return image.Pt(w.Box.X+w.Box.Width/2, w.Box.Y+w.Box.Height/2) }

// Windows returns the open windows, frontmost first.
func (a *Agent) Windows(t testing.TB) []Window {
	t.Helper()
	var info struct{ Windows []Window }
	a.Must(t, "computer_info", nil).Decode(t, &info)
	return info.Windows
}

// Launch runs a shell command in the background and waits until a window with the title has the keyboard.
// The window's program ends with the test.
func (m *Computer) Launch(t testing.TB, a *Agent, title, command string) (opened Window) {
	t.Helper()
	m.Must(t, "exec", "--", "sh", "-c", `setsid sh -c "$1" >/dev/null 2>&1 </dev/null &`, "launch", command)
	inFront := func() bool {
		for _, opened = range a.Windows(t) {
			if opened.Active && strings.Contains(opened.Title, title) {
				return true
			}
		}
		return false
	}
	Eventually(t, "the window "+title, inFront)
	// The window manager may still be placing it, so look again once the desktop has settled.
	a.Must(t, "desktop_action", Args{"action": "wait", "ms": 0, "screenshot": false})
	Eventually(t, "the window "+title, inFront)
	t.Cleanup(func() {
		m.Run("exec", "--", "sh", "-c", fmt.Sprintf("kill %d && timeout 20 tail -s 0.02 --pid %[1]d -f /dev/null", opened.PID))
	})
	return opened
}

// Find returns the smallest rectangle around a picture's pixels of one colour, given as 0xRRGGBB.
func Find(picture image.Image, rgb uint32) (found image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if ColourAt(picture, image.Pt(x, y)) == rgb {
				found = found.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return found
}

// ColourAt returns a pixel as 0xRRGGBB.
func ColourAt(picture image.Image, p image.Point) uint32 {
	c := color.RGBAModel.Convert(picture.At(p.X, p.Y)).(color.RGBA)
	return uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B)
}

// Spot waits for a colour to show in a screenshot, and returns the middle of it.
func (a *Agent) Spot(t testing.TB, rgb uint32) image.Point {
	t.Helper()
	var found image.Rectangle
	Eventually(t, fmt.Sprintf("the colour #%06x", rgb), func() bool {
		found = Find(a.Must(t, "desktop_screenshot", nil).Picture(t), rgb)
		return !found.Empty()
	})
	return found.Min.Add(found.Max).Div(2)
}
