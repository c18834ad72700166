package browser

import (
	"net/http"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const formSubmit = "a form"

// hearDeed takes a word from script/deeds.js. The caller holds the lock, as for the two below.
func (t *tab) hearDeed(word string) {
	kind, rest, _ := strings.Cut(word, " ")
	origin, name, _ := strings.Cut(rest, " ")
	if kind == "submit" {
		t.noteForm(origin)
	} else if how, deletes := deed.DeletingClick(name); kind == "click" && deletes {
		t.in.Deeds.Note(deed.AtAddress(wire.DeedDeletion, origin, how))
	}
}

// noteForm notes the page that submits a form, or where the form goes.
func (t *tab) noteForm(address string) {
	t.in.Deeds.Note(deed.AtAddress(wire.DeedSubmit, address, formSubmit))
}

// noteRequest notes a request other than GET and HEAD. What a tab in the background sends is not the action's doing.
func (t *tab) noteRequest(r request) {
	if !r.document && (len(t.in.tabs) == 0 || t.in.tabs[len(t.in.tabs)-1] != t) {
		return
	}
	switch r.method {
	case http.MethodOptions:
	case http.MethodDelete:
		t.in.Deeds.Note(deed.AtAddress(wire.DeedDeletion, r.url, "a DELETE request"))
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		t.in.Deeds.Note(deed.AtAddress(wire.DeedSubmit, r.url, "a "+r.method+" request"))
	default: // A page chooses the word.
		t.in.Deeds.Note(deed.AtAddress(wire.DeedSubmit, r.url, "a request other than GET"))
	}
}
