package manifest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const sample = `packages = ["nodejs", "npm"]
setup = """
npm ci
npm run build"""
ports = [3000]
url = "/login"
run = "npm start"
`

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := Manifest{Packages: []string{"nodejs", "npm"}, AllowHosts: []string{}, App: wire.App{
		Setup: []string{"npm ci\nnpm run build"}, Run: map[string]string{"app": "npm start"}, Ports: []uint16{3000}, URL: "http://localhost:3000/login",
	}}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	change := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }
	for name, text := range map[string]string{
		"clean": sample, "BOM": "\ufeff" + sample, "UTF-16": wide, "CRLF": change("\n", "\r\n"),
		"single values": change("[3000]", `"3000"`, `["nodejs", "npm"]`, `"nodejs npm"`),
		"a table":       change("run =", "[run]\napp ="), "no scheme": change("/login", "localhost:3000/login"), "a port twice": change("[3000]", "[3000, 3000]"),
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n\nport = 3000":                 `line 3: unknown key "port"`,
		"ports = [1]\n[env]\nA = 1":       `line 2: unknown key "env"`,
		"\nports = [70000]":               `line 2: "ports" holds "70000"`,
		"ports = ['8080:3000']":           `"8080:3000", which is not a port`,
		"[run]\nweb = 'a'\nurl = '/'":     `line 3: "url" stands below [run]`,
		"[run]\ndesktop = 'a'":            `line 2: "desktop" cannot name`,
		"[run]\nweb = ['npm', 'start']":   `line 2: "web" takes text`,
		"\nrun = “npm start”":             "line 2",
		"url = 'file:///etc/passwd'":      "not the address of a web page",
		"\nrun = 'npm\u00a0start'":        "line 2 holds a no-break space",
		"[run]\nweb = ''":                 "has no command",
		"network = 'host'":                `cannot be "host"`,
		"packages = ['a;b']":              "not the name of a Debian package",
		strings.Repeat("# long\n", 10000): "larger than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || fault.From(err).Hint == "" {
			t.Errorf("%.40q gave %v, want %s", text, err, want)
		}
	}
}

func TestALinkOutOfTheWorktreeIsNotRead(t *testing.T) {
	dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(outside, []byte("canary = 1"), 0o600); err != nil || os.Symlink(outside, filepath.Join(dir, Name)) != nil {
		t.Fatal("no fixture", err)
	}
	if _, err := Load(dir); err == nil || strings.Contains(err.Error(), "canary") {
		t.Error(err)
	}
}

func TestAnyValueIsReadOrExplained(t *testing.T) {
	value := rapid.SampledFrom([]string{"1", "-1", "1.5", "true", "'a'", "''", "[]", "[[1]]", "[1, 'a']", "{a = 1}", "{a = 'b'}", "1979-05-27", `"\u0000"`, "["})
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(strings.Split(keys, ", ")), 1, 3).Draw(t, "keys") {
			text.WriteString(key + " = " + value.Draw(t, key) + "\n")
		}
		if _, err := Parse([]byte(text.String())); err != nil && (!fault.Is(err, fault.InvalidArgument) || !strings.HasPrefix(err.Error(), Name)) {
			t.Fatal(err)
		}
	})
}
