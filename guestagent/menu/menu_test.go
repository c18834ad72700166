package menu

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func TestCommand(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_DATA_DIRS", dir)
	const head = "# A comment\r\n[Desktop Entry]\r\nType=Application\r\n"
	for name, text := range map[string]string{
		"applications/org.example.Viewer.desktop": head + "Name=Picture Viewer\nExec=viewer %U\n[Desktop Action shell]\nExec=sh\n",
		"applications/a-settings.desktop":         head + "Exec=viewer --preferences\n",
		"applications/wrapped.desktop":            head + `Exec = env "A=b \\"c\\"" /opt/app 5%%`,
		"applications/python.desktop":             head + "Exec=python\nTerminal=true\n",
		"applications/term.desktop":               head + "Exec=term\nCategories=System;TerminalEmulator;\n",
		"applications/helper.desktop":             head + "Exec=helper %f\nNoDisplay=true\n",
		"applications/empty.desktop":              head,
		"a b.png":                                 "",
	} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	picture := filepath.Join(dir, "a b.png")
	for _, c := range [][2][]string{
		{{"viewer", picture, dir}, {"viewer", picture, dir}},
		{{"picture viewer", "https://example.com/"}, {"viewer", "https://example.com/"}},
		{{"wrapped"}, {"env", `A=b "c"`, "/opt/app", "5%"}},
		{{"http://example.com/?a=$(b)"}, {"xdg-open", "http://example.com/?a=$(b)"}},
	} {
		if got, err := Command(c[0][0], c[0][1:]); !slices.Equal(got, c[1]) {
			t.Errorf("%q gives %q, %v", c[0], got, err)
		}
	}
	for _, asked := range [][]string{
		{"sh"}, {"env"}, {"python"}, {"term"}, {"helper"}, {"empty"}, {"/tmp/viewer"}, {"file:///etc"}, {"ssh://example.com"},
		{"viewer", "-e"}, {"viewer", "a b.png"}, {"viewer", "/bin/sh"}, {"viewer", dir + "/applications/term.desktop"}, {"viewer", dir + "/missing"},
	} {
		if got, err := Command(asked[0], asked[1:]); !fault.Is(err, fault.Forbidden) {
			t.Errorf("%q gives %q, %v", asked, got, err)
		}
	}
	if _, err := Command("wrapped", []string{picture}); !fault.Is(err, fault.InvalidArgument) {
		t.Errorf("a document for a program that takes none gives %v", err)
	}
}
