package wire

import "image"

// Rectangle returns the box in the standard library's form, which can be cut, joined and compared.
func (b Box) Rectangle() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

// BoxOf is the reverse of Box.Rectangle.
func BoxOf(r image.Rectangle) Box { return Box{X: r.Min.X, Y: r.Min.Y, Width: r.Dx(), Height: r.Dy()} }
