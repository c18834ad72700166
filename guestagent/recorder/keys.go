package recorder

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/meaning"
	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// stroke is a key with its modifiers, or text that an input method made.
type stroke struct {
	// text is what it types. If it types nothing, chord names it, as ctrl+s, and key is that without the modifiers.
	text, chord, key string
}

func strokeOf(chord input.Chord) stroke {
	var held []string
	var last input.Keysym
	for _, sym := range chord {
		if name := nameOf(sym, "ctrl alt super shift"); name != "" {
			held = append(held, name)
		} else {
			last = sym
		}
	}
	const unicodeKeys, f1, keypad0 = 0x1000000, 0xffbe, 0xffb0
	key := nameOf(last, "enter tab escape backspace delete insert home end left right up down pageup pagedown menu")
	character := rune(last &^ unicodeKeys)
	switch {
	case last >= f1 && last < f1+24:
		key = "f" + strconv.Itoa(int(last-f1+1))
	case nameOf(last, "kpenter") != "":
		key = "enter"
	case last >= keypad0 && last < keypad0+10:
		return stroke{text: strconv.Itoa(int(last - keypad0))}
	case last == 0 || last > unicode.MaxLatin1 && last < unicodeKeys || character > unicode.MaxRune:
	case len(held) == 0:
		return stroke{text: string(character)}
	case slices.Equal(held, []string{"shift"}):
		return stroke{text: string(unicode.ToUpper(character))}
	case character == ' ':
		key = "space"
	default:
		key = string(unicode.ToLower(character))
	}
	if key == "" {
		return stroke{}
	}
	order := func(name string) int { return strings.Index("ctrl alt super shift", name) }
	slices.SortFunc(held, func(a, b string) int { return order(a) - order(b) })
	return stroke{chord: strings.Join(append(slices.Compact(held), key), "+"), key: key}
}

func nameOf(sym input.Keysym, names string) string {
	for name := range strings.FieldsSeq(names) {
		if chords, _ := input.ParseKeys(name); chords[0][0] == sym {
			return name
		}
	}
	return ""
}

func (k stroke) pastes() bool { return meaning.Is(k.chord, "ctrl+v ctrl+shift+v shift+insert") }

// toBrowser reports whether the browser's own bars take the key, whatever has the keyboard.
func (k stroke) toBrowser() bool {
	return meaning.Is(k.chord, "ctrl+l alt+d f6 ctrl+f ctrl+t ctrl+w ctrl+r f5 alt+left alt+right ctrl+tab ctrl+shift+tab ctrl+pageup ctrl+pagedown") ||
		len(k.chord) == len("ctrl+1") && k.chord >= "ctrl+1" && k.chord <= "ctrl+9"
}

func (t *take) text(ctx context.Context, text string) {
	if key, ok := map[string]string{"\n": "enter", "\t": "tab"}[text]; ok {
		t.key(ctx, stroke{chord: key, key: key})
	} else {
		t.key(ctx, stroke{text: text})
	}
}

// keys notes keys that are sent together. Only the first can be seen to meet its target.
func (t *take) keys(ctx context.Context, held input.Chord, chords []input.Chord) {
	for i, chord := range chords {
		k := strokeOf(slices.Concat(held, chord))
		if last := len(t.entries) - 1; i > 0 && t.typing == nil && last >= 0 && t.entries[last].Action == "key" && k.chord != "" && t.toolbar == nil {
			t.entries[last].Key += " " + k.chord
			continue
		}
		t.key(ctx, k)
		t.lastInput = t.began
	}
}

func (t *take) key(ctx context.Context, k stroke) {
	if k == (stroke{}) {
		return
	}
	t.pressed = nil
	// Typing is not held up: only the first key of a run is looked at.
	if y := t.typing; y != nil && y.running && y.takes(k) {
		t.feed(ctx, k)
		return
	}
	if k.text != "" && (t.toolbar != nil && t.toolbar.running || t.chooser != nil && t.chooser.running) {
		return
	}
	now := t.catchUp(ctx)
	types := k.text != "" || k.pastes()
	switch {
	case t.chooser != nil:
		t.chooser.typed, t.chooser.running = t.chooser.typed || types, types
	case t.dialog != nil:
	case now.Page != nil && t.typing != nil && t.typing.kind != line && t.popupOpen(now): // A list or a calendar takes every key.
	case now.Page != nil && (k.toBrowser() || !now.Page.Focused && now.Err == nil):
		t.leave(ctx, now)
		t.useToolbar(ctx, now)
		t.toolbar.typed, t.toolbar.running = t.toolbar.typed || types, types
	case now.Window.ID == 0:
		t.followShell(now)
	default:
		t.toolbar = nil
		t.keyOn(ctx, now, now.Focused(), k)
	}
}

func (t *take) popupOpen(s *scene.Scene) bool {
	return slices.ContainsFunc(window.Stack(t.Desktop.X), func(l window.Layer) bool { return l.Popup && l.PID == s.Window.PID })
}

// keyOn notes a key that goes to the element i, or to the window for -1.
func (t *take) keyOn(ctx context.Context, now *scene.Scene, i int, k stroke) {
	if y := t.typing; y != nil && y.kind != blind && (i < 0 || now.Elements[i].Handle != y.element.Handle) {
		t.leave(ctx, now)
	}
	if t.typing == nil && i >= 0 && !now.MenuOpen() {
		t.enter(ctx, now, i, nil)
	}
	if t.typing == nil && (k.text != "" && k.text != " " || k.pastes()) {
		t.typing = &typing{entry: t.addOn(now, -1, wire.TaughtStep{}), scene: now, kind: blind}
	}
	if y := t.typing; y != nil && y.takes(k) {
		y.running = true
		t.feed(ctx, k)
		return
	} else if y != nil && y.kind == lines && meaning.Is(k.chord, "enter shift+enter") {
		y.enter = &lineBreak{t.content(ctx, y), k.chord, now}
		return
	}
	t.leave(ctx, now)
	if k.text != "" {
		k.chord = "space"
	}
	step := wire.TaughtStep{Action: "key", Key: k.chord}
	switch {
	case k.chord == "":
		return
	case i >= 0 && k.chord == "space" && meaning.Is(now.Elements[i].Role, meaning.Toggles):
		t.operate(now, i, step)
		return
	// The keyboard roams through lists and menus, and a native control cannot be given it without a click.
	case i < 0 || now.MenuOpen() || now.Elements[i].Role == "terminal",
		!meaning.Is(now.Elements[i].Role, meaning.Fields) && (now.Page == nil || !meaning.Is(now.Elements[i].Role, "button link tab file "+meaning.Toggles)):
		i = -1
	}
	t.expect(t.addOn(now, i, step), now)
}
