package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const label = "[secret:key]"

func maskOf(value string) *Mask {
	m := new(Mask)
	m.add("key", value)
	return m
}

func inJSON(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted[1 : len(quoted)-1])
}

var values = rapid.StringMatching(`[A-Z][a-z0-9 "'<>&%\\/+é😀]{8,40}[A-Z]`)

func TestEveryEscapedFormIsMasked(t *testing.T) {
	escapes := []func(string) string{strings.Clone, inJSON, url.QueryEscape, url.PathEscape, html.EscapeString, func(s string) string { return inJSON(inJSON(s)) }}
	rapid.Check(t, func(t *rapid.T) {
		value := values.Draw(t, "value")
		m := maskOf(value)
		for _, escape := range escapes {
			if got := m.Text("(" + escape(value) + ")" + escape(value)); got != "("+label+")"+label || m.Text(got) != got {
				t.Fatalf("%q became %q", escape(value), got)
			}
		}
		user := rapid.StringMatching(`[a-z]{0,5}`).Draw(t, "user")
		if got := m.Text(base64.StdEncoding.EncodeToString([]byte(user + value))); !strings.Contains(got, label) {
			t.Fatalf("its base64 became %q", got)
		}
	})
}

func TestBothSidesOfACutAreMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		characters := []rune(values.Draw(t, "value"))
		m, escaped := maskOf(string(characters)), url.QueryEscape(string(characters))
		least, most := url.QueryEscape(string(characters[:shortestPart])), url.QueryEscape(string(characters[:len(characters)-shortestPart]))
		at := rapid.IntRange(len(least), len(most)).Draw(t, "cut")
		head, tail := "("+escaped[:at], escaped[at:]+")"
		first, second := Hide(m, wire.Content{Text: &head, Truncated: true}), Hide(m, wire.Content{Text: &tail, Offset: 9})
		const mark = "\n[... 12 bytes cut ...]\n"
		if *first.Text != "("+label || *second.Text != label+")" || m.Text(head+mark+tail) != "("+label+mark+label+")" {
			t.Fatalf("%q and %q became %q and %q", head, tail, *first.Text, *second.Text)
		}
	})
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	m := maskOf("password-123")
	for text, want := range map[string]string{"Enter password": "Enter password", "123 Main St": "123 Main St", "a passw…": "a " + label + "…"} {
		if got := m.Text(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestHidingCopiesAValue(t *testing.T) {
	type inner struct{ Note string }
	type outer struct {
		inner
		List  []string
		Value any
	}
	m, original := maskOf("4711"), outer{inner{"4711"}, []string{"4711"}, map[string]any{"4711": 4711.0, "n": 5.0}}
	got, _ := json.Marshal(Hide[any](m, original))
	if want := strings.ReplaceAll(`{"Note":"L","List":["L"],"Value":{"L":"L","n":5}}`, `"L"`, `"`+label+`"`); string(got) != want || original.List[0] != "4711" {
		t.Errorf("%v became %s", original, got)
	}
	if err := m.Error(fault.New(fault.Timeout, "4711")); err.Error() != label || !fault.Is(err, fault.Timeout) {
		t.Errorf("the error became %v", err)
	}
}

func TestASiteAdmitsOnlyItsOrigins(t *testing.T) {
	for site, origins := range map[string][2]string{
		"Example.com.": {"https://example.com https://example.com:8443",
			"http://example.com https://www.example.com https://example.com.evil.test https://myexample.com ftp://example.com file:// null"},
		"*.example.com":                  {"https://a.example.com https://a.b.example.com", "https://example.com https://aexample.com http://a.example.com"},
		"example.com:443":                {"https://example.com", "https://example.com:8443 http://example.com:443"},
		"http://me:pw@router.lan/in?a=b": {"http://router.lan https://router.lan", "http://a.router.lan"},
		"localhost:3000":                 {"http://localhost:3000", "http://localhost:3001 http://localhost http://127.0.0.1:3000"},
		"https://localhost":              {"https://localhost:8443", "http://localhost"},
		"::1":                            {"http://[::1]:3000", "http://[::2]"},
		"bücher.example":                 {"https://xn--bcher-kva.example", "https://bucher.example"},
	} {
		s, err := Parse("key", apitype.NewSecret{Value: "value", Sites: []string{site}})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := parseSite(s.Sites[0].String()); err != nil || again != s.Sites[0] {
			t.Errorf("%s reads back as %v (%v)", site, again, err)
		}
		for i, list := range origins {
			for origin := range strings.FieldsSeq(list) {
				if err := s.ForOrigin(origin); (err == nil) != (i == 0) {
					t.Errorf("%s and %s: %v", site, origin, err)
				}
			}
		}
	}
}

func TestBadSecretsAreRefusedWithoutTheirValue(t *testing.T) {
	bad := []apitype.NewSecret{
		{Value: "hunter2"}, {Value: "hunter2", Apps: []string{"Chromium"}}, {Value: "abc", Apps: []string{"a"}},
		{Value: "hunter2\x00", Apps: []string{"a"}}, {Value: strings.Repeat("hunter2", 2000), Apps: []string{"a"}},
	}
	for _, site := range []string{"", "*", "*.com", "*.github.io", "*.10.0.0.1", "a b", "ftp://example.com", "example.com:0", "example.com:x", "me:hunter2@"} {
		bad = append(bad, apitype.NewSecret{Value: "hunter2", Sites: []string{site}})
	}
	for _, given := range bad {
		if _, err := Parse("key", given); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60v: %v", given, err)
		}
	}
}
