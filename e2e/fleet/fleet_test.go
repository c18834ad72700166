// Package fleet tests one connection to several computers, and the console's view of them.
package fleet

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

func connect(t *testing.T, c *harness.Catalog, access string, scope ...string) *harness.Agent {
	var grant harness.Connection
	c.JSON(t, &grant, append([]string{"connection", "create", access + "-fleet", "--access", access, "--fleet"}, scope...)...)
	return grant.Connect(t)
}

func names(t *testing.T, a *harness.Agent, tool string) string {
	t.Helper()
	var list struct{ Instances []struct{ Instance string } }
	a.Must(t, tool, nil).Decode(t, &list)
	var all []string
	for _, i := range list.Instances {
		all = append(all, i.Instance)
	}
	return strings.Join(all, " ")
}

func has(t *testing.T, r harness.Result, want string) {
	t.Helper()
	if !strings.Contains(r.Text, want) {
		t.Fatalf("%s\nlacks %s", r.Text, want)
	}
}

func TestOneClientAndTheCopiesOfARepository(t *testing.T) {
	c, repo := harness.NewCatalog(t), harness.NewRepository(t)
	redDir, blueDir := repo.Worktree(t, "red"), repo.Worktree(t, "blue")
	a := connect(t, c, "work", "--repo", redDir, "--max", "2")
	stranger := c.Init(t, "stranger")
	a.Refused(t, "not_found", "computer_info", nil)
	c.Must(t, "check", "--connection", a.File)
	red := c.Up(t, redDir)
	a.Must(t, "terminal_run", args{"command": "true"})
	has(t, a.Must(t, "start_instance", args{"path": blueDir}), `"state":"running"`)

	t.Run("tells two worktrees on one port apart", func(t *testing.T) {
		if got := names(t, a, "list_instances"); got != "red blue" {
			t.Fatalf("the instances are %q", got)
		}
		a.Refused(t, "ambiguous", "browser_action", args{"action": "navigate", "url": "http://localhost:3000"})
		for instance, page := range map[string]string{"red": "red", blueDir: "blue"} {
			a.Must(t, "browser_action", args{"instance": instance, "action": "navigate", "url": "http://localhost:3000"})
			has(t, a.Must(t, "browser_action", args{"instance": instance, "action": "evaluate", "script": "document.body.innerText"}), `"value":"`+page)
		}
		has(t, a.Must(t, "instance_ports", args{"instance": "red"}), red.Copy.Ports[0].URL)
	})

	t.Run("reaches nothing outside its scope", func(t *testing.T) {
		a.Refused(t, "forbidden", "computer_info", args{"instance": stranger.ComputerID})
		a.Refused(t, "forbidden", "start_instance", args{"instance": "stranger"})
		a.Must(t, "stop_instance", args{"instance": "blue"})
		// A guest can write a .git file that claims a folder for the repository.
		pointer, _ := os.ReadFile(filepath.Join(redDir, ".git"))
		planted := t.TempDir()
		harness.WriteFiles(t, planted, map[string]string{".git": string(pointer)})
		for _, path := range []string{"/etc", harness.NewRepository(t).Dir, planted, redDir + "/..", "red"} {
			a.Refused(t, "forbidden", "start_instance", args{"path": path})
		}
		a.Must(t, "start_instance", args{"instance": "blue"})
	})

	t.Run("keeps to its cap", func(t *testing.T) {
		has(t, a.Refused(t, "forbidden", "start_instance", args{"path": redDir, "tag": "more"}), "at most 2")
		a.Refused(t, "forbidden", "fork_instance", args{"instance": "red"})
		a.Must(t, "restart_instance", args{"instance": "blue"})
		a.Must(t, "stop_instance", args{"instance": "blue"})
		a.Must(t, "fork_instance", args{"instance": "red", "name": "trial"})
		a.Refused(t, "forbidden", "start_instance", args{"instance": "blue"})
		c.Must(t, "daemon", "stop")
		has(t, a.Must(t, "terminal_run", args{"instance": "trial", "command": "cat index.html; echo changed > index.html"}), "red")
		if page := red.Page(t); page != "red" {
			t.Errorf("the fork changed the worktree to %q", page)
		}
		a.Must(t, "stop_instance", args{"instance": "trial"})
		has(t, a.Refused(t, "forbidden", "fork_instance", args{"instance": "red"}), "has made 2")
		a.Must(t, "start_instance", args{"instance": "blue"})
	})

	t.Run("yields to others and to the owner's stop", func(t *testing.T) {
		other := red.Agent(t)
		other.Refused(t, "forbidden", "list_instances", nil)
		other.Must(t, "terminal_run", args{"command": "true"})
		a.Refused(t, "computer_busy", "stop_instance", args{"instance": "red"})
		red.Must(t, "deny")
		for _, tool := range []string{"start_instance", "stop_instance", "restart_instance", "fork_instance"} {
			a.Refused(t, "consent_required", tool, args{"instance": "red"})
		}
		a.Refused(t, "consent_required", "start_instance", args{"path": repo.Dir})
		red.Must(t, "allow")
	})

	t.Run("knows what the owner has in focus and selected", func(t *testing.T) {
		b := tab.Open(t, &red.Computer, "tasks")
		harness.Eventually(t, "the focus", func() bool { return strings.Contains(a.Must(t, "active_instance", nil).Text, `"instance":"red"`) })
		b.Click("Computers")
		b.Until(`[...document.querySelectorAll('[aria-label="Copies of shop"] code')].map((e) => e.textContent).join() === "blue,red"`)
		b.Click("Select all")
		b.Click("Select stranger")
		harness.Eventually(t, "the selection", func() bool { return names(t, a, "scope_instances") == "red blue" })
		b.Click("Side by side (3)")
		b.Until(`document.querySelectorAll('.wall [data-live="true"]').length === 2`)
	})

	t.Run("outlives its copies until it is revoked", func(t *testing.T) {
		c.Must(t, "down", redDir)
		has(t, a.Must(t, "computer_info", nil), `"name":"blue"`)
		c.Must(t, "connection", "revoke", a.ConnectionID)
		a.Refused(t, "forbidden", "list_instances", nil)
	})
}

