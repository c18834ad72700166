package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// remoteObject is a JavaScript value as the protocol gives it.
type remoteObject struct {
	Type, ObjectID, Description, UnserializableValue string
	Value                                            json.RawMessage
}

func (o remoteObject) String() string {
	var text string
	if json.Unmarshal(o.Value, &text) == nil && text != "" {
		return text
	}
	return cmp.Or(o.Description, string(o.Value), o.Type)
}

// exception is what a script threw.
type exception struct {
	Text      string
	Exception remoteObject
}

func (e *exception) String() string { return cmp.Or(e.Exception.String(), e.Text) }

func (t *tab) handleConsole(e cdp.Event) {
	switch e.Method {
	case "Runtime.consoleAPICalled":
		p := decode[struct {
			Type string
			Args []remoteObject
		}](e)
		if p.Type != "error" && p.Type != "warning" && p.Type != "assert" {
			return
		}
		words := make([]string, len(p.Args))
		for i, arg := range p.Args {
			words[i] = arg.String()
		}
		t.log("console."+p.Type, strings.Join(words, " "))
	case "Runtime.exceptionThrown":
		p := decode[struct{ ExceptionDetails exception }](e)
		t.log("uncaught", p.ExceptionDetails.String())
	}
}

// log writes one entry as one line, whatever the page put in it.
func (t *tab) log(kind, text string) {
	text = strings.Join(strings.Fields(brief(text, limits.ElementText)), " ")
	fmt.Fprintf(t.in.config.Log, "%s tab %d %s: %s\n", time.Now().Format(time.TimeOnly), t.number, kind, text)
}

// loggable drops an address's query and fragment, which may hold what was typed.
func loggable(address string) string {
	if i := strings.IndexAny(address, "?#"); i >= 0 {
		address = address[:i]
	}
	return brief(address, 300)
}

// isFavicon recognises the one request that the browser makes without the page asking.
func isFavicon(address string) bool { return strings.HasSuffix(address, "/favicon.ico") }
