package recorder

import (
	"context"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The kinds of field, as browser.Followed names them. What cannot be read back, such as a terminal, is blind.
const (
	line   = "line"
	lines  = "lines"
	choice = "choice"
	dial   = "dial"
	blind  = "blind"
)

// typing is one visit to a field. Its entry is the click that began it, or an empty one, until it ends.
type typing struct {
	entry    *entry
	scene    *scene.Scene
	element  element.Element
	kind     string
	before   string
	followed *browser.Followed
	// unread is set until all that a native field held has been read.
	unread bool

	// keys is the text as the keys alone would make it, which is all of it unless the caret has moved.
	keys         []rune
	typed, moved bool
	// filled is set for text that an action put in, and running while key follows key.
	filled, running bool
	// selections are the shortcuts that are steps of their own if nothing is typed.
	selections []string
	enter      *lineBreak
}

// lineBreak is an Enter in a field of several lines, which may turn out to send the text instead.
type lineBreak struct {
	content, chord string
	scene          *scene.Scene
}

func (y *typing) stop() {
	if y != nil && y.followed != nil {
		y.followed.Stop()
	}
}

// takes reports whether a key only edits the field.
func (y *typing) takes(k stroke) bool {
	switch {
	case k.text != "" || k.pastes():
		return true
	case y.kind == blind:
		return k.chord == "backspace" && len(y.keys) > 0
	case strings.Contains(k.chord, "alt+") || k.toBrowser():
		return false
	case meaning.Is(k.key, "up down pageup pagedown"):
		return y.kind != line
	}
	return meaning.Is(k.key, "backspace delete left right home end") || meaning.Is(k.chord, "ctrl+a ctrl+c ctrl+x ctrl+z ctrl+y ctrl+shift+z") ||
		k.chord == "tab" && y.kind == lines && y.followed == nil
}

// enter begins a visit if the element is a field. The entry is that of the click on it, or nil.
func (t *take) enter(ctx context.Context, s *scene.Scene, i int, click *entry) {
	e := s.Elements[i]
	y := &typing{entry: click, scene: s, element: e, kind: line}
	switch {
	case !meaning.Is(e.Role, meaning.Fields+" slider color listbox paragraph") || e.Role == "terminal":
		return
	case s.Page != nil:
		if y.followed = t.Browser.Follow(ctx, e.Handle); y.followed == nil {
			return
		}
		y.kind, y.before = y.followed.Kind, y.followed.Before
	case !meaning.Is(e.Role, "textbox spinbutton paragraph") || e.States&element.ReadOnly != 0:
		return
	default:
		if scene.HoldsLines(e) {
			y.kind = lines
		} else if e.Role == "spinbutton" {
			y.kind = "stepped"
		}
		// Until the click has given it the keyboard, its line in the scene is all that is known.
		if y.before = e.Value; e.States&element.Password != 0 {
			y.before = ""
		} else if held, ok := t.Content(ctx, s, e); ok {
			y.before = held
		} else {
			y.unread = true
		}
	}
	if click == nil {
		y.entry = t.addOn(s, i, wire.TaughtStep{})
	} else {
		click.idle = click.Button == ""
	}
	t.typing = y
}

func (t *take) feed(ctx context.Context, k stroke) {
	y := t.typing
	if y.unread {
		if held, ok := t.Content(ctx, y.scene, y.element); ok {
			y.before = held
		}
		y.unread = false
	}
	if k.pastes() {
		k.text, _, _ = t.Desktop.Clipboard.Read(ctx) // A field is read back anyway.
	}
	switch {
	case k.text != "" || k.pastes():
		y.keys, y.typed = append(y.keys, []rune(k.text)...), true
	case k.chord == "backspace" && len(y.keys) > 0:
		y.keys = y.keys[:len(y.keys)-1]
	default:
		if y.moved = true; strings.Contains(k.chord, "+") {
			y.selections = append(y.selections, k.chord)
		}
	}
}

func (t *take) content(ctx context.Context, y *typing) string {
	if y.followed != nil {
		return y.followed.Content(ctx)
	}
	if held, ok := t.Content(ctx, y.scene, y.element); ok && (!y.unread || y.kind != lines) {
		return held
	}
	if !y.typed {
		return y.before
	}
	return string(y.keys)
}

// checkEnter makes a step of an Enter that added no line.
func (t *take) checkEnter(ctx context.Context, now *scene.Scene) {
	y := t.typing
	enter := y.enter
	if y.enter = nil; enter == nil {
		return
	}
	if content := t.content(ctx, y); content != enter.content && strings.Contains(content, "\n") {
		y.keys, y.typed = append(y.keys, '\n'), true
		return
	}
	y.stop()
	t.typing = nil
	t.commit(y, enter.content, enter.scene)
	key := t.add(enter.scene, wire.TaughtStep{Action: "key", Key: enter.chord, Target: y.entry.Target, Expect: scene.Effect(enter.scene, now)})
	key.handle, key.when = y.element.Handle, y.entry.when
}

// leave ends the visit to a field, if there is one.
func (t *take) leave(ctx context.Context, now *scene.Scene) {
	if y := t.typing; y != nil {
		t.typing = nil
		t.commit(y, t.content(ctx, y), now)
		y.stop()
	}
}

// commit turns a visit into the one step that gives the field its content.
func (t *take) commit(y *typing, content string, now *scene.Scene) {
	e, keys := y.entry, string(y.keys)
	become := func(action, value string) {
		e.TaughtStep, e.idle = wire.TaughtStep{Action: action, Target: e.Target, Value: value, AtSeconds: e.AtSeconds}, false
	}
	if y.filled && content == "" { // The page took the text and emptied the field.
		content = keys
	}
	switch {
	case y.kind == choice && (content != y.before || e.Action == "click"):
		if become("select", content); scene.Effect(y.scene, now) != scene.Change {
			e.Expect = scene.Effect(y.scene, now)
		}
		return
	case content == y.before && !y.typed, y.kind == choice, y.kind == blind && keys == "":
		for _, chord := range y.selections {
			t.add(y.scene, wire.TaughtStep{Action: "key", Key: chord, Target: e.Target}).when = e.when
		}
		return
	case y.kind == dial, content == "" && keys == "":
		become("type", content)
		return
	}
	become("type", "")
	if y.kind != blind && scene.Narrowed(y.scene, now) {
		e.Expect = scene.Change
	}
	focus := now.Focused()
	passedOn := content == "" || focus >= 0 && now.Elements[focus].Handle != y.element.Handle
	if y.kind == blind || !y.moved && !y.filled && len(content) < len(keys) && strings.HasPrefix(keys, content) && passedOn {
		// The text went elsewhere, as into a row of one-character boxes.
		e.Insert, e.input = true, t.same(e, keys, func(v *value) bool { return v.text == keys })
		return
	}
	if start, added, ok := insertion(y.before, content); ok && y.kind == lines && !y.filled && !t.holds(y) {
		e.Insert, e.input = true, t.remember(e, added)
		t.placeCaret(e, start == 0, start == len(y.before))
		return
	}
	e.input = t.same(e, content, func(v *value) bool { return v.field == y.element.Handle && v.text == y.before || v.text == content })
	e.input.others = append(e.input.others, keys)
	e.input.field, e.input.password = y.element.Handle, y.element.States&element.Password != 0
}

// holds reports whether a field held nothing but what had been typed into it.
func (t *take) holds(y *typing) bool {
	return slices.ContainsFunc(t.values, func(v *value) bool { return v.field == y.element.Handle && v.text == y.before })
}

// same returns the parameter of an earlier visit to the field that this one continues, or else a new one.
func (t *take) same(e *entry, text string, continues func(*value) bool) *value {
	for _, earlier := range slices.Backward(t.entries) {
		a, b, v := earlier.Target, e.Target, earlier.input
		if v == nil || earlier.Action != "type" || !continues(v) {
			continue
		}
		if e.handle.Key != nil && earlier.handle == e.handle || a.Role == b.Role && a.Name == b.Name && a.Label == b.Label && a.Row == b.Row && slices.Equal(a.Ancestors, b.Ancestors) {
			v.text, v.others = text, append(slices.Clip(v.others), v.text)
			return v
		}
	}
	return t.remember(e, text)
}

// insertion finds the text that was added to a document, if all that was there has stayed.
func insertion(before, after string) (start int, added string, ok bool) {
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	if strings.HasSuffix(after, before) && !strings.HasPrefix(after, before) {
		start = 0
	}
	if before == "" || len(after) <= len(before) || !strings.HasSuffix(after, before[start:]) {
		return 0, "", false
	}
	return start, strings.ToValidUTF8(after[start:start+len(after)-len(before)], ""), true
}

// placeCaret puts the key that takes the caret to an end of a document before the step that types there.
func (t *take) placeCaret(e *entry, atStart, atEnd bool) {
	i := slices.Index(t.entries, e)
	if !atStart && !atEnd || i < 0 {
		e.doubt = "it adds to the middle of a text, and will type wherever the caret then is"
		return
	}
	key := &entry{TaughtStep: wire.TaughtStep{Action: "key", Key: "ctrl+home", Target: e.Target, AtSeconds: e.AtSeconds}, when: e.when, url: e.url}
	if atEnd {
		key.Key = "ctrl+end"
	}
	t.entries = slices.Insert(t.entries, i, key)
}
