package clientconfig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

var entry = Entry{Key: "k", Command: "c"}

func install(t *testing.T, client, before string) (string, error) {
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	checked := Check(client, path)
	err := Install(client, path, entry)
	if (checked == nil) != (err == nil) {
		t.Errorf("%q: Check gave %v, and Install %v", before, checked, err)
	}
	after, _ := os.ReadFile(path)
	return string(after), err
}

func TestInstallKeepsTheRestOfTheFile(t *testing.T) {
	const added = "\"k\": {\n\t\t\t\"command\": \"c\",\n\t\t\t\"args\": []\n\t\t}"
	const table = "[mcp_servers.k]\ncommand = \"c\"\nargs = []\n"
	whole, _ := Render("generic", entry)
	for _, c := range []struct{ client, before, want string }{
		{"generic", "", whole},
		{"generic", "// mine", "// mine\n" + whole},
		{"generic", "{\n\t\"mcpServers\": {}\n}", "{\n\t\"mcpServers\": {\n\t\t" + added + "\n\t}\n}"},
		{"generic", "{\n\t\"mcpServers\": null\n}", "{\n\t\"mcpServers\": {\n\t\t" + added + "\n\t}\n}"},
		{"generic", "{\n\t\"mcpServers\": {\n\t\t\"k\": 1\n\t}\n}", "{\n\t\"mcpServers\": {\n\t\t" + added + "\n\t}\n}"},
		{"generic", "{\n\t\"z\": \"http://x,}\" // é, }\n}\n", "{\n\t\"z\": \"http://x,}\", // é, }\n\t\"mcpServers\": {\n\t\t" + added + "\n\t}\n}\n"},
		{"generic", "{\n\t\"mcpServers\": {\n\t\t\"b\": [1,], /* \" */\n\t},\n}", "{\n\t\"mcpServers\": {\n\t\t\"b\": [1,], /* \" */\n\t\t" + added + ",\n\t},\n}"},
		{"codex", "", table},
		{"codex", "# mine\n[mcp_servers.b]\ncommand = 'b'\nurl = 'x'", "# mine\n[mcp_servers.b]\ncommand = 'b'\nurl = 'x'\n\n" + table},
		{"codex", "a = 1\n" + table, "a = 1\n" + table},
		{"codex", "mcp_servers = { b = {} }\n", "mcp_servers = { k = { command = \"c\", args = [] }, b = {} }\n"},
	} {
		if got, err := install(t, c.client, c.before); err != nil || got != c.want {
			t.Errorf("%q: got %q, %v", c.before, got, err)
		}
		windows := func(s string) string { return byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n") }
		if got, err := install(t, c.client, windows(c.before)); strings.Contains(c.before, "\n") && (err != nil || got != windows(c.want)) {
			t.Errorf("%q from Windows: got %q, %v", c.before, got, err)
		}
	}
}

func TestABrokenFileIsRefusedUntouched(t *testing.T) {
	for _, c := range []struct{ client, text, why string }{
		{"generic", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{"generic", "{\n/* open", "line 2"},
		{"generic", "\n[]", "line 2"},
		{"vscode", "{\n\"servers\": []}", "line 2"},
		{"cursor", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"codex", "a = 1\nb = \n", "line 2"},
		{"codex", "mcp_servers = 3", "not a table"},
	} {
		if got, err := install(t, c.client, c.text); got != c.text || !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), c.why) {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestInstallKeepsALinkAndAMode(t *testing.T) {
	dir := t.TempDir()
	path, real := filepath.Join(dir, "link"), filepath.Join(dir, "real")
	if os.WriteFile(real, nil, 0o600) != nil || os.Symlink("real", path) != nil || Install("cursor", path, entry) != nil {
		t.Fatal("cannot install")
	}
	info, _ := os.Stat(real)
	if target, _ := os.Readlink(path); target != "real" || info.Mode() != 0o600 || info.Size() == 0 {
		t.Errorf("the link leads to %q, which is %v with %d bytes", target, info.Mode(), info.Size())
	}
}

func TestAnyEntrySurvivesBothFormats(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := Entry{Key(rapid.String().Draw(t, "name"), "0123456789abcdef"), rapid.String().Draw(t, "command"), rapid.SliceOfN(rapid.String(), 1, 3).Draw(t, "args")}
		if !regexp.MustCompile(`^computer-[a-z0-9-]*-0123456789ab$`).MatchString(e.Key) || len(e.Key+"__")+18 > 60 {
			t.Fatalf("the key is %q", e.Key)
		}
		var parsed map[string]map[string]server
		text, err := Render("vscode", e)
		if err != nil || json.Unmarshal([]byte(text), &parsed) != nil || !reflect.DeepEqual(parsed["servers"][e.Key], server{"stdio", e.Command, e.Args}) {
			t.Fatalf("got %s, %v", text, err)
		}
		if text, err = Render("codex", e); err != nil || !holds(text, e) {
			t.Fatalf("got %s, %v", text, err)
		}
	})
}
