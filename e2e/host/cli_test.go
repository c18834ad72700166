package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestWrongUsageExitsWithTwo(t *testing.T) {
	c := harness.NewCatalog(t)
	for _, line := range []string{"bogus", "list extra", "list --bogus", "init", "init --name ../x", "init --name a --screen big", "init --name a --cpus many",
		"connection", "connection create x", "connection create x --access work --client bogus", "use", "mcp", "call computer_info {"} {
		out := c.Run(append(strings.Fields(line), "--json")...)
		var f harness.Failure
		if json.Unmarshal([]byte(out.Stdout), &f) != nil || out.Status != 2 || f.Error != "invalid_argument" || f.Hint == "" {
			t.Error(out)
		}
	}
	if out := c.Run("status"); out.Status != 1 || out.Stdout != "" || !strings.Contains(out.Stderr, "computer-mcp init") {
		t.Error(out)
	}
	if !strings.Contains(c.Must(t, "completion", "bash"), "computer-mcp") || !regexp.MustCompile(`\d+\.\d+\.\d+`).MatchString(c.Must(t, "--version")) {
		t.Error("no completion or version")
	}
}

func TestChoosingAndDeletingComputers(t *testing.T) {
	c := harness.NewCatalog(t)
	current := func() string {
		var m harness.Computer
		c.JSON(t, &m, "status")
		return m.Name
	}
	one := c.Init(t, "one")
	if current() != "one" {
		t.Fatal("the only computer is not the default")
	}
	two := c.Init(t, "two")
	if one.ComputerID == two.ComputerID || one.WorkspaceID == two.WorkspaceID || one.WorkspaceID == "" {
		t.Fatalf("%+v and %+v share an id", one, two)
	}
	c.Refused(t, "already_exists", "init", "--name", "ONE")
	c.Refused(t, "ambiguous", "status")
	c.Must(t, "use", "two")
	c.Must(t, "daemon", "stop")
	if current() != "two" {
		t.Fatal("the choice was lost")
	}
	a := two.Agent(t)
	if r := a.Refused(t, "not_running", "desktop_action", move); !strings.Contains(r.Hint, "start --name two") {
		t.Errorf("the hint is %q", r.Hint)
	}
	c.Refused(t, "confirm_required", "delete")
	c.Must(t, "delete", "--yes")
	a.Refused(t, "forbidden", "computer_info", nil)
	if _, err := os.Stat(a.File); err == nil || current() != "one" {
		t.Error("the deletion left something behind")
	}
}

func TestAConnectionsTokenIsOnlyInItsFile(t *testing.T) {
	c := harness.NewCatalog(t)
	m := c.Init(t, strings.Repeat("long_name.", 6))
	project := t.TempDir()
	file := filepath.Join(project, ".mcp.json")
	if err := os.WriteFile(file, []byte(`{"mcpServers": {"other": `), 0o644); err != nil {
		t.Fatal(err)
	}
	if out := m.Run("connection", "create", "claude", "--access", "work", "--install", project); out.Status != 1 || m.Must(t, "connection", "list", "--json") != "[]\n" {
		t.Fatalf("a broken file must be refused before a grant is made: %v", out)
	}
	if err := os.WriteFile(file, []byte(`{"mcpServers": {"other": {"command": "x"}}}`), 0o644); err != nil {
		t.Fatal(err)
	}
	out := m.Run("connection", "create", "claude", "--access", "work", "--install", project)
	var made harness.Connection
	m.JSON(t, &made, "connection", "show", "claude")
	if want := filepath.Join(c.Home, "connections", m.ComputerID, made.ConnectionID+".json"); made.File != want || !strings.Contains(out.Stderr, want) {
		t.Fatalf("the file is %s: %v", made.File, out)
	}
	if info, _ := os.Stat(made.File); info.Mode().Perm() != 0o600 {
		t.Errorf("the file has mode %v", info.Mode())
	}
	key := regexp.MustCompile(`"(computer-[a-z-]+-[0-9a-f]{12})"`).FindStringSubmatch(out.Stdout)
	installed, _ := os.ReadFile(file)
	if key == nil || !strings.Contains(string(installed), key[0]) || !strings.Contains(string(installed), `"other"`) {
		t.Fatalf("%v\ninstalled %s", out, installed)
	}
	tools, err := made.Connect(t).Session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range tools.Tools {
		if name := key[1] + "_" + tool.Name; len(name) > 60 {
			t.Errorf("%s is too long for some clients", name)
		}
	}
	token := made.Token(t)
	if holders := filesWith(t, c.Home, token); len(holders) != 1 || strings.Contains(out.Stdout+out.Stderr+string(installed), token) {
		t.Errorf("the token is in %v, or was printed", holders)
	}
}

func filesWith(t *testing.T, dir, text string) (found []string) {
	t.Helper()
	if err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			found = append(found, path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestConfigureKeepsFilesAndAsksBeforeANewImage(t *testing.T) {
	m := harness.NewCatalog(t).Start(t, "changing")
	m.Sh(t, "echo kept > note.txt")
	m.Must(t, "exec", "--root", "--", "touch", "/opt/outside-home")
	m.Must(t, "configure", "--screen", "800x600", "--timezone", "Asia/Tokyo")
	a := m.Agent(t)
	if size := a.Must(t, "desktop_screenshot", nil).Picture(t).Bounds().Size(); size.X != 800 || size.Y != 600 {
		t.Errorf("the screen is %v", size)
	}
	m.Refused(t, "confirm_required", "configure", "--apt", "jq")
	if out := m.Run("configure", "--image", "localhost:1/absent", "--yes"); out.Status != 1 {
		t.Error(out)
	}
	if got := m.Sh(t, "cat note.txt; date +%Z; ls /opt/outside-home"); got != "kept\nJST\n/opt/outside-home" {
		t.Errorf("got %q", got)
	}
	m.Must(t, "stop")
	a.Refused(t, "not_running", "computer_info", nil)
	m.Must(t, "start")
	a.Must(t, "computer_info", nil)
}
