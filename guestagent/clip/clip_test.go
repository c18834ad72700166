package clip

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCutsFitAsJSONAndKeepCharactersWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.SliceOf(rapid.Byte()), rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) })).Draw(t, "text")
		budget := rapid.IntRange(0, 80).Draw(t, "budget")
		head, tail := Head(text, budget), Tail(text, budget)
		if !bytes.HasPrefix(text, head) || !bytes.HasSuffix(text, tail) {
			t.Fatalf("%q and %q are not the ends", head, tail)
		}
		for _, part := range [][]byte{head, tail} {
			var sent bytes.Buffer
			encoder := json.NewEncoder(&sent)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(string(part)); err != nil || sent.Len()-len("\"\"\n") > budget {
				t.Fatalf("%s is over the budget (%v)", &sent, err)
			}
			if utf8.Valid(text) && !utf8.Valid(part) {
				t.Fatalf("%q splits a character", part)
			}
			if len(part) < len(text) && Size(part) <= budget-6 {
				t.Fatalf("%q could be longer", part)
			}
		}
	})
}

func TestAnyWindowOfTextCanBeMadeValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(rapid.String().Draw(t, "text"))
		at := rapid.IntRange(0, len(text)).Draw(t, "at")
		before, after := Whole(text[:at]), Resume(text[at:])
		if !utf8.Valid(before) || !utf8.Valid(after) || utf8.RuneCount(before)+utf8.RuneCount(after) < utf8.RuneCount(text)-1 {
			t.Fatalf("got %q and %q", before, after)
		}
	})
}
