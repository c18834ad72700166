package recorder

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/blank"
)

// typed is a memory in which some texts were on screen, and then a value was typed.
func typed(text string, before ...string) *memory {
	m := &memory{seen: map[string]int{}, values: []*value{{name: "v", text: text}}}
	for _, text := range before {
		m.meet(text)
	}
	m.clock++
	return m
}

func TestAValueIsHiddenInAnySpelling(t *testing.T) {
	spellings := []func(string) string{
		strings.Clone, strings.ToUpper, strings.ToLower, url.QueryEscape, url.PathEscape,
		func(s string) string { return url.QueryEscape(url.PathEscape(s)) },
		func(s string) string { return url.PathEscape(strings.ToUpper(s)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[k-z]{2}[0-9]( ?[k-zK-ZéЖ测&/.+{]){3,12}`).Draw(t, "value")
		around := rapid.StringMatching(`[a-j /{}]{0,8}`)
		before, after := around.Draw(t, "before"), around.Draw(t, "after")
		text := before + rapid.SampledFrom(spellings).Draw(t, "spelling")(secret) + after
		hidden := typed(secret, text).hide(text, place{when: 1, picked: rapid.Bool().Draw(t, "picked")})
		rest := blank.Fill(hidden, func(string) string { return "" })
		if len(blank.Names(hidden)) != 1 || strings.Trim(rest, "abcdefghij /{}[…]") != "" {
			t.Fatalf("%q became %q", text, hidden)
		}
	})
}

func TestATextWithoutAValueComesBackAsItWas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-j {}v]{0,20}`).Draw(t, "text")
		if hidden := typed("xyz 123").hide(text, place{when: 1}); blank.Fill(hidden, func(string) string { return "?" }) != text {
			t.Fatalf("%q became %q", text, hidden)
		}
	})
}

func TestEchoesAreToldFromChance(t *testing.T) {
	for _, c := range []struct {
		m          *memory
		text, want string
		picked     bool
	}{
		{typed("note", "Save note"), "Save note", "Save note", false},
		{typed("acme", "Open ACME", "Open Beta"), "Open ACME", "Open {{v}}", false},
		{typed("test"), "Latest", "Latest", false},
		{typed("2"), "Step 2", "Step 2", false},
		{typed("17"), "17", "{{v}}", true},
		{typed("17"), "117", "117", true},
		{typed("Ber"), "Berlin", "{{v}}[…]", true},
		{typed("Save the whales"), "Save", "Save", false},
		{typed("Wellington"), "Results for “Welli”", "Results for “{{v}}”", false},
		{typed("A very long title indeed"), "Edit A very long t…", "Edit {{v}}…", false},
		{typed("first line\nsecond line"), "Note: Second line", "Note: {{v}}", false},
	} {
		if got := c.m.hide(c.text, place{when: 1, picked: c.picked}); got != c.want {
			t.Errorf("after typing %q, %q became %q, want %q", c.m.values[0].text, c.text, got, c.want)
		}
	}
}

func TestAnAddressLosesWhatMayBePrivate(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:word@a.test/@b?token=1#access=2": "https://a.test/@b",
		"http://a.test/#/orders/new?name=x":          "http://a.test/#/orders/new",
		"data:text/html,<a href=http://x>":           "about:blank",
	} {
		if got := scene.Address(address); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}
