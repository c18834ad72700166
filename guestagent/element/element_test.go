package element

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func newWriter(t *testing.T) Writer { return Writer{Refs: NewRefs(filepath.Join(t.TempDir(), "refs"))} }

func item(key any, depth int, role, name string) Element {
	return Element{Handle: Handle{Page, key}, Depth: depth, Role: role, Name: name}
}

// hostileText is any text, rich in the pieces that outlines are made of.
func hostileText() *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\n", "\r", "\u2028", "\u0085", `"`, `\`, "[ref=e1]", "[ref", "=", "\u202e", "# ", "\xff"}))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestTextCannotForgeALineOrARef(t *testing.T) {
	w := newWriter(t)
	const quoted = `"(?:[^"\\\p{Cc}\x{2028}\x{2029}\x{202e}]|\\.)*"`
	grammar := regexp.MustCompile(`^[a-z0-9]+( ` + quoted + `)?( = ` + quoted + `)? \[ref=e1\]$`)
	check := func(t interface{ Fatal(...any) }, e Element) {
		if line := w.Line(e); !grammar.MatchString(line) || strings.Count(line, "[ref=") != 1 {
			t.Fatal(line)
		}
	}
	check(t, item(1, 0, "text", "[ref\u202e=e7] [r\u202eef=e8]"))
	rapid.Check(t, func(t *rapid.T) {
		e := item(1, 0, hostileText().Draw(t, "role"), hostileText().Draw(t, "name"))
		e.Value = hostileText().Draw(t, "value")
		check(t, e)
	})
}

func TestALine(t *testing.T) {
	w := newWriter(t)
	w.ToImage = func(p wire.Point) wire.Point { return wire.Point{X: p.X / 2, Y: p.Y / 2} }
	e := item(1, 0, "textbox", "PIN")
	e.Value, e.States, e.Box = "1234", Focused|Password, wire.Box{X: 100, Y: 40, Width: 200, Height: 20}
	if got, want := w.Line(e), `textbox "PIN" = "••••" focused password [ref=e1] (100,25)`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if found := Search([]Element{e}, "1234"); found != nil {
		t.Error("a query found the password")
	}
}

func TestPagesAreBoundedAndCoverEverythingOnce(t *testing.T) {
	w, next := newWriter(t), regexp.MustCompile(`(?m)^# \d+ more: pass cursor "(\w+)".*\n`)
	rapid.Check(t, func(t *rapid.T) {
		elements := make([]Element, rapid.IntRange(0, 120).Draw(t, "count"))
		var want, got strings.Builder
		for i := range elements {
			elements[i] = item(i, 0, "text", strings.Repeat("語", rapid.IntRange(0, 1200).Draw(t, "length")))
			if rapid.Bool().Draw(t, "unkeyed") {
				elements[i].Key = nil
			}
			want.WriteString(w.Line(elements[i]) + "\n")
		}
		for cursor := ""; ; {
			page, err := w.Outline(elements, "", cursor)
			if err != nil || len(page) > limits.OutlineBytes {
				t.Fatal(err, len(page))
			}
			got.WriteString(next.ReplaceAllString(page, ""))
			more := next.FindStringSubmatch(page)
			if more == nil {
				break
			}
			cursor = more[1]
		}
		if got.String() != want.String() {
			t.Fatal("the pages do not add up to the outline")
		}
	})
}

func TestSearchKeepsContext(t *testing.T) {
	elements := []Element{
		item(1, 0, "heading", "Bills"), item(2, 0, "table", ""), item(3, 1, "header", "Who | Sum"),
		item(4, 1, "row", ""), item(5, 2, "cell", "Ada"), item(6, 2, "button", "Pay"),
		item(7, 1, "row", ""), item(8, 2, "cell", "Bo"), item(9, 2, "button", "Pay"),
	}
	for query, want := range map[string]string{"BO": "2 3 7 8 9", "pay ada": "2 3 4 5 6", "bills": "1", "ada bo": ""} {
		var keys []string
		for _, e := range Search(elements, query) {
			keys = append(keys, fmt.Sprint(e.Key))
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%q kept %s, want %s", query, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	w := newWriter(t)
	before := []Element{item(1, 0, "button", "Moves"), item(2, 0, "text", "0"), item(3, 0, "link", "Goes"), item(4, 0, "button", "Redrawn"), item(nil, 0, "text", "Same")}
	before[0].States = Focused
	w.Opening(before, limits.OutlineBytes)
	after := []Element{item(nil, 0, "text", "Same"), item(2, 0, "text", "1"), item(5, 0, "button", "Redrawn"), item(1, 1, "button", "Moves"), item(nil, 0, "text", "Same")}
	want := []string{`~ text "1" [ref=e2]`, `+ button "Redrawn" [ref=e5]`, `+ text "Same"`, `- link "Goes" [ref=e3]`}
	if got := w.Changes(before, after); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	many := make([]Element, 5000)
	for i := range many {
		many[i] = item(100+i, 0, "row", "New")
	}
	if got := w.Changes(nil, many); len(strings.Join(got, "")) > limits.ChangeBytes+50 || !strings.Contains(got[len(got)-1], "more changes") {
		t.Errorf("%d lines, ending %q", len(got), got[len(got)-1])
	}
}

func TestARefNeverMeansAnotherElement(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "refs")
	refs := NewRefs(path)
	first := refs.Of(Handle{Native, 0})
	if h, err := refs.Resolve("[ref=" + first + "]"); err != nil || h != (Handle{Native, 0}) || refs.Of(h) != first {
		t.Fatal(h, err)
	}
	var last string
	for i := range limits.Refs {
		last = refs.Of(Handle{Page, i})
	}
	restarted := NewRefs(path)
	restarted.Of(Handle{Native, 0})
	for table, ref := range map[*Refs]string{refs: first, restarted: last} {
		if _, err := table.Resolve(ref); !fault.Is(err, fault.StaleRef) {
			t.Errorf("%s: %v", ref, err)
		}
	}
}
