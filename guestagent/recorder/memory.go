package recorder

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Lengths in bytes.
const (
	// shortValue is the length below which a value turns up anywhere by chance.
	shortValue = 3
	// shortPart is the least of a value that gives something away.
	shortPart = 4
	// longValue is the length from which a value does not turn up by chance.
	longValue = 8
	// longestSeen bounds the texts that are remembered as having been on screen.
	longestSeen = 200
)

// value is what was typed for one parameter.
type value struct {
	name, text string
	// others are its earlier texts, and the keys that made it.
	others []string
	// since is the clock just before it was typed.
	since           int
	field           element.Handle
	password, inRow bool
}

// memory holds what was typed, and takes it out of texts.
type memory struct {
	values []*value
	// clock counts the looks at the screen, and seen has the look at which each text first showed.
	clock int
	seen  map[string]int
}

func (m *memory) meet(text string) {
	if _, met := m.seen[text]; !met && len(text) <= longestSeen {
		m.seen[text] = m.clock
	}
}

func (m *memory) remember(e *entry, text string) *value {
	v := &value{name: fmt.Sprint("value_", len(m.values)), text: text, since: e.when, inRow: e.Target.Row != ""}
	m.values = append(m.values, v)
	return v
}

// forms are the texts in which a value may come back: as it is, as it was, and line by line.
func (v *value) forms() (forms []string) {
	for _, text := range append([]string{v.text}, v.others...) {
		for k, form := range append([]string{text}, strings.Split(text, "\n")...) {
			if form = strings.Join(strings.Fields(form), " "); form != "" && !slices.Contains(forms, form) && (k == 0 || len(form) >= shortPart) {
				forms = append(forms, form)
			}
		}
	}
	return forms
}

// place says where a text stands.
type place struct {
	// when is the clock of its step.
	when int
	// own is the value that is typed into the field that the text labels.
	own *value
	// picked is set for the name of a row or a suggestion, of which only the start need have been typed.
	picked bool
}

// latest returns the value that was typed last before a moment.
func (m *memory) latest(when int) *value {
	for _, v := range slices.Backward(m.values) {
		if v.since < when {
			return v
		}
	}
	return nil
}

// familiar reports whether a text was on screen before a value was typed, and so is not its echo.
func (m *memory) familiar(text string, v *value, when int) bool {
	first, met := m.seen[text]
	return when <= v.since || met && first <= v.since
}

type span struct {
	from, to int
	value    *value
}

// hide returns a text that has a blank wherever it repeats a value.
func (m *memory) hide(text string, at place) string {
	var spans []span
	for _, v := range slices.Backward(m.values) {
		for _, form := range v.forms() {
			for _, found := range occurrences(text, form) {
				s := span{found[0], found[1], v}
				switch {
				case m.byChance(text, form, s, at):
				case !bounded(text, s) && at.picked && v == m.latest(at.when):
					return suggestion(text, s)
				case bounded(text, s) || len(form) >= longValue || !isWords(form) || !m.familiar(text, v, at.when) && len(form) > shortPart+1:
					spans = append(spans, s)
				}
			}
			if !m.familiar(text, v, at.when) {
				spans = append(spans, fragments(text, form, v)...)
			}
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.from-b.from, b.to-a.to) })
	var hidden strings.Builder
	done := 0
	for _, s := range spans {
		if s.from >= done {
			hidden.WriteString(literal(text[done:s.from]))
		}
		if s.to > done {
			hidden.WriteString(blank.For(s.value.name))
			done = s.to
		}
	}
	return hidden.String() + blank.Literal(text[done:])
}

// literal is blank.Literal for text that a blank follows, which a last brace would run into.
func literal(text string) string { return strings.TrimSuffix(blank.Literal(text), "{") }

// suggestion is the name of whatever begins with, or holds, a value.
func suggestion(text string, s span) string {
	name := blank.For(s.value.name) + wire.Anything
	if strings.TrimSpace(text[:s.from]) != "" {
		name = wire.Anything + name
	}
	return name
}

// byChance reports whether a text only happens to hold a value, as the button "Save note" does when "note" was typed.
func (m *memory) byChance(text, form string, s span, at place) bool {
	v := s.value
	whole := strings.TrimSpace(text[:s.from]+text[s.to:]) == ""
	if len(form) < shortValue {
		return !whole || v != m.latest(at.when) || v == at.own || v.inRow || form != strings.TrimSpace(v.text)
	}
	if !isWords(form) || !m.familiar(text, v, at.when) {
		return false
	}
	return v == at.own || len(form) < longValue && (at.when <= v.since || !whole && !at.picked && !m.varies(text, s))
}

