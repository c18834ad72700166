package copies

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/engines"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const canary = "canary-51c7"

// guarded returns a repository with a submodule and a folder of hooks, and a worktree of it whose path is awkward.
// Both have a credential in every place where git keeps one.
func guarded(t *testing.T) (repo *harness.Repository, linked string) {
	repo = harness.NewRepository(t)
	harness.Git(t, repo.Dir, "submodule", "add", harness.NewRepository(t).Dir, "vendor/lib")
	harness.Commit(t, repo.Dir, files{"tools/hooks/README": ""})
	linked = filepath.Join(filepath.Dir(repo.Dir), "my fix #2: é")
	harness.Git(t, repo.Dir, "worktree", "add", "-b", "fix", linked)
	harness.Git(t, linked, "submodule", "update", "--init")
	harness.Git(t, repo.Dir, "config", "extensions.worktreeConfig", "true")
	harness.Git(t, repo.Dir, "config", "core.hooksPath", "tools/hooks")
	for _, dir := range []string{repo.Dir, linked, repo.Dir + "/vendor/lib", linked + "/vendor/lib"} {
		harness.Git(t, dir, "config", "remote.origin.url", "https://me:"+canary+"@example.com/shop.git")
		harness.Git(t, dir, "config", "credential.helper", "!echo password="+canary)
		harness.Git(t, dir, "config", "--worktree", "http.extraheader", "Authorization: "+canary)
		must(t, os.WriteFile(filepath.Join(harness.Git(t, dir, "rev-parse", "--absolute-git-dir"), "FETCH_HEAD"), []byte(canary), 0o644))
		harness.WriteFiles(t, dir, nil)
	}
	return repo, linked
}

func checkGit(t *testing.T, m *harness.Copy) {
	dir := m.Copy.Worktree
	harness.WriteFiles(t, dir, files{"index.html": "edited\n"})
	equal(t, "the page", m.Page(t), "edited")
	equal(t, "git's status", m.Sh(t, "git status --short"), "M index.html")
	holds(t, m.Sh(t, "git diff; git -C vendor/lib log --oneline; git remote -v"), "+edited", "Change the app", "https://example.com/shop.git")

	equal(t, "the answer to an unmount of nothing", m.Sh(t, `python3 -c 'import ctypes; c = ctypes.CDLL(None, use_errno=True); c.umount2(b"/nothing", 0); print(ctypes.get_errno())'`), "1")
	fails(t, m, `cd "$(git rev-parse --git-common-dir)" && mkdir -p hooks && touch hooks/pre-commit`, "git config core.fsmonitor true", "git add index.html",
		"mv .git old", "echo >> .git", "touch .git/new", `touch "$(git rev-parse --git-path objects)/new"`, `touch "$(git rev-parse --git-path refs)/new"`,
		"touch tools/hooks/pre-commit", "mv tools/hooks tools/old", "mv tools old", "echo >> vendor/lib/.git", "mv vendor old")
	m.Sh(t, "touch tools/new vendor/lib/new && rm tools/new vendor/lib/new")

	// Git on the host replaces its files as it works, which must neither bare the real ones nor leave old ones.
	harness.Git(t, dir, "config", "remote.second.url", "https://"+canary+"@example.com/second.git")
	harness.Git(t, dir, "switch", "--create", m.Name+"-later")
	harness.Commit(t, dir, files{"later": ""})
	harness.Git(t, dir, "pack-refs", "--all")
	harness.Eventually(t, "the commit to show inside", func() bool {
		return m.Sh(t, "git status --short --branch; git remote get-url second; true") == "## "+m.Name+"-later\nhttps://example.com/second.git"
	})
	holds(t, m.Must(t, "status"), m.Name+"-later of")
	equal(t, "the files with a credential", m.Must(t, "exec", "--root", "--", "sh", "-c", "grep -rls "+canary+" /workspace/ /git /etc/computer.json; true"), "")
}

