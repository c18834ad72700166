package blank

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHiddenAndLiteralTextsFillBack(t *testing.T) {
	texts := rapid.StringOf(rapid.RuneFrom([]rune("{}ab é")))
	rapid.Check(t, func(t *rapid.T) {
		values := map[string]string{"a": texts.Draw(t, "a"), "b": "Zq" + texts.Draw(t, "b")}
		text := texts.Draw(t, "before") + values["b"] + texts.Draw(t, "after")
		value := func(name string) string { return values[name] }
		if got := Fill(Literal(text), value); got != text {
			t.Fatalf("the literal %q fills to %q", Literal(text), got)
		}
		if hidden := Hide(text, values, 1); Fill(hidden, value) != text || strings.Contains(hidden, "Zq") {
			t.Fatalf("%q is hidden as %q", text, hidden)
		}
	})
}

func TestName(t *testing.T) {
	for label, want := range map[string]string{" Project name *": "project_name", "E-Mail:": "e_mail", "NEXT_STEP": "next_step", "اسم المشروع": "اسم_المشروع"} {
		if got := Name(label); got != want {
			t.Errorf("%q gave %q", label, got)
		}
	}
}
