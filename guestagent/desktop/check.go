package desktop

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// signatures gives the arguments that each action needs and those that it may have.
// Any action may also have screenshot and waitFor, and with that, ms.
var signatures = map[string]struct{ needs, takes string }{
	wire.ActionClick:          {"", "x y ref button clicks modifiers"},
	wire.ActionMove:           {"", "x y ref modifiers"},
	wire.ActionDrag:           {"toX toY", "x y ref button modifiers"},
	wire.ActionScroll:         {"direction", "x y ref steps modifiers"},
	wire.ActionMouseDown:      {"", "x y ref button modifiers"},
	wire.ActionMouseUp:        {"", "x y ref button modifiers"},
	wire.ActionType:           {"", "text secret x y ref"},
	wire.ActionKey:            {"key", "modifiers steps"},
	wire.ActionHoldKey:        {"key ms", "modifiers"},
	wire.ActionWait:           {"", "ms"},
	wire.ActionFocusWindow:    {"window", ""},
	wire.ActionClipboardRead:  {"", ""},
	wire.ActionClipboardWrite: {"text", ""},
}

var (
	buttons = map[string]input.Button{
		"": input.Left, "left": input.Left, "middle": input.Middle, "right": input.Right, "back": input.Back, "forward": input.Forward,
	}
	wheel = map[string]input.Button{"up": input.WheelUp, "down": input.WheelDown, "left": input.WheelLeft, "right": input.WheelRight}
)

// plan is an action that has been checked, with its points in screen pixels.
type plan struct {
	wire.Action
	at, to    *wire.Point
	button    input.Button
	modifiers input.Chord
	chords    []input.Chord
	text      string
	secret    *wire.Secret
	replace   bool
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgument, format, args...)
}

// check does everything that can refuse an action without looking at the desktop.
func check(a wire.Action, view wire.View) (p plan, err error) {
	if err := checkSignature(a); err != nil {
		return p, err
	}
	p = plan{Action: a, button: buttons[a.Button]}
	if a.Action == wire.ActionScroll {
		p.button = wheel[a.Direction]
	}
	if p.button == 0 {
		return p, invalid("%.40q is not a button or a direction", cmp.Or(a.Button, a.Direction)).Try("Use one that the tool's schema lists.")
	}
	if p.at, err = checkPoint(a.X, a.Y, view); err != nil {
		return p, err
	}
	if p.to, err = checkPoint(a.ToX, a.ToY, view); err != nil {
		return p, err
	}
	if p.at != nil && a.Ref != "" {
		return p, invalid("both a ref and a point were given").Try("Give either ref, or x and y.")
	}
	if a.Action == wire.ActionMove && p.at == nil && a.Ref == "" {
		return p, invalid("move needs a place to go").Try("Give x and y, or ref.")
	}
	if p.modifiers, err = input.ParseModifiers(a.Modifiers); err != nil {
		return p, err
	}
	if a.Key != "" {
		if p.chords, err = input.ParseKeys(a.Key); err != nil {
			return p, err
		}
		if a.Action == wire.ActionHoldKey && len(p.chords) > 1 {
			return p, invalid("hold_key holds one chord, and %.80q is a sequence", a.Key).Try("Join keys that are held together by +.")
		}
	}
	if a.Text != nil {
		p.text, err = checkText(a.Action, *a.Text)
	}
	return p, err
}

func checkSignature(a wire.Action) error {
	signature, ok := signatures[a.Action]
	if !ok {
		return invalid("%.40q is not an action", a.Action).Try("Use one that the tool's schema lists.")
	}
	needs := strings.Fields(signature.needs)
	takes := append(slices.Clone(needs), strings.Fields(signature.takes)...)
	hint := a.Action + " takes " + strings.Join(append(takes, "waitFor", "screenshot"), ", ") + "."
	for _, argument := range []struct {
		name  string
		given bool
	}{
		{"x", a.X != nil}, {"y", a.Y != nil}, {"ref", a.Ref != ""}, {"toX", a.ToX != nil}, {"toY", a.ToY != nil},
		{"button", a.Button != ""}, {"clicks", a.Clicks != 0}, {"modifiers", len(a.Modifiers) > 0},
		{"direction", a.Direction != ""}, {"steps", a.Steps != 0}, {"key", a.Key != ""}, {"window", strings.TrimSpace(a.Window) != ""},
		{"secret", a.Secret != ""},
		// An empty text clears the clipboard, and is otherwise no text.
		{"text", a.Text != nil && (*a.Text != "" || a.Action == wire.ActionClipboardWrite)},
		{"ms", a.Ms != nil && (a.WaitFor == "" || a.Action == wire.ActionHoldKey)},
	} {
		if argument.given && !slices.Contains(takes, argument.name) {
			return invalid("%s does not take %s", a.Action, argument.name).Try("%s", hint)
		}
		if !argument.given && slices.Contains(needs, argument.name) {
			return invalid("%s needs %s", a.Action, argument.name).Try("%s", hint)
		}
	}
	if a.Action == wire.ActionType && (a.Text != nil && *a.Text != "") == (a.Secret != "") {
		return invalid("type needs text or secret, and not both").Try("%s", hint)
	}
	return nil
}

func checkPoint(x, y *int, view wire.View) (*wire.Point, error) {
	if x == nil && y == nil {
		return nil, nil
	}
	if x == nil || y == nil {
		return nil, invalid("only one coordinate of a point was given").Try("Give both x and y.")
	}
	if *x < 0 || *y < 0 || *x >= view.Shot.Width || *y >= view.Shot.Height {
		return nil, invalid("(%d, %d) is off the screen, whose screenshots are %dx%d", *x, *y, view.Shot.Width, view.Shot.Height).
			Try("Use x from 0 to %d and y from 0 to %d. To reach more of a page, scroll.", view.Shot.Width-1, view.Shot.Height-1)
	}
	return new(view.ToScreen(wire.Point{X: *x, Y: *y})), nil
}

func checkText(action, text string) (string, error) {
	if action == wire.ActionClipboardWrite {
		if len(text) > limits.ClipboardBytes {
			return "", fault.New(fault.TooLarge, "the text has %d bytes, and the clipboard takes %d", len(text), limits.ClipboardBytes).
				Try("Write it to a file with files_write.")
		}
		return text, nil
	}
	if n := utf8.RuneCountInString(text); n > limits.TypeCharacters {
		return "", fault.New(fault.TooLarge, "the text has %d characters, and one action types at most %d", n, limits.TypeCharacters).
			Try("Use clipboard_write and paste it, or files_write.")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return text, input.CheckText(text)
}

// duration is the action's ms, or the default.
func (p plan) duration(otherwise time.Duration) time.Duration {
	if p.Ms == nil {
		return otherwise
	}
	return time.Duration(*p.Ms) * time.Millisecond
}

// onScreen returns the action with its points, including that of its ref, in screen pixels.
func (p plan) onScreen() wire.Action {
	a := p.Action
	if p.at != nil {
		a.X, a.Y = &p.at.X, &p.at.Y
	}
	if p.to != nil {
		a.ToX, a.ToY = &p.to.X, &p.to.Y
	}
	return a
}
