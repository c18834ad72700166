package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// The protocol's bits for held modifiers.
const (
	altHeld = 1 << iota
	controlHeld
	metaHeld
	shiftHeld
)

// key is a key as a page sees it: KeyboardEvent's key, code and keyCode, and what it types.
type key struct {
	name, code string
	number     int
	text       string
	modifier   int
}

// namedKey translates the keysyms that type no printable character.
func namedKey(sym input.Keysym) (key, bool) {
	const f1 = 0xffbe
	if sym >= f1 && sym < f1+24 {
		name := fmt.Sprintf("F%d", sym-f1+1)
		return key{name: name, code: name, number: 112 + int(sym-f1)}, true
	}
	plain := func(name string, number int) key { return key{name: name, code: name, number: number} }
	k, ok := map[input.Keysym]key{
		0xff08: plain("Backspace", 8), 0xff09: plain("Tab", 9), 0xff1b: plain("Escape", 27),
		0xff55: plain("PageUp", 33), 0xff56: plain("PageDown", 34), 0xff57: plain("End", 35), 0xff50: plain("Home", 36),
		0xff51: plain("ArrowLeft", 37), 0xff52: plain("ArrowUp", 38), 0xff53: plain("ArrowRight", 39), 0xff54: plain("ArrowDown", 40),
		0xff63: plain("Insert", 45), 0xffff: plain("Delete", 46), 0xff67: plain("ContextMenu", 93),
		0xff0d: {"Enter", "Enter", 13, "\r", 0}, 0xff8d: {"Enter", "NumpadEnter", 13, "\r", 0},
		0xffe1: {"Shift", "ShiftLeft", 16, "", shiftHeld}, 0xffe3: {"Control", "ControlLeft", 17, "", controlHeld},
		0xffe9: {"Alt", "AltLeft", 18, "", altHeld}, 0xffeb: {"Meta", "MetaLeft", 91, "", metaHeld},
	}[sym]
	return k, ok
}

// characterKey is the key that types a character on a US keyboard. Other characters come from no particular key.
func characterKey(r rune, shifted bool) key {
	const lower, upper = "1234567890;=,-./`[\\]' ", "!@#$%^&*():+<_>?~{|}\" "
	marks := strings.Fields("Semicolon Equal Comma Minus Period Slash Backquote BracketLeft Backslash BracketRight Quote Space")
	numbers := [...]int{186, 187, 188, 189, 190, 191, 192, 219, 220, 221, 222, 32}
	var k key
	switch i := max(strings.IndexRune(lower, r), strings.IndexRune(upper, r)); {
	case i >= 10:
		k.code, k.number = marks[i-10], numbers[i-10]
	case i >= 0:
		k.code, k.number = "Digit"+lower[i:i+1], int(lower[i])
	case r < unicode.MaxASCII:
		k.code, k.number = "Key"+string(unicode.ToUpper(r)), int(unicode.ToUpper(r))
	}
	if i := strings.IndexRune(lower, r); shifted && i >= 0 {
		r = rune(upper[i])
	} else if shifted {
		r = unicode.ToUpper(r)
	}
	k.name, k.text = string(r), string(r)
	return k
}

// keyEvents turns chords such as "ctrl+a Delete" into the protocol's events.
func keyEvents(text string) (events []cdp.Params, err error) {
	const unicodeKeys = 0x1000000
	chords, err := input.ParseKeys(text)
	for _, chord := range chords {
		var ups []cdp.Params
		held := 0
		for _, sym := range chord {
			k, named := namedKey(sym)
			if !named && sym > unicode.MaxLatin1 && (sym < unicodeKeys || sym > unicodeKeys+unicode.MaxRune) {
				return nil, fault.New(fault.InvalidArgument, "%.40q has a key that pages do not receive", text).Try("Press it with desktop_action.")
			} else if !named {
				k = characterKey(rune(sym&^unicodeKeys), held&shiftHeld != 0)
			}
			event := func(kind string) cdp.Params {
				return cdp.Params{"type": kind, "key": k.name, "code": k.code, "windowsVirtualKeyCode": k.number, "modifiers": held}
			}
			ups = append(ups, event("keyUp"))
			held |= k.modifier
			down := event("rawKeyDown")
			if k.text != "" && held&^shiftHeld == 0 {
				down["type"], down["text"] = "keyDown", k.text
			}
			events = append(events, down)
		}
		slices.Reverse(ups)
		events = append(events, ups...)
	}
	return events, err
}

// strike presses keys in whatever has the page's focus.
func (t *tab) strike(ctx context.Context, keys string) error {
	events, err := keyEvents(keys)
	if err != nil {
		return err
	}
	for i, event := range events {
		err := t.wait(ctx, limits.BrowserAnswer, t.session.Start("Input.dispatchKeyEvent", event), nil)
		if err != nil {
			for _, up := range events[i+1:] { // The page must not believe that a key is still down.
				if up["type"] != "keyUp" {
					break
				}
				t.session.Start("Input.dispatchKeyEvent", up)
			}
			return err
		}
	}
	return nil
}

func (a *action) press(ctx context.Context) (err error) {
	if a.Ref+a.Selector != "" {
		err = a.onTarget(ctx, func() error {
			_, _, err := a.target.aim(ctx, need{Enabled: true}, ask(nil, "focus", a.target.id))
			return err
		})
	} else {
		var shown surface
		if err = a.tab.onTop(ctx, func(d *document) error { return d.run(ctx, ask(&shown, "surface")) }); err == nil && !shown.Focused {
			err = a.tab.raise(ctx)
		}
	}
	if err != nil {
		return err
	}
	a.began, a.sent = time.Now(), true
	return a.tab.strike(ctx, a.Key)
}