// varies reports whether another text had other words in the same place, as "Open ACME" has beside "Open Beta".
func (m *memory) varies(text string, s span) bool {
	for other := range m.seen {
		if other != text && len(other) > len(text)-(s.to-s.from) && strings.HasPrefix(other, text[:s.from]) && strings.HasSuffix(other, text[s.to:]) {
			return true
		}
	}
	return false
}

// occurrences finds a form in any letter case, and as an address or a file's name would spell it.
func occurrences(text, form string) [][]int {
	if utf8.RuneCountInString(form) > len(text) {
		return nil
	}
	pattern := "(?i)"
	for _, r := range form {
		if r == ' ' {
			pattern += `(?:[\s\p{Z}+_-]|%(?:25)*(?:20|0a|0d))+`
			continue
		}
		spellings := []string{regexp.QuoteMeta(string(r))}
		for _, cased := range []rune{r, unicode.ToLower(r), unicode.ToUpper(r)} {
			escaped := ""
			for _, b := range []byte(string(cased)) {
				escaped += fmt.Sprintf("%%(?:25)*%02x", b)
			}
			spellings = append(spellings, escaped)
		}
		pattern += "(?:" + strings.Join(slices.Compact(spellings), "|") + ")"
	}
	return regexp.MustCompile(pattern).FindAllStringIndex(text, -1)
}

// fragments finds the start of a form, as a page shows it while it is typed or cuts it short, and a text from its middle.
func fragments(text, form string, v *value) (spans []span) {
	if len(text) >= 2*longValue && strings.Contains(strings.ToLower(form), strings.ToLower(strings.Trim(text, "… "))) {
		return []span{{0, len(text), v}}
	}
	for from := range text {
		if !boundary(text, from) {
			continue
		}
		to, taken := from, 0
		for to < len(text) && taken < len(form) {
			a, n := utf8.DecodeRuneInString(text[to:])
			b, k := utf8.DecodeRuneInString(form[taken:])
			if unicode.ToLower(a) != unicode.ToLower(b) {
				break
			}
			to, taken = to+n, taken+k
		}
		for ; taken > 0 && form[taken-1] == ' '; taken-- {
			to--
		}
		// A value's first word is often a button's too, and so is no sign of it.
		midWord := !boundary(form, taken) || !isWords(form[:taken])
		if taken < len(form) && boundary(text, to) && (taken >= longValue || taken >= shortPart && midWord && to-from < len(text)) {
			spans = append(spans, span{from, to, v})
		}
	}
	return spans
}

// spaced reports whether a character is part of a word in a script that puts spaces between words.
func spaced(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func boundary(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	escaped := at >= 3 && text[at-3] == '%'
	return escaped || !spaced(before) || !spaced(after)
}

func bounded(text string, s span) bool { return boundary(text, s.from) && boundary(text, s.to) }

func isWords(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
}

// echo says how much of a text that is on screen now repeats a value.
func (m *memory) echo(text string) meaning.Echo {
	hidden := m.hide(text, place{when: m.clock + 1, picked: true})
	switch names := blank.Names(hidden); {
	case len(names) == 0:
		return meaning.None
	case strings.TrimSpace(hidden) == blank.For(names[0]):
		return meaning.Wholly
	}
	return meaning.Partly
}

// digest knows the words that were typed without holding them.
type digest struct {
	seed   maphash.Seed
	hashes map[uint64]bool
}

func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(all, func(word string) bool { return len(word) < shortPart })
}

// digest leaves out the words that were on screen before anything was typed, which are the application's own.
func (m *memory) digest() digest {
	d := digest{maphash.MakeSeed(), map[uint64]bool{}}
	for _, v := range m.values {
		for _, word := range words(strings.Join(v.forms(), " ")) {
			d.hashes[maphash.String(d.seed, word)] = true
		}
	}
	for text, first := range m.seen {
		if len(m.values) > 0 && first <= m.values[0].since {
			for _, word := range words(text) {
				if isWords(word) {
					delete(d.hashes, maphash.String(d.seed, word))
				}
			}
		}
	}
	return d
}

func (d digest) repeats(text string) bool {
	return len(d.hashes) > 0 && slices.ContainsFunc(words(text), func(word string) bool { return d.hashes[maphash.String(d.seed, word)] })
}
