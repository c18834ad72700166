package meaning_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// layout reads lines of "role name #key", indented by their depth.
func layout(title string, lines ...string) *meaning.Layout {
	l := &meaning.Layout{Source: element.Page, Title: title}
	for i, line := range lines {
		text := strings.TrimLeft(line, " ")
		text, key, _ := strings.Cut(text, " #")
		role, name, _ := strings.Cut(text, " ")
		e := element.Element{Role: role, Name: name, Depth: len(line) - len(strings.TrimLeft(line, " "))}
		if e.Key = key; key == "" {
			e.Key = i
		}
		if name == "Password" {
			e.States = element.Password
		}
		l.Elements = append(l.Elements, e)
	}
	return l
}

func taught(t rapid.TB, l *meaning.Layout, key, typed string) wire.Target {
	target, unique := l.Describe(l.IndexOf(element.Handle{Key: key}), func(text string) meaning.Echo {
		if text == typed {
			return meaning.Wholly
		}
		return meaning.None
	})
	if !unique {
		t.Fatalf("%+v is not unique", target)
	}
	return target
}

func table(ids []string) *meaning.Layout {
	lines := []string{"heading Orders", "table", " header Id | Count"}
	for _, id := range ids {
		lines = append(lines, " row "+id+" | 17", "  button Open #open "+id, "  button Delete #delete "+id)
	}
	return layout("Orders", lines...)
}

func TestARowIsFoundExactlyOrNotAtAll(t *testing.T) {
	id := rapid.SampledFrom([]string{"ACME", "ACME Ltd", "The ACME", "17", "117", "171", "1", "Beta"})
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.SliceOfNDistinct(id, 1, 6, rapid.ID).Draw(t, "taught rows")
		chosen := rapid.SampledFrom(first).Draw(t, "chosen")
		target := taught(t, table(first), "open "+chosen, chosen)
		target.Row = id.Draw(t, "input")
		rows := rapid.SliceOfN(id, 0, 8).Draw(t, "rows")
		now := table(rows)
		i, err := now.Find(target)
		switch count := len(slices.DeleteFunc(rows, func(row string) bool { return row != target.Row })); {
		case count == 0 && fault.Is(err, fault.NotFound), count > 1 && fault.Is(err, fault.Ambiguous):
		case count != 1 || err != nil || now.Elements[i].Key != "open "+target.Row:
			t.Fatalf("%+v is in %d rows, and Find gave %d, %v", target, count, i, err)
		}
	})
}

func TestAFieldIsFoundInAnyOrderAndNeverInAnotherSection(t *testing.T) {
	form := func(t *rapid.T, sections []string) *meaning.Layout {
		lines := []string{"heading Order", "button Save"}
		for _, section := range rapid.Permutation(sections).Draw(t, "sections") {
			lines = append(lines, "group "+section)
			for _, name := range rapid.Permutation([]string{"Street", "Street 2", "Zip"}).Draw(t, "fields") {
				lines = append(lines, fmt.Sprintf(" textbox %s #%s %[1]s", name, section))
			}
		}
		return layout("Order", lines...)
	}
	sections := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"Billing address", "Shipping address", "Other"}), 1, 3, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		first, later := sections.Draw(t, "taught"), sections.Draw(t, "later")
		key := first[0] + " Street"
		target, now := taught(t, form(t, first), key, ""), form(t, later)
		if i, err := now.Find(target); (err == nil) != slices.Contains(later, first[0]) || err == nil && now.Elements[i].Key != key {
			t.Fatalf("%+v: %d, %v", target, i, err)
		}
	})
}

func TestWhatOnlyHasTheSameNameIsNotTheTarget(t *testing.T) {
	invoice := []string{"link Continue", "heading Invoice 7", "textbox Email", "textbox Amount", "button Continue #it"}
	inDialog := []string{"heading Files", "button Delete", "dialog Delete it?", " button Delete #it"}
	for name, c := range map[string]struct {
		taught []string
		now    *meaning.Layout
		want   fault.Code
	}{
		"a login":             {invoice, layout("Portal", "heading Sign in", "textbox Email", "textbox Password", "button Continue"), fault.NotFound},
		"another page":        {invoice, layout("Portal", "heading Session expired", "button Continue"), fault.NotFound},
		"the link alone":      {invoice, layout("Portal", invoice[:4]...), fault.NotFound},
		"a twin":              {invoice, layout("Portal", append(invoice, "button Continue")...), fault.Ambiguous},
		"behind the dialog":   {inDialog, layout("Portal", inDialog[:2]...), fault.NotFound},
		"a button made link":  {invoice[1:], layout("Portal 2", "link continue #it", "heading Invoice 8", "textbox Amount *"), ""},
		"a title of its data": {invoice, layout("ACME", invoice...), ""},
	} {
		i, err := c.now.Find(taught(t, layout("Portal", c.taught...), "it", ""))
		if c.want == "" && (err != nil || c.now.Elements[i].Key != "it") || c.want != "" && !fault.Is(err, c.want) {
			t.Errorf("%s: got %d, %v; want %q", name, i, err, c.want)
		}
	}
}
