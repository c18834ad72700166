package wire

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func TestEveryScreenshotPixelMapsToTheScreenAndBack(t *testing.T) {
	edge := rapid.IntRange(limits.ScreenMinEdge, limits.ScreenMaxEdge)
	rapid.Check(t, func(t *rapid.T) {
		v := ViewOf(Size{Width: edge.Draw(t, "width"), Height: edge.Draw(t, "height")})
		p := Point{X: rapid.IntRange(0, v.Shot.Width-1).Draw(t, "x"), Y: rapid.IntRange(0, v.Shot.Height-1).Draw(t, "y")}
		on := v.ToScreen(p)
		if max(v.Shot.Width, v.Shot.Height) > limits.ImageEdge || on.X >= v.Screen.Width || on.Y >= v.Screen.Height || v.ToShot(on) != p {
			t.Fatalf("in %+v, %v is %v on the screen, and %v again", v, p, on, v.ToShot(on))
		}
	})
}
