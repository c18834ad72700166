package secret

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

const (
	// shortestLine is the shortest line of a value that is masked by itself, since an outline gives lines apart.
	shortestLine = 12
	// shortestEncoded is the fewest bytes of a value whose base64 is too rare to occur by chance.
	shortestEncoded = 8
)

// forms returns the texts that give a value away.
func forms(value string) []string {
	all := []string{value, strings.TrimSpace(value)}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine {
			all = append(all, line)
		}
	}
	if len(value) >= shortestEncoded {
		// Its base64 depends on where it starts in a group of three bytes, and each end shares a digit with its neighbour.
		for shift := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, shift), value...))
			all = append(all, encoded[(shift*8+5)/6:(shift+len(value))*8/6])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// spell returns the ways in which JSON, URLs and HTML write a character. Encoders differ in which characters
// they escape, so each character of a value may have any of its spellings.
func spell(r rune) []string {
	all := []string{string(r)}
	if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return all
	}
	for _, hex := range []string{"x", "X"} {
		var percent, unit string
		for _, b := range []byte(string(r)) {
			percent += "%" + fmt.Sprintf("%02"+hex, b)
		}
		for _, u := range utf16.AppendRune(nil, r) {
			unit += fmt.Sprintf(`\u%04`+hex, u)
		}
		all = append(all, percent, strings.ReplaceAll(percent, "%", "%25"), unit, fmt.Sprintf("&#x%"+hex+";", r))
	}
	all = append(all, fmt.Sprintf("&#%d;", r), fmt.Sprintf("&#%03d;", r))
	all = append(all, map[rune][]string{
		'"': {`\"`, "&quot;"}, '\'': {`\'`, "&apos;"}, '\\': {`\\`}, '/': {`\/`}, '&': {"&amp;"}, '<': {"&lt;"}, '>': {"&gt;"},
		' ': {"+", "\u00a0"}, '\t': {`\t`, " "}, '\n': {`\n`, "\r\n", `\r\n`, "%0D%0A", " "},
	}[r]...)
	// An outline quotes a page that shows JSON.
	for _, s := range all {
		all = append(all, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// pattern is one form of a secret: the spellings of each of its characters.
type pattern struct {
	label      string
	characters [][]string
}

func newPattern(label, form string) pattern {
	p, known, afterSpace := pattern{label: label}, map[rune][]string{}, false
	for _, r := range form {
		if known[r] == nil {
			known[r] = spell(r)
		}
		spellings := known[r]
		if afterSpace && unicode.IsSpace(r) { // A page draws a run of spaces as one.
			spellings = append(slices.Clip(spellings), "")
		}
		p.characters, afterSpace = append(p.characters, spellings), unicode.IsSpace(r)
	}
	return p
}

// follow returns the length of the start of text that spells the pattern from a character on, or zero.
// A part counts if it is long, or if the text was cut where it ends.
func (p pattern) follow(text string, from int, cut bool) (length int) {
	var here, next [8]int
	ends := append(here[:0], 0)
	reached := next[:0]
	for i, spellings := range p.characters[from:] {
		for _, at := range ends {
			for _, s := range spellings {
				if rest := text[at:]; strings.HasPrefix(rest, s) {
					if !slices.Contains(reached, at+len(s)) {
						reached = append(reached, at+len(s))
					}
				} else if i >= shortestPart && cut && strings.HasPrefix(s, rest) {
					return len(text)
				}
			}
			if i >= tellingPart || i >= shortestPart && strings.HasPrefix(text[at:], "…") {
				length = max(length, at)
			}
		}
		if len(reached) == 0 {
			return length
		}
		ends, reached = reached, ends[:0]
	}
	return slices.Max(ends)
}

// resume returns the length of the start of text that is the rest of the pattern, after a cut anywhere in it.
func (p pattern) resume(text string, cut bool) (length int) {
	for from := 1; from <= len(p.characters)-shortestPart; from++ {
		length = max(length, p.follow(text, from, cut))
		for _, s := range p.characters[from-1] {
			for i := 1; i < len(s); i++ {
				if rest, ok := strings.CutPrefix(text, s[i:]); ok {
					if n := p.follow(rest, from, cut); n > 0 {
						length = max(length, len(s)-i+n)
					}
				}
			}
		}
	}
	return length
}