func TestGitIsReadOnlyAndMasked(t *testing.T) {
	repo, linked := guarded(t)
	catalog := harness.NewCatalog(t)
	t.Run("a linked worktree", func(t *testing.T) {
		checkGit(t, catalog.Up(t, linked))
		catalog.Must(t, "down", linked)
	})
	t.Run("the main checkout", func(t *testing.T) {
		m := catalog.Up(t, repo.Dir)
		checkGit(t, m)

		m.Sh(t, "git init -q made && git -C made -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a")
		holds(t, catalog.Refused(t, "conflict", "up", repo.Dir+"/made").Message, "lies in the workspace of the copy "+m.Name)

		// A worktree that is added inside is closed from the next start, which keeps the home folder.
		harness.Git(t, repo.Dir, "worktree", "add", "trees/inner")
		harness.WriteFiles(t, repo.Dir, nil)
		m.Sh(t, "touch ~/kept")
		holds(t, m.Must(t, "status"), "computer-mcp restart")
		m.Refused(t, "confirm_required", "restart") // checkGit has been root in it.
		m.Must(t, "configure", "--yes")
		m.Must(t, "start")
		m.Sh(t, "test -e ~/kept -a -e trees/inner/.git")
		fails(t, m, "echo >> trees/inner/.git", "mv trees old")
	})
}

func TestAWorktreeThatCannotBeWrittenIsReadOnly(t *testing.T) {
	repo, catalog := harness.NewRepository(t), harness.NewCatalog(t)
	if os.Getuid() == 0 {
		must(t, os.Chown(repo.Dir, 0, 0))
	} else {
		must(t, os.Chmod(repo.Dir, 0o555))
		defer func() { must(t, os.Chmod(repo.Dir, 0o755)) }()
	}
	holds(t, catalog.Must(t, "up", repo.Dir), "mounted read-only")
	m := catalog.Up(t, repo.Dir)
	equal(t, "readOnly", m.Copy.ReadOnly, true)
	equal(t, "the page", m.Page(t), "main")
	equal(t, "git's status", m.Sh(t, "git status --short --branch"), "## main")
	fails(t, m, "touch new", "echo >> index.html")
}

func TestOnDocker(t *testing.T) {
	_, linked := guarded(t)
	checkGit(t, harness.NewCatalog(t, engines.Docker(t).Env...).Up(t, linked))
}

func TestARemoteEngineIsRefused(t *testing.T) {
	engine := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer engine.Close()
	catalog := harness.NewCatalog(t, "DOCKER_HOST="+strings.Replace(engine.URL, "http", "tcp", 1))
	holds(t, catalog.Refused(t, "invalid_argument", "up", harness.NewRepository(t).Dir).Message, "local path")
}

func TestOtherMountsCostNothingOfTheOwnersUnasked(t *testing.T) {
	repo, catalog := harness.NewRepository(t), harness.NewCatalog(t)
	m := catalog.Up(t, repo.Dir)
	nest := func(name string) {
		harness.Git(t, repo.Dir, "worktree", "add", "-b", name, "inner/"+name)
		harness.WriteFiles(t, repo.Dir, nil)
	}
	nest("first")
	m.Must(t, "restart")
	m.Must(t, "exec", "--root", "--", "touch", "/opt/installed")
	m.Sh(t, "touch ~/kept")
	nest("second")
	holds(t, m.Refused(t, "confirm_required", "restart").Hint, "configure --name "+m.Name+" --yes")
	harness.Git(t, repo.Dir, "worktree", "remove", "--force", "inner/second")
	m.Must(t, "start")
	m.Sh(t, "test -e /opt/installed")

	nest("third")
	m.Refused(t, "confirm_required", "restart")
	m.Must(t, "configure", "--yes")
	m.Must(t, "start")
	m.Sh(t, "test ! -e /opt/installed -a -e ~/kept")
}
