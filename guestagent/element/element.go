// Package element is the one description of what is on screen, whether a page, a native application or OCR
// supplied it. Sources produce flat lists in reading order; this package gives them refs, searches them,
// writes them as an outline and says how two lists differ.
package element

import (
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Source says who found an element, and so who can act on it.
type Source string

// The sources.
const (
	Page   Source = "page"
	Native Source = "native"
	OCR    Source = "ocr"
)

// States is a set of the states below.
type States uint16

// The states. The page script numbers them the same way.
const (
	Focused States = 1 << iota
	Disabled
	Checked
	Mixed
	Selected
	Expanded
	Collapsed
	Pressed
	Required
	Invalid
	ReadOnly
	Password // The value is never written out, whatever the source put there.
	Modal
	Clickable // It reacts to a click although its role does not say so.
)

var stateNames = [...]string{
	"focused", "disabled", "checked", "mixed", "selected", "expanded", "collapsed",
	"pressed", "required", "invalid", "readonly", "password", "modal", "clickable",
}

// Handle identifies an element for as long as it lives.
type Handle struct {
	Source Source
	// Key is any comparable value of the source's choosing. It must never come to mean another element.
	// An element with a nil key cannot be acted on and gets no ref.
	Key any
}

// Element is one line of an outline. Its children follow it, one level deeper.
type Element struct {
	Handle
	// Role is an ARIA role where one fits: button, link, textbox, row, text and so on.
	Role string
	Name string
	// Value is a field's content or a link's address.
	Value  string
	States States
	// Box is the part that is on screen, in screen pixels. It is empty when no part is.
	Box   wire.Box
	Depth int
}

// Centre returns the middle of the element's box, and whether the element is on screen.
func (e *Element) Centre() (wire.Point, bool) {
	return wire.Point{X: e.Box.X + e.Box.Width/2, Y: e.Box.Y + e.Box.Height/2}, e.Box.Width > 0 && e.Box.Height > 0
}

// shownValue is the value as it may be shown or searched.
func (e *Element) shownValue() string {
	if e.States&Password != 0 && e.Value != "" {
		return "••••"
	}
	return e.Value
}

// end returns the index after the last descendant of elements[i].
func end(elements []Element, i int) int {
	j := i + 1
	for j < len(elements) && elements[j].Depth > elements[i].Depth {
		j++
	}
	return j
}
