package input

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Keysym is X's number for the meaning of a key.
type Keysym uint32

// Chord is keys that go down in order and come up in reverse.
type Chord []Keysym

const (
	keyTab      Keysym = 0xff09
	keyReturn   Keysym = 0xff0d
	keyKeypad0  Keysym = 0xffb0
	keyF1       Keysym = 0xffbe
	keyShift    Keysym = 0xffe1
	keyControl  Keysym = 0xffe3
	keyCapsLock Keysym = 0xffe5
	keyAlt      Keysym = 0xffe9
	keySuper    Keysym = 0xffeb
	keyAltGr    Keysym = 0xfe03
	// unicodeKeys is added to a character outside Latin-1 to make its keysym.
	unicodeKeys Keysym = 0x1000000
)

// names holds X's, the web's and everyday names of keys, in lower case and without underscores.
var names = map[string]Keysym{
	"ctrl": keyControl, "control": keyControl, "controll": keyControl, "controlr": keyControl + 1, //nolint:misspell // Control_L
	"shift": keyShift, "shiftl": keyShift, "shiftr": keyShift + 1,
	"alt": keyAlt, "option": keyAlt, "altl": keyAlt, "altr": keyAlt + 1, "altgr": keyAltGr, "isolevel3shift": keyAltGr,
	"super": keySuper, "superl": keySuper, "superr": keySuper + 1, "meta": keySuper, "metal": keySuper,
	"win": keySuper, "windows": keySuper, "cmd": keySuper, "command": keySuper,

	"enter": keyReturn, "return": keyReturn, "tab": keyTab, "isolefttab": 0xfe20, "esc": 0xff1b, "escape": 0xff1b,
	"backspace": 0xff08, "delete": 0xffff, "del": 0xffff, "insert": 0xff63, "ins": 0xff63, "home": 0xff50, "end": 0xff57,
	"left": 0xff51, "up": 0xff52, "right": 0xff53, "down": 0xff54,
	"arrowleft": 0xff51, "arrowup": 0xff52, "arrowright": 0xff53, "arrowdown": 0xff54,
	"pageup": 0xff55, "pgup": 0xff55, "prior": 0xff55, "pagedown": 0xff56, "pgdn": 0xff56, "pgdown": 0xff56, "next": 0xff56,
	"capslock": keyCapsLock, "numlock": 0xff7f, "scrolllock": 0xff14, "pause": 0xff13, "break": 0xff6b,
	"print": 0xff61, "printscreen": 0xff61, "prtsc": 0xff61, "menu": 0xff67, "contextmenu": 0xff67,
	"kpenter": 0xff8d, "kpmultiply": 0xffaa, "kpadd": 0xffab, "kpsubtract": 0xffad, "kpdecimal": 0xffae, "kpdivide": 0xffaf,
	"xf86back": 0x1008ff26, "browserback": 0x1008ff26, "xf86forward": 0x1008ff27, "browserforward": 0x1008ff27,

	"space": ' ', "spacebar": ' ', "exclam": '!', "quotedbl": '"', "numbersign": '#', "dollar": '$', "percent": '%',
	"ampersand": '&', "apostrophe": '\'', "quote": '\'', "parenleft": '(', "parenright": ')', "asterisk": '*', "plus": '+',
	"comma": ',', "minus": '-', "hyphen": '-', "dash": '-', "period": '.', "dot": '.', "slash": '/', "colon": ':',
	"semicolon": ';', "less": '<', "equal": '=', "equals": '=', "greater": '>', "question": '?', "at": '@',
	"bracketleft": '[', "backslash": '\\', "bracketright": ']', "asciicircum": '^', "underscore": '_', "grave": '`',
	"backquote": '`', "backtick": '`', "braceleft": '{', "bar": '|', "braceright": '}', "asciitilde": '~', "tilde": '~',
}

func (k Keysym) isModifier() bool {
	const lastModifier = 0xffee
	return k == keyAltGr || k >= keyShift && k <= lastModifier && k != keyCapsLock
}

// KeysymOf returns the key that types a character, and false for a control character that has none.
func KeysymOf(r rune) (Keysym, bool) {
	switch {
	case r == '\n':
		return keyReturn, true
	case r == '\t':
		return keyTab, true
	case unicode.IsControl(r):
		return 0, false
	case r <= unicode.MaxLatin1:
		return Keysym(r), true
	}
	return unicodeKeys + Keysym(r), true
}

func lookUp(name string) (Keysym, bool) {
	if r, size := utf8.DecodeRuneInString(name); size == len(name) {
		sym, ok := KeysymOf(r)
		return sym, ok && r != utf8.RuneError
	}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	for n := range 24 {
		if name == "f"+strconv.Itoa(n+1) {
			return keyF1 + Keysym(n), true
		}
		if n < 10 && name == "kp"+strconv.Itoa(n) {
			return keyKeypad0 + Keysym(n), true
		}
	}
	sym, ok := names[name]
	return sym, ok
}

// ParseKeys reads chords such as "ctrl+shift+t", separated by spaces. Names may be in any letter case.
// A letter after a modifier means its key, so "ctrl+A" does not add Shift.
func ParseKeys(text string) ([]Chord, error) {
	words := strings.Fields(strings.ReplaceAll(text, " + ", "+"))
	if len(words) == 0 {
		words = []string{text} // The space bar, Tab and Enter can be given as themselves.
	}
	chords := make([]Chord, len(words))
	for i, word := range words {
		for rest, more := word, true; more; {
			var name string
			name, rest, more = cutName(rest)
			if len(chords[i]) > 0 {
				name = strings.ToLower(name)
			}
			sym, ok := lookUp(name)
			if !ok {
				return nil, fault.New(fault.InvalidArgument, "%.40q in %.80q is not a key", name, text).
					Try("Use one character or a name such as enter, tab, escape, backspace, delete, up, pagedown, home or f5, joined to ctrl, shift, alt or super by +. For text, use the action type.")
			}
			if !slices.Contains(chords[i], sym) {
				chords[i] = append(chords[i], sym)
			}
		}
	}
	return chords, nil
}

// cutName takes the first name from a chord. Its first character is never a separator, which lets "+" and "-" be keys.
func cutName(chord string) (name, rest string, more bool) {
	for i := 1; i < len(chord); i++ {
		if chord[i] == '+' || chord[i] == '-' && names[strings.ToLower(chord[:i])].isModifier() {
			return chord[:i], chord[i+1:], true
		}
	}
	return chord, "", false
}

// ParseModifiers reads a list of modifiers' names.
func ParseModifiers(list []string) (Chord, error) {
	var all Chord
	for _, name := range list {
		chords, _ := ParseKeys(name)
		keys := slices.Concat(chords...)
		if len(keys) == 0 || slices.ContainsFunc(keys, func(k Keysym) bool { return !k.isModifier() }) {
			return nil, fault.New(fault.InvalidArgument, "%.40q is not a modifier", name).Try("Use ctrl, shift, alt or super.")
		}
		all = append(all, keys...)
	}
	return all, nil
}
