package copies

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTwoWorktreesOnOnePort(t *testing.T) {
	repo, catalog := harness.NewRepository(t), harness.NewCatalog(t)
	redDir, blueDir := repo.Worktree(t, "red"), repo.Worktree(t, "blue")
	red, blue := catalog.Up(t, redDir, "--mesh", "shop"), catalog.Up(t, blueDir, "--mesh", "shop", "--screen", "800x600")
	equal(t, "red's page", red.Page(t), "red")
	equal(t, "blue's page", blue.Page(t), "blue")
	equal(t, "the id", red.ID, redDir)
	equal(t, "the repository", red.Copy.Repository, repo.Dir)
	holds(t, catalog.Must(t, "list"), redDir, blueDir, fmt.Sprint("3000 at :", blue.Copy.Ports[0].HostPort))
	holds(t, catalog.Must(t, "status", "--name", blueDir), blue.Copy.Ports[0].URL, "blue of "+repo.Dir, "800x600")
	holds(t, red.Must(t, "logs", "web"), `"GET / HTTP/1.1" 200`)

	t.Run("edits pass both ways at once", func(t *testing.T) {
		harness.WriteFiles(t, redDir, files{"index.html": "crimson\n"})
		equal(t, "the page", red.Page(t), "crimson")
		red.Sh(t, "mkdir below && echo inside > below/made")
		info, err := os.Stat(filepath.Join(redDir, "below/made"))
		must(t, err)
		top, err := os.Stat(redDir)
		must(t, err)
		equal(t, "the new file's owner", info.Sys().(*syscall.Stat_t).Uid, top.Sys().(*syscall.Stat_t).Uid)
	})

	t.Run("a second up from a folder below changes nothing", func(t *testing.T) {
		before := red.Sh(t, "pgrep -f '[h]ttp.server'; touch /dev/shm/mark")
		cmd := catalog.Command("up", "--json")
		cmd.Dir = filepath.Join(redDir, "below")
		var again harness.Copy
		must(t, json.Unmarshal([]byte(harness.Finish(cmd).Stdout), &again))
		equal(t, "the computer", again.ComputerID, red.ComputerID)
		equal(t, "the server", red.Sh(t, "test -e /dev/shm/mark && pgrep -f '[h]ttp.server'"), before)
	})

	t.Run("a mesh connects its copies and nobody else", func(t *testing.T) {
		get := func(host string) string { return "curl -fsS --max-time 30 http://" + host + ":3000/" }
		equal(t, "blue by name", red.Sh(t, get("blue")), "blue")
		equal(t, "red by address", blue.Sh(t, get(red.Copy.MeshAddress)), "crimson")
		third := catalog.Up(t, blueDir, "--tag", "third", "--mesh", "other")
		equal(t, "the id", third.ID, blueDir+"#run-third")
		equal(t, "the third by its own name", third.Sh(t, get(third.Name)), "blue")
		fails(t, third, get("blue"), get(blue.Copy.MeshAddress))
		fails(t, red, get(third.Name), get(third.Copy.MeshAddress))
		holds(t, third.Must(t, "activity", "--json"), "not_in_mesh")

		// A port that the owner gave to blue is not red's.
		host, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer host.Close()
		port := fmt.Sprint(host.Addr().(*net.TCPAddr).Port)
		blue.Must(t, "configure", "--host-port", port)
		blue.Sh(t, "echo > /dev/tcp/127.0.0.1/"+port)
		fails(t, red, "echo > /dev/tcp/blue/"+port)

		catalog.Up(t, blueDir, "--tag", "third", "--mesh", "shop")
		equal(t, "blue once the third has joined", third.Sh(t, get("blue")), "blue")
		catalog.Must(t, "down", blueDir, "--tag", "third")
	})

	t.Run("ports and commands come back", func(t *testing.T) {
		red.Must(t, "restart")
		servesAgain(t, red, "crimson")
		catalog.Must(t, "daemon", "stop")
		catalog.Must(t, "list")
		equal(t, "red's page from a new daemon", red.Page(t), "crimson")
		equal(t, "blue's page from a new daemon", blue.Page(t), "blue")
	})

	t.Run("down leaves the worktree, and works for one that is gone", func(t *testing.T) {
		before := harness.Git(t, redDir, "status", "--short", "--ignored")
		catalog.Must(t, "down", filepath.Join(redDir, "below"))
		equal(t, "git's status", harness.Git(t, redDir, "status", "--short", "--ignored"), before)
		holds(t, before, "index.html", "below/")
		if _, err := red.Fetch(); err == nil {
			t.Error("the port still answers")
		}
		harness.Git(t, repo.Dir, "worktree", "remove", blueDir)
		holds(t, blue.Must(t, "status"), "was removed or moved")
		blue.Must(t, "snapshot", "create", "last")
		holds(t, blue.Refused(t, "not_found", "snapshot", "restore").Message, "last was restored", "before-restore-1", "was removed")
		holds(t, blue.Refused(t, "not_found", "restart").Message, blueDir, "was removed")
		holds(t, catalog.Refused(t, "not_found", "up", blueDir).Message, "no folder")
		catalog.Must(t, "down", blueDir, "--yes")
		equal(t, "the list", strings.TrimSpace(catalog.Must(t, "list", "--json")), "[]")
	})
}

