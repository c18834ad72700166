package guard

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestCornersOfTwoMonitors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.IntRange(100, 4000)
		left := wire.Box{Width: edge.Draw(t, "width"), Height: edge.Draw(t, "height")}
		right := wire.Box{X: left.Width, Width: edge.Draw(t, "other width"), Height: left.Height + edge.Draw(t, "taller by")}
		end := right.X + right.Width - 1
		for p, want := range map[wire.Point]bool{
			{}: true, {Y: left.Height - 1}: true, {X: end}: true, {X: end, Y: right.Height - 1}: true, {X: right.X, Y: right.Height - 1}: true,
			{X: right.X}: false, {X: right.X - 1}: false, {X: right.X - 1, Y: left.Height - 1}: false,
			{X: rapid.IntRange(2, end-2).Draw(t, "along the top")}: false,
		} {
			if inCorner([]wire.Box{left, right}, p) != want {
				t.Fatalf("%v is a corner: %v", p, !want)
			}
		}
	})
}
