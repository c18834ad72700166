package secret

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// shortestPart is the fewest characters of a value that are masked where a text was cut.
	shortestPart = 3
	// tellingPart is how long a start of a value is masked anywhere.
	tellingPart = 20
	// budgetedText is the length from which a text may have been cut, unmarked, to fit a result.
	budgetedText = 4000
)

// Mask replaces the values of one computer's secrets by [secret:NAME]. A nil Mask changes nothing.
type Mask struct {
	patterns []pattern
	labels   []string
	// starting has, for each byte, the patterns that can begin with it.
	starting [256][]int
}

func (m *Mask) add(name, value string) {
	label := "[secret:" + name + "]"
	m.labels = append(m.labels, label)
	for _, form := range forms(value) {
		p := newPattern(label, form)
		for _, s := range p.characters[0] {
			if known := m.starting[s[0]]; len(known) == 0 || known[len(known)-1] != len(m.patterns) {
				m.starting[s[0]] = append(known, len(m.patterns))
			}
		}
		m.patterns = append(m.patterns, p)
	}
}

// Text masks a text.
func (m *Mask) Text(text string) string {
	if m == nil {
		return text
	}
	long := len(text) > budgetedText
	return m.page(text, long, long)
}

// page masks a text that may have been cut at its start or its end, or in the middle as a command's output is.
func (m *Mask) page(text string, cutStart, cutEnd bool) string {
	if head, rest, ok := strings.Cut(text, "\n[... "); ok {
		if count, tail, ok := strings.Cut(rest, " bytes cut ...]\n"); ok && len(count) < 20 {
			return m.scan(head, cutStart, true) + text[len(head):len(text)-len(tail)] + m.page(tail, true, cutEnd)
		}
	}
	return m.scan(text, cutStart, cutEnd)
}

func (m *Mask) scan(text string, cutStart, cutEnd bool) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		length, label := 0, ""
		consider := func(n int, l string) {
			if n > length {
				length, label = n, l
			}
		}
		for _, i := range m.starting[text[at]] {
			consider(m.patterns[i].follow(text[at:], 0, cutEnd), m.patterns[i].label)
		}
		if at == 0 && cutStart {
			for _, p := range m.patterns {
				consider(p.resume(text, cutEnd), p.label)
			}
		}
		if text[at] == '[' { // A batch's result is masked again, and a label may hold another secret's value.
			for _, l := range m.labels {
				if strings.HasPrefix(text[at:], l) {
					consider(len(l), l)
				}
			}
		}
		if length > 0 {
			out.WriteString(text[copied:at] + label)
			copied, at = at+length, at+length-1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// Error masks an error's words. One that holds no secret is returned as it is.
func (m *Mask) Error(err error) error {
	if m == nil || err == nil {
		return err
	}
	if shown := fault.From(err); *Hide(m, shown) != *shown {
		return Hide(m, shown)
	}
	return err
}

// JSON masks the strings of a JSON text.
func (m *Mask) JSON(text []byte) []byte {
	if m == nil {
		return text
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return text
	}
	if hidden := Hide(m, value); !reflect.DeepEqual(hidden, value) {
		text, _ = json.Marshal(hidden) // It came from JSON.
	}
	return text
}

// Hide returns a copy of a value, of the same type, with all its text masked.
func Hide[T any](m *Mask, value T) T {
	if m != nil {
		m.hide(reflect.ValueOf(&value).Elem())
	}
	return value
}

// hide masks v in place, and copies whatever v points to before it changes that.
func (m *Mask) hide(v reflect.Value) {
	if !v.CanSet() {
		return
	}
	hidden := func(original reflect.Value) reflect.Value {
		clone := reflect.New(original.Type()).Elem()
		clone.Set(original)
		m.hide(clone)
		return clone
	}
	switch known := v.Addr().Interface().(type) {
	case *fault.Code, *json.Number, *[]byte:
		return
	case *json.RawMessage:
		*known = m.JSON(*known)
		return
	case *wire.LogPage:
		known.Text = m.page(known.Text, true, true)
	case *wire.Content:
		if known.Text != nil {
			known.Text = new(m.page(*known.Text, known.Offset > 0, known.Truncated))
		}
	case *any: // A script may return a PIN as a number.
		if n, ok := (*known).(float64); ok {
			if digits := strconv.FormatFloat(n, 'f', -1, 64); m.Text(digits) != digits {
				*known = digits
			}
		}
	}
	switch kind := v.Kind(); {
	case kind == reflect.String:
		v.SetString(m.Text(v.String()))
	case kind == reflect.Struct:
		m.hideFields(v)
	case v.IsZero():
	case kind == reflect.Interface:
		v.Set(hidden(v.Elem()))
	case kind == reflect.Pointer:
		v.Set(hidden(v.Elem()).Addr())
	case kind == reflect.Slice:
		items := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(items, v) {
			m.hide(items.Index(i))
		}
		v.Set(items)
	case kind == reflect.Map:
		members := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, member := range v.Seq2() {
			members.SetMapIndex(hidden(key), hidden(member))
		}
		v.Set(members)
	}
}

// hideFields reaches all that JSON does, which includes the fields of an embedded struct whose own type is private.
func (m *Mask) hideFields(v reflect.Value) {
	for i := range v.NumField() {
		if field := v.Field(i); !field.CanSet() && field.Kind() == reflect.Struct {
			m.hideFields(field)
		} else {
			m.hide(field)
		}
	}
}