func TestAFleetOfListedComputersAndItsTools(t *testing.T) {
	c := harness.NewCatalog(t)
	for _, name := range []string{"one", "two", "three"} {
		c.Init(t, name)
	}
	work, read := connect(t, c, "work", "--computers", "one,two"), connect(t, c, "read", "--computers", "one,two")
	work.Refused(t, "forbidden", "start_instance", args{"path": harness.NewRepository(t).Dir})
	c.Must(t, "delete", "--yes", "--name", "two")
	c.Init(t, "two")
	if got := names(t, work, "list_instances"); got != "one" {
		t.Errorf("a later computer of the same name joined: %q", got)
	}

	whole, acting := []string{"list_instances", "active_instance", "scope_instances"}, []string{"start_instance", "stop_instance", "restart_instance", "fork_instance"}
	list, err := work.Session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) > 40 {
		t.Fatalf("%d tools, %v", len(list.Tools), err)
	}
	single := c.Init(t, "single").Agent(t)
	ordinary, _ := single.Session.ListTools(t.Context(), nil)
	fleetOnly := slices.Concat(whole, acting, []string{"instance_ports"})
	if len(list.Tools) != len(ordinary.Tools)+len(fleetOnly) {
		t.Fatalf("a fleet has %d tools and a single computer %d; each of the fleet's own needs a case here", len(list.Tools), len(ordinary.Tools))
	}
	for _, tool := range list.Tools {
		if _, takes := tool.InputSchema.(map[string]any)["properties"].(map[string]any)["instance"]; takes == slices.Contains(whole, tool.Name) {
			t.Errorf("%s takes instance: %t", tool.Name, takes)
		}
		work.Refused(t, "forbidden", tool.Name, args{"instance": "three"})
	}
	for _, name := range fleetOnly {
		single.Refused(t, "forbidden", name, nil)
		if r := read.Call(t, name, nil); (r.Error == "forbidden") != slices.Contains(acting, name) {
			t.Errorf("%s with read access gave %s", name, r.Text)
		}
	}
}
