// Package meaning describes an element as a person would, and finds the one element that such a description means.
// It works on lists of elements from any source, and never picks one of several.
package meaning

import (
	"slices"
	"strings"
	"unicode"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Around is what a source knows of an element beyond its line.
type Around struct {
	// Cells are the texts of the card or section that holds it and none of its like.
	Cells    []string
	Selector string
	// Heading is that of its table column, or a frame's path.
	Heading string
}

// Layout is one window's elements.
type Layout struct {
	Source     element.Source
	App, Title string
	Elements   []element.Element
	// Inspect describes elements that are alike, by their indexes. It may be nil.
	Inspect func(indexes []int) []Around

	parents []int
}

func (l *Layout) around(indexes ...int) []Around {
	if l.Inspect == nil || len(indexes) == 0 {
		return make([]Around, len(indexes))
	}
	return l.Inspect(indexes)
}

// Parent returns the index of the element that holds i, or -1.
func (l *Layout) Parent(i int) int {
	if l.parents == nil {
		l.parents = make([]int, len(l.Elements))
		for j := range l.Elements {
			p := j - 1
			for p >= 0 && l.Elements[p].Depth >= l.Elements[j].Depth {
				p = l.parents[p]
			}
			l.parents[j] = p
		}
	}
	return l.parents[i]
}

// IndexOf returns the index of a handle's element, or -1.
func (l *Layout) IndexOf(h element.Handle) int {
	if h.Key == nil {
		return -1
	}
	return slices.IndexFunc(l.Elements, func(e element.Element) bool { return e.Handle == h })
}

// Focused returns the index of the element that has the keyboard, or -1. Each frame remembers one of its own.
func (l *Layout) Focused() int {
	found := -1
	for i, e := range l.Elements {
		has := e.States&element.Focused != 0 && e.Key != nil
		for p := l.Parent(i); has && p >= 0; p = l.Parent(p) {
			has = l.Elements[p].Role != "iframe" || l.Elements[p].States&element.Focused != 0
		}
		if has {
			found = i
		}
	}
	return found
}

// AsksPassword reports whether there is a password field.
func (l *Layout) AsksPassword() bool {
	return slices.ContainsFunc(l.Elements, func(e element.Element) bool { return e.States&element.Password != 0 })
}

// Is reports whether a role is one of a list that spaces separate.
func Is(role, list string) bool {
	for one := range strings.FieldsSeq(list) {
		if one == role {
			return true
		}
	}
	return false
}

// Lists of roles.
const (
	// Fields take typing.
	Fields = "textbox searchbox combobox spinbutton date datetime month time week terminal"
	// Toggles are on or off.
	Toggles = "checkbox radio switch"
	pressed = "button link generic menuitem tab"
	records = "row listitem article"
	dialogs = "dialog alertdialog"
)

// kin reports whether restyling could turn one role into the other.
func kin(a, b string) bool {
	return a == b || slices.ContainsFunc([]string{Fields, pressed, "checkbox switch"}, func(list string) bool { return Is(a, list) && Is(b, list) })
}

// Fold makes texts comparable whatever their letter case and spacing, and a label's colon or asterisk.
func Fold(text string) string {
	folded := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if bare := strings.TrimRight(folded, " :*："); bare != "" {
		return bare
	}
	return folded
}

// Says reports whether a text is the wanted one: whole, unless that begins or ends with wire.Anything.
func Says(text, wanted string) bool { return saying(wanted)(text) }

func saying(wanted string) func(text string) bool {
	wanted, anyStart := strings.CutPrefix(wanted, wire.Anything)
	wanted, anyEnd := strings.CutSuffix(wanted, wire.Anything)
	wanted = Fold(wanted)
	return func(text string) bool {
		switch text = Fold(text); {
		case wanted == "":
			return text == ""
		case anyStart && anyEnd:
			return strings.Contains(text, wanted)
		case anyStart:
			return strings.HasSuffix(text, wanted)
		case anyEnd:
			return strings.HasPrefix(text, wanted)
		}
		return text == wanted
	}
}

// wording is a text's words, without its numbers and marks.
func wording(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// Alike reports whether two titles differ only in numbers and marks, as "Invoice 17" and "*Invoice 18" do.
func Alike(a, b string) bool { return slices.Equal(wording(a), wording(b)) }

// Resembles reports whether two sentences share at least half of the shorter one's words.
func Resembles(a, b string) bool {
	fewer, more := wording(a), wording(b)
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	shared := len(slices.DeleteFunc(slices.Clone(fewer), func(word string) bool { return !slices.Contains(more, word) }))
	return 2*shared >= len(fewer)
}

func keep(indexes []int, wanted func(i int) bool) []int {
	return slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return !wanted(i) })
}

// prefer narrows a choice, unless that would leave nothing.
func prefer(indexes []int, better func(i int) bool) []int {
	if len(indexes) < 2 {
		return indexes
	}
	if kept := keep(indexes, better); len(kept) > 0 {
		return kept
	}
	return indexes
}
