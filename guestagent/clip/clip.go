// Package clip cuts text to a budget without splitting a character. Sizes are those of the text
// inside a JSON string, which is what a model is sent: a control character costs six bytes.
package clip

import (
	"bytes"
	"unicode/utf8"
)

func cost(r rune, size int) int {
	switch {
	case r == '"', r == '\\', r == '\n', r == '\r', r == '\t':
		return 2
	case r < ' ', r == '\u2028', r == '\u2029', r == utf8.RuneError:
		return 6
	}
	return size
}

// Size is what p costs.
func Size(p []byte) int {
	total := 0
	for len(p) > 0 {
		r, n := utf8.DecodeRune(p)
		total, p = total+cost(r, n), p[n:]
	}
	return total
}

// Head returns the longest start of p within the budget.
func Head(p []byte, budget int) []byte {
	at := 0
	for at < len(p) {
		r, n := utf8.DecodeRune(p[at:])
		if budget -= cost(r, n); budget < 0 {
			break
		}
		at += n
	}
	return p[:at]
}

// Tail returns the longest end of p within the budget.
func Tail(p []byte, budget int) []byte {
	at := len(p)
	for at > 0 {
		r, n := utf8.DecodeLastRune(p[:at])
		if budget -= cost(r, n); budget < 0 {
			break
		}
		at -= n
	}
	return p[at:]
}

// Whole drops a last character whose other bytes are yet to come.
func Whole(p []byte) []byte {
	for at := len(p) - 1; at >= max(0, len(p)-utf8.UTFMax+1); at-- {
		if utf8.RuneStart(p[at]) && !utf8.FullRune(p[at:]) {
			return p[:at]
		}
	}
	return p
}

// Resume drops the remains of a character that began before p.
func Resume(p []byte) []byte {
	for i := 1; i < utf8.UTFMax && len(p) > 0 && !utf8.RuneStart(p[0]); i++ {
		p = p[1:]
	}
	return p
}

// ToLineEnd drops an unfinished last line, unless that is most of p.
func ToLineEnd(p []byte) []byte {
	if at := bytes.LastIndexByte(p, '\n'); at >= len(p)/2 {
		return p[:at+1]
	}
	return p
}

// FromLineStart drops the first line, which a cut has begun, unless that is most of p.
func FromLineStart(p []byte) []byte {
	if at := bytes.IndexByte(p, '\n'); at < len(p)/2 {
		return p[at+1:]
	}
	return p
}
