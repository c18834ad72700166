package limits

const (
	// ImageEdge is the longest edge of a screenshot, in pixels. A larger screen is scaled down, and coordinates are mapped back.
	ImageEdge = 1568
	// ImageBytes is the largest image in a tool result. In base64 it stays under 1 MB.
	ImageBytes = 720_000
	// ScreenMinEdge is the shortest edge that a screen may have, in pixels.
	ScreenMinEdge = 320
	// ScreenMaxEdge is the longest edge that a screen may have, in pixels.
	ScreenMaxEdge = 7680
)
