package input

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func TestParseKeys(t *testing.T) {
	for text, want := range map[string][]Chord{
		"Return":        {{keyReturn}},
		"A":             {{'A'}},
		"CTRL+A":        {{keyControl, 'a'}},
		"ctrl + c":      {{keyControl, 'c'}},
		"Ctrl-Shift-T":  {{keyControl, keyShift, 't'}},
		"ctrl+-":        {{keyControl, '-'}},
		"ctrl++":        {{keyControl, '+'}},
		"+":             {{'+'}},
		" ":             {{' '}},
		"ctrl+a Delete": {{keyControl, 'a'}, {0xffff}},
		"F12 KP_7 ж":    {{0xffc9}, {0xffb7}, {0x1000436}},
		"nosuchkey":     nil,
		"ctrl+":         nil,
		"f25":           nil,
		"a-b":           nil,
		"":              nil,
		"\x1b":          nil,
	} {
		got, err := ParseKeys(text)
		if !reflect.DeepEqual(got, want) || fault.Is(err, fault.InvalidArgument) != (want == nil) {
			t.Errorf("%q gave %x, %v; want %x", text, got, err, want)
		}
	}
}

func TestAnyChordOfKnownKeysParses(t *testing.T) {
	keys := maps.Clone(names)
	for _, r := range "az09+-_=,./\\'éж测" {
		keys[string(r)], _ = KeysymOf(r)
	}
	name := rapid.SampledFrom(slices.Sorted(maps.Keys(keys)))
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfNDistinct(name, 1, 4, func(n string) Keysym { return keys[n] }).Draw(t, "keys")
		var want Chord
		for i, part := range parts {
			want = append(want, keys[part])
			if _, named := names[part]; named && rapid.Bool().Draw(t, "upper") {
				parts[i] = strings.ToUpper(part)
			}
		}
		if got, err := ParseKeys(strings.Join(parts, "+")); !reflect.DeepEqual(got, []Chord{want}) {
			t.Fatalf("got %x, %v; want %x", got, err, want)
		}
	})
}

func TestAnyTextParsesOrIsRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chords, err := ParseKeys(rapid.OneOf(rapid.String(), rapid.StringMatching(`(ctrl|a|[-+_ ]){0,6}`)).Draw(t, "text"))
		usable := len(chords) > 0 && !slices.ContainsFunc(chords, func(c Chord) bool { return len(c) == 0 || slices.Contains(c, 0) })
		if usable == fault.Is(err, fault.InvalidArgument) {
			t.Fatalf("got %x and %v", chords, err)
		}
	})
}

func TestEveryPlannedKeysymCanBeTyped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &keymap{layout: map[Keysym]stroke{1: {code: 1}}}
		for code := range rapid.IntRange(1, 5).Draw(t, "spares") {
			m.spares = append(m.spares, spare{code: byte(100 + code)})
		}
		for syms := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 14), func(n int) Keysym { return Keysym(n) }), 1, 80).Draw(t, "text"); len(syms) > 0; {
			perKey := rapid.IntRange(1, 2).Draw(t, "perKey")
			n, changes := m.plan(syms, perKey)
			if n == 0 {
				t.Fatal("no progress")
			}
			m.record(changes)
			for _, sym := range syms[:n] {
				if key, ok := m.find(sym); !ok || perKey == 1 && key.shifted {
					t.Fatalf("%d is at %+v (%v) in %v", sym, key, ok, m.spares)
				}
			}
			syms = syms[n:]
		}
	})
}
