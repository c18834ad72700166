package reader

import (
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/ocr"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestRegionHoldsExactlyWhatIsUncovered(t *testing.T) {
	n := rapid.IntRange(0, 24)
	boxes := rapid.Custom(func(t *rapid.T) image.Rectangle {
		return image.Rect(n.Draw(t, "x0"), n.Draw(t, "y0"), n.Draw(t, "x1"), n.Draw(t, "y1"))
	})
	rapid.Check(t, func(t *rapid.T) {
		window, covers := boxes.Draw(t, "window"), rapid.SliceOfN(boxes, 0, 5).Draw(t, "covers")
		exposed := region{window}
		for _, cover := range covers {
			exposed = exposed.without(cover)
		}
		for i := range 24 * 24 {
			p := image.Pt(i%24, i/24)
			seen := p.In(window) && !slices.ContainsFunc(covers, p.In)
			if pieces := len(exposed.within(image.Rect(p.X, p.Y, p.X+1, p.Y+1))); pieces > 1 || (pieces == 1) != seen {
				t.Fatalf("%v is in %d pieces of %v", p, pieces, exposed)
			}
			if p.In(exposed.largest()) && !seen {
				t.Fatalf("a click at %v would hit a cover", p)
			}
		}
	})
}

func TestMatchesAreTheShortestRunsOfWords(t *testing.T) {
	var phrase ocr.Phrase
	for word := range strings.FieldsSeq("Save as draft or save all") {
		phrase = append(phrase, ocr.Word{Text: word})
	}
	for query, want := range map[string]string{"save": "Save|save", "AS  dra": "as draft", "raf": "draft", "print": "", " ": ""} {
		var got []string
		for _, run := range matches(phrase, query) {
			got = append(got, run.Text())
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q matched %q", query, got)
		}
	}
}

func TestTextKeepsItsKeyOnlyWhereItStands(t *testing.T) {
	var s sightings
	text, box := inscription{window: 1, text: "Delete"}, image.Rect(10, 10, 50, 22)
	key := s.key(text, box)
	if s.key(text, box.Inset(-1)) != key {
		t.Error("a highlight changed the key")
	}
	if s.key(text, box.Add(image.Pt(0, 14))) == key || s.key(inscription{window: 2, text: "Delete"}, box) == key {
		t.Error("the next row, or another window, has the same key")
	}
}

func TestOnlyDrawnTextIsHeld(t *testing.T) {
	screen := []element.Element{
		{Role: roleRemark, Name: "is covered"},
		{Role: "window", Name: "Inbox", Value: "Mail, id 7", Box: wire.Box{Width: 9, Height: 9}},
		{Role: "text", Name: "Message", Depth: 1},
		{Role: "link", Name: "sent", Value: "/outbox", Depth: 1},
		{Role: "textbox", Value: "hunter2", States: element.Password, Depth: 1},
		{Role: "window", Name: "Hidden"},
	}
	for text, want := range map[string]bool{"inbox": true, "message\nSENT": true, "covered": false, "id 7": false, "outbox": false, "hunter2": false, "Hidden": false} {
		if holds(screen, text) != want {
			t.Errorf("holds(%q) should be %t", text, want)
		}
	}
}
