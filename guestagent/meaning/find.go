package meaning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The values of Target.ToldBy.
const (
	byRole      = "role"
	byAncestors = "ancestors"
	bySelector  = "selector"
)

// IsWindow reports whether a target means no element, only its window.
func IsWindow(t *wire.Target) bool { return t == nil || t.Role+t.Name+t.Label+t.Row+t.Selector == "" }

// Find returns the index of the one element that a target means. Its error is not_found or ambiguous.
func (l *Layout) Find(t wire.Target) (int, error) {
	if !l.InPlace(t.Window, t.Beside) {
		return -1, l.Elsewhere(t)
	}
	found := l.matches(t)
	switch {
	case len(found) == 0:
		return -1, fault.New(fault.NotFound, "%s is not in %.100q; %s", Words(t), l.Title, l.instead(t)).
			Try("Check the inputs, or teach the step again if the screen has changed for good.")
	case len(found) > 1:
		return -1, fault.New(fault.Ambiguous, "%s could be any of %d in %.100q: %s", Words(t), len(found), l.Title, l.list(found)).
			Try("Give an input that only one of them has, or teach the step again.")
	}
	return found[0], nil
}

// Elsewhere is the error for a target whose page or window is not the one that shows.
func (l *Layout) Elsewhere(t wire.Target) error {
	asks := ""
	if l.AsksPassword() {
		asks = ", which asks for a password"
	}
	return fault.New(fault.NotFound, "%s was taught in %.100q, but what shows is another page or window: %.100q%s", Words(t), t.Window, l.Title, asks).
		Try("Sign in or go back to that page, then run the step again.")
}

// named lists the elements that have the target's name, and its role or one akin.
func (l *Layout) named(t wire.Target) (found []int) {
	says := saying(t.Name)
	for i, e := range l.Elements {
		// Without a name, the element is known by its place, and is called after whatever stands there.
		anyName := t.Name == "" && (t.Row != "" || t.Role == "")
		role := t.Role == "" || e.Role == t.Role || t.Name != "" && kin(e.Role, t.Role)
		if e.Key != nil && role && (anyName || says(e.Name)) {
			found = append(found, i)
		}
	}
	return found
}

func (l *Layout) matches(t wire.Target) []int {
	found := l.named(t)
	if t.Row != "" {
		cells, says := l.cells(found), saying(t.Row)
		found = keep(found, func(i int) bool {
			return slices.ContainsFunc(cells[i], func(c cell) bool { return says(c.text) && (t.Column == "" || Fold(c.column) == Fold(t.Column)) })
		})
	}
	found = keep(found, func(i int) bool {
		return (t.ToldBy == "" || l.Elements[i].Role == t.Role) && !contradicts(t.Ancestors, l.ancestors(i)) &&
			(t.Source == "" && t.Frames == nil || slices.EqualFunc(t.Frames, l.frames(i), Alike)) &&
			(t.Label == "" || slices.ContainsFunc(l.labels(i), saying(t.Label)))
	})
	sameAncestors := func(i int) bool { return slices.EqualFunc(l.ancestors(i), t.Ancestors, Says) }
	if t.ToldBy == byAncestors {
		found = keep(found, func(i int) bool { return sameAncestors(i) && slices.EqualFunc(l.frames(i), t.Frames, Says) })
	}
	if t.ToldBy == bySelector || t.Name+t.Label+t.Row+t.Role == "" {
		arounds := l.around(found...)
		found = keep(found, func(i int) bool { return t.Selector != "" && arounds[slices.Index(found, i)].Selector == t.Selector })
	}
	found = prefer(found, func(i int) bool { return l.Elements[i].Role == t.Role })
	if t.Row == "" { // Two rows that say the same are ambiguous wherever they stand.
		found = prefer(found, sameAncestors)
		// Links of one name to one address are one thing.
		if len(found) > 1 && l.Elements[found[0]].Role == "link" && l.Elements[found[0]].Value != "" &&
			len(keep(found, func(i int) bool { return l.Elements[i].Value != l.Elements[found[0]].Value })) == 0 {
			return found[:1]
		}
	}
	return found
}

