package wire

// Size is a width and a height in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Point is a position from the top left corner.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Box is a rectangle given by its top left corner and its size.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}
