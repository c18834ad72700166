package element

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// maxIndent keeps a deeply nested page from spending its bytes on spaces.
const maxIndent = 16

// Writer writes elements as text.
type Writer struct {
	Refs *Refs
	// ToImage maps a screen point to screenshot pixels. Nil means that they are the same.
	ToImage func(wire.Point) wire.Point
}

// Line describes one element: textbox "Email" = "a@b.c" focused [ref=e12] (640,212).
func (w Writer) Line(e Element) string { return string(w.appendLine(nil, &e)) }

func (w Writer) appendLine(b []byte, e *Element) []byte {
	b = appendContent(b, e)
	if e.Key != nil {
		b = appendRef(b, w.Refs.number(e.Handle))
	}
	if p, ok := e.Centre(); ok {
		if w.ToImage != nil {
			p = w.ToImage(p)
		}
		b = strconv.AppendInt(append(b, " ("...), int64(p.X), 10)
		b = strconv.AppendInt(append(b, ','), int64(p.Y), 10)
		b = append(b, ')')
	}
	return b
}

func appendRef(b []byte, number int) []byte {
	return append(strconv.AppendInt(append(b, " [ref=e"...), int64(number), 10), ']')
}

// appendContent writes what an element is, without its ref or place.
func appendContent(b []byte, e *Element) []byte {
	b = appendRole(b, e.Role)
	if e.Name != "" {
		b = appendQuoted(append(b, ' '), e.Name)
	}
	if value := e.shownValue(); value != "" {
		b = appendQuoted(append(b, " = "...), value)
	}
	for bit, name := range stateNames {
		if e.States&(1<<bit) != 0 {
			b = append(append(b, ' '), name...)
		}
	}
	return b
}

// appendRole writes one short word, since applications choose their own roles.
func appendRole(b []byte, role string) []byte {
	start := len(b)
	for i := 0; i < len(role) && len(b)-start < 24; i++ {
		if c := role[i]; c >= 'a' && c <= 'z' || c >= '0' && c <= '9' {
			b = append(b, c)
		}
	}
	if len(b) == start {
		return append(b, "generic"...)
	}
	return b
}

// Quote makes untrusted text safe to put in an outline: it cannot end its quotes, begin a line or pose as a ref.
func Quote(text string) string { return string(appendQuoted(nil, text)) }

func appendQuoted(b []byte, text string) []byte {
	b = append(b, '"')
	count := 0
	for _, r := range text {
		if count++; count > limits.ElementText {
			b = append(b, "…"...)
			break
		}
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '=' && bytes.HasSuffix(b, []byte("[ref")):
			b = append(b, `\=`...)
		case r >= ' ' && r < 0x7f:
			b = append(b, byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			b = append(b, ' ')
		case unicode.Is(unicode.Bidi_Control, r): // These would reorder the rest of the line.
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