// labels are the texts that a person might call an element by, apart from its name.
func (l *Layout) labels(i int) []string {
	if start, _ := l.record(i); start >= 0 {
		return []string{l.around(i)[0].Heading, l.heading(i)}
	}
	return []string{l.heading(i), l.textBefore(i)}
}

// contradicts reports whether an element's containers show that it is not the one that was taught.
func contradicts(taught, found []string) bool {
	namesOf := func(ancestors []string, roles string) (names []string) {
		for _, ancestor := range ancestors {
			if role, name, _ := strings.Cut(ancestor, ": "); Is(role, roles) && (name != "" || roles == dialogs) {
				names = append(names, name)
			}
		}
		return names
	}
	if taught != nil && !slices.EqualFunc(namesOf(taught, dialogs), namesOf(found, dialogs), Resembles) || taught == nil && namesOf(found, dialogs) != nil {
		return true
	}
	const sections = "group region form tabpanel radiogroup menu"
	was, is := namesOf(taught, sections), namesOf(found, sections)
	return was != nil && is != nil && !slices.ContainsFunc(is, func(name string) bool { return Alike(name, was[len(was)-1]) })
}

// Words says what a target is.
func Words(t wire.Target) string {
	if IsWindow(&t) {
		return "the window"
	}
	words := "the " + cmp.Or(t.Role, "element")
	add := func(format, text string) {
		if text != "" {
			words += fmt.Sprintf(format, text)
		}
	}
	add(" %.100q", t.Name)
	add(" beside %.100q", t.Label)
	add(" in the row %.100q", t.Row)
	if t.Name+t.Label+t.Row == "" || t.ToldBy == bySelector {
		add(" (%.100s)", t.Selector)
	}
	if len(t.Ancestors) > 0 && strings.Contains(t.Ancestors[len(t.Ancestors)-1], ": ") {
		add(" of the %.100s", t.Ancestors[len(t.Ancestors)-1])
	}
	add(" in the frame %.100q", strings.Join(t.Frames, " > "))
	return words
}

// instead says what shows in a missing target's place.
func (l *Layout) instead(t wire.Target) string {
	near := l.named(t)
	if len(near) == 0 {
		for i, e := range l.Elements {
			if e.Key != nil && kin(e.Role, t.Role) {
				near = append(near, i)
			}
		}
	}
	if len(near) == 0 {
		return "nothing of its kind shows"
	}
	return "there is only " + l.list(near)
}

func (l *Layout) list(indexes []int) string {
	const most = 6
	var names []string
	cells := l.cells(indexes)
	for _, i := range indexes[:min(len(indexes), most)] {
		e := l.Elements[i]
		t := wire.Target{Role: e.Role, Name: e.Name, Ancestors: l.ancestors(i), Frames: l.frames(i)}
		if start, _ := l.record(i); start != i && len(cells[i]) > 1 && (start >= 0 || e.Name == l.Elements[indexes[0]].Name) {
			t.Row = cells[i][0].text + ", " + cells[i][1].text
		}
		names = append(names, Words(t))
	}
	if len(indexes) > most {
		names = append(names, fmt.Sprintf("and %d more", len(indexes)-most))
	}
	return strings.Join(names, "; ")
}

// After returns the text that a label introduces: the rest of its own line, or else the next element's.
func (l *Layout) After(label string) (texts []string) {
	for i, e := range l.Elements {
		before, rest, _ := strings.Cut(e.Name, ": ")
		switch {
		case !Says(before, label):
		case rest != "":
			texts = append(texts, rest)
		case i+1 < len(l.Elements) && l.Elements[i+1].States&element.Password == 0:
			texts = append(texts, cmp.Or(l.Elements[i+1].Value, l.Elements[i+1].Name))
		}
	}
	return texts
}
