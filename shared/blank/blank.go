// Package blank handles the blanks in a workflow's texts. {{name}} stands for a parameter's value,
// and {{}} for two opening braces, so that no text from a screen or a user can become a blank.
package blank

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{[\pL\pM\pN_]*\}\}`) })

// Name makes a parameter's name from a label or a column's heading: "Project name *" gives project_name.
// Two spellings mean the same parameter if they have the same Name.
func Name(label string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }), "_")
}

// For is the blank of a parameter.
func For(name string) string { return "{{" + name + "}}" }

// Literal returns text that fills to exactly this.
func Literal(text string) string { return strings.ReplaceAll(text, "{{", "{{}}") }

// Rewrite replaces each blank with what replace returns for its name, and leaves the rest as it is.
func Rewrite(text string, replace func(name string) string) string {
	return pattern().ReplaceAllStringFunc(text, func(found string) string {
		if name := found[2 : len(found)-2]; name != "" {
			return replace(name)
		}
		return found
	})
}

// Names lists the blanks in a text.
func Names(text string) (names []string) {
	Rewrite(text, func(name string) string { names = append(names, name); return "" })
	return names
}

// Fill returns the final text, with each blank's value in its place.
func Fill(text string, value func(name string) string) string {
	return pattern().ReplaceAllStringFunc(text, func(found string) string {
		if name := found[2 : len(found)-2]; name != "" {
			return value(name)
		}
		return "{{"
	})
}

// Hide is the reverse of Fill: it returns a literal text with a blank wherever one of the values stands.
// Values of fewer than shortest bytes are left, since they turn up by chance.
func Hide(text string, values map[string]string, shortest int) string {
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(values[b])-len(values[a]), strings.Compare(a, b)) })
	var pairs []string
	for _, name := range names {
		if len(values[name]) >= max(shortest, 1) {
			pairs = append(pairs, values[name], For(name))
		}
	}
	return strings.NewReplacer(append(pairs, "{{", "{{}}")...).Replace(text)
}

// Set fills the blanks for which value has an answer, and keeps the others. The result is again a text with blanks.
func Set(text string, value func(name string) (string, bool)) string {
	var out, literal strings.Builder
	at := 0
	for _, span := range pattern().FindAllStringIndex(text, -1) {
		literal.WriteString(text[at:span[0]])
		name := text[span[0]+2 : span[1]-2]
		if at = span[1]; name == "" {
			literal.WriteString("{{")
		} else if filled, ok := value(name); ok {
			literal.WriteString(filled)
		} else {
			out.WriteString(Literal(literal.String()) + For(name))
			literal.Reset()
		}
	}
	return out.String() + Literal(literal.String()+text[at:])
}
