package recorder

import (
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/blank"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// step takes the values out of an entry.
func (t *take) step(e *entry, known digest) (step wire.TaughtStep, doubt string) {
	step, doubt = e.TaughtStep, e.doubt
	if e.inscription != nil {
		// OCR may misread a value just enough for it to pass.
		if text := e.inscription(); text != "" && (t.echo(text) == meaning.Wholly || !t.resembles(text)) {
			was := e.Target
			step.Target, doubt = &wire.Target{Source: was.Source, App: was.App, Window: was.Window, Beside: was.Beside, Role: "ocr", Name: text}, ""
		}
	}
	step.Target, step.To = t.target(step.Target, e, known), t.target(step.To, e, known)
	switch {
	case e.input != nil:
		if step.Value = blank.For(e.input.name); e.input.password {
			doubt = "it types a password. Give it a stored secret, so that no input has to hold it"
		}
	case e.Action == "navigate":
		if step.Value = t.hide(scene.Address(e.Value), place{when: e.when + 1}); scene.Address(e.Value) != e.Value {
			doubt = "the address had a query or a fragment, which is never recorded. Add it if the page needs it"
		}
	case e.Action == "open":
		words := strings.Split(e.Value, "\n")
		for i, word := range words {
			if strings.Contains(word, "://") {
				words[i] = scene.Address(word)
			}
		}
		step.Value = t.hide(strings.Join(words, "\n"), place{when: e.when + 1})
	default:
		step.Value = t.hide(title(e.Value), place{when: e.when})
	}
	if e.Action == "hover" {
		step.Expect = "" // The pointer may be there already.
	}
	return step, doubt
}

// title drops the query from the title of a page that has none but its address.
func title(text string) string {
	if before, query, ok := strings.Cut(text, "?"); ok && strings.Contains(query, "=") {
		return before
	}
	return text
}

// resembles reports whether a text shares a stretch with a value.
func (m *memory) resembles(text string) bool {
	text = strings.ToLower(text)
	for _, v := range m.values {
		all := strings.ToLower(strings.Join(v.forms(), "\n"))
		for i := 0; i+shortPart+1 <= len(text); i++ {
			if strings.Contains(all, text[i:i+shortPart+1]) {
				return true
			}
		}
	}
	return false
}

// target returns a copy with blanks in place of values. What only helps to find it is dropped if it has any word of one.
func (t *take) target(seen *wire.Target, e *entry, known digest) *wire.Target {
	if seen == nil {
		return nil
	}
	c, at := *seen, place{when: e.when}
	for _, v := range t.values {
		if v.field == e.handle && e.handle.Key != nil {
			at.own = v
		}
	}
	tainted := func(text string) bool { return known.repeats(text) || t.hide(text, at) != text }
	for _, text := range []*string{&c.Selector, &c.Column} {
		if tainted(*text) || text == &c.Selector && !t.plain(*text) {
			*text = ""
		}
	}
	c.Beside = slices.DeleteFunc(slices.Clone(c.Beside), tainted)
	if c.Window = t.hide(title(c.Window), at); known.repeats(blank.Fill(c.Window, func(string) string { return " " })) {
		c.Window = ""
	}
	c.Frames, c.Ancestors = slices.Clone(c.Frames), slices.Clone(c.Ancestors)
	for i, frame := range c.Frames {
		c.Frames[i] = t.hide(frame, at)
	}
	for i, ancestor := range c.Ancestors {
		if role, name, ok := strings.Cut(ancestor, ": "); ok {
			c.Ancestors[i] = role + ": " + t.hide(name, at)
		}
	}
	c.Label, c.Row = t.hide(c.Label, at), t.hide(c.Row, place{when: e.when, picked: true})
	at.picked = meaning.Is(c.Role, "option listitem treeitem cell generic text") || c.Role == "menuitem" && c.Source == string(element.Page)
	c.Name = t.hide(c.Name, at)
	return &c
}

// plain reports whether a selector is free of values even with its marks and escapes taken out.
func (t *take) plain(selector string) bool {
	squeeze := func(text string) string { return strings.ReplaceAll(blank.Name(text), "_", "") }
	return !slices.ContainsFunc(t.values, func(v *value) bool {
		return len(squeeze(v.text)) >= longValue && strings.Contains(squeeze(selector), squeeze(v.text))
	})
}