func TestTheFileSetsACopyUp(t *testing.T) {
	repo, catalog := harness.NewRepository(t), harness.NewCatalog(t)
	seed := catalog.Start(t, "seed")
	seed.Sh(t, "echo signed-in > ~/login")
	seed.Must(t, "snapshot", "create", "ready")
	seed.Must(t, "stop")
	data := filepath.Join(filepath.Dir(repo.Dir), "data")
	harness.WriteFiles(t, data, files{"rows.csv": "1,2\n"})
	const file = `snapshot = "seed/ready"
mounts = ["../data"]
setup = ["echo once >> ~/setups", "test -e ready || { echo not ready; exit 3; }"]
url = "/start.html"
`
	harness.Commit(t, repo.Dir, files{"computer.toml": file + harness.WebApp, "start.html": `<title>Start</title><a href="index.html" download="page.txt">Save</a>`})

	holds(t, catalog.Refused(t, "confirm_required", "up", repo.Dir).Message, "seed/ready", data)
	catalog.Refused(t, "not_found", "down", repo.Dir)
	holds(t, catalog.Refused(t, "not_verified", "up", repo.Dir, "--yes").Message, "status 3", "not ready")
	harness.Commit(t, repo.Dir, files{"ready": ""})
	m := catalog.Up(t, repo.Dir)
	equal(t, "what the snapshot and the mount gave", m.Sh(t, "cat ~/login /mnt/data/rows.csv"), "signed-in\n1,2")
	fails(t, m, "touch /mnt/data/new")

	a := m.Agent(t)
	holds(t, a.Must(t, "browser_snapshot", nil).Text, "localhost:3000/start.html")
	told := a.Must(t, "browser_action", harness.Args{"action": "click", "selector": "a"}).Text
	harness.Eventually(t, "the download", func() bool { return m.Sh(t, "cat ~/Downloads/page.txt; true") == "main" })
	holds(t, told+a.Must(t, "browser_action", harness.Args{"action": "reload"}).Text, "/home/user/Downloads/page.txt", "Use terminal_run")
	equal(t, "git's status after a download", harness.Git(t, repo.Dir, "status", "--short", "--ignored"), "")

	// The guest asks for more, and does not get it.
	m.Sh(t, `sed -i -e '1i network = "lan"' -e '/^url/d' computer.toml`)
	holds(t, catalog.Refused(t, "confirm_required", "up", repo.Dir).Message, "the network lan")
	holds(t, m.Must(t, "status", "--json"), `"offline"`)

	harness.WriteFiles(t, repo.Dir, files{"computer.toml": strings.Replace(file, `url = "/start.html"`, `run = "echo broken; exit 7"`, 1)})
	holds(t, strings.Join(catalog.Up(t, repo.Dir).Warnings, "\n"), "app exited with status 7", "broken")
	equal(t, "the set-ups, of which one failed", m.Sh(t, "cat ~/setups"), "once\nonce")

	// A restore takes back the home folder alone, and a snapshot is not deleted unasked.
	holds(t, m.Must(t, "snapshot", "create", "before"), "not the worktree")
	holds(t, m.Must(t, "backup", filepath.Join(t.TempDir(), "backup")), "not the worktree")
	m.Sh(t, "touch ~/later /workspace/later")
	holds(t, m.Must(t, "snapshot", "restore", "before"), "not the worktree")
	m.Sh(t, "test -e /workspace/later -a ! -e ~/later")

	// A fleet's agent is told what it can do about a stopped copy.
	m.Must(t, "stop")
	var fleet harness.Connection
	catalog.JSON(t, &fleet, "connection", "create", "all", "--access", "work", "--fleet", "--repo", repo.Dir)
	holds(t, fleet.Connect(t).Refused(t, "not_running", "terminal_run", harness.Args{"command": "true"}).Text, "start_instance")
	catalog.Refused(t, "confirm_required", "down", repo.Dir)
	catalog.Must(t, "down", repo.Dir, "--yes")
}

func TestBadInputMakesNothing(t *testing.T) {
	repo, catalog := harness.NewRepository(t), harness.NewCatalog(t)
	holds(t, catalog.Refused(t, "invalid_argument", "up", t.TempDir()).Message, "not in a git worktree")
	holds(t, catalog.Refused(t, "invalid_argument", "up", repo.Dir, "--tag", "a b").Message, "tag")
	holds(t, catalog.Refused(t, "invalid_argument", "up", repo.Worktree(t, "a#run-b")).Message, "#run-")
	holds(t, catalog.Refused(t, "invalid_argument", "up", repo.Worktree(t, "a,b"), "--context", "embedded").Message, "a,b", "','")
	inside := harness.NewCatalog(t, "COMPUTER_MCP_HOME="+filepath.Join(repo.Dir, "catalog"))
	holds(t, inside.Refused(t, "forbidden", "up", repo.Dir).Message, "overlap")
	inside.Must(t, "daemon", "stop")
	harness.WriteFiles(t, repo.Dir, files{"computer.toml": "ports = [3000]\nprots = [3001]\n"})
	holds(t, catalog.Refused(t, "invalid_argument", "up", repo.Dir).Message, "line 2", "prots")
	equal(t, "the list", strings.TrimSpace(catalog.Must(t, "list", "--json")), "[]")
}
