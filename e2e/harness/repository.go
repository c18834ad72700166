package harness

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// WebApp is the computer.toml of a Repository.
const WebApp = `ports = [3000]

[run]
web = "python3 -m http.server 3000 --bind 127.0.0.1"
`

// Repository is a git repository of a small web app, whose page is the name of its branch.
// Its files are the desktop user's, also when the tests run as root.
type Repository struct {
	// Dir is the main checkout, on the branch main.
	Dir string
}

// NewRepository makes one that goes with the test.
func NewRepository(t testing.TB) *Repository {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	r := &Repository{Dir: filepath.Join(parent, "shop")}
	Git(t, parent, "init", "--initial-branch=main", r.Dir)
	Commit(t, r.Dir, map[string]string{"computer.toml": WebApp, "index.html": "main\n"})
	return r
}

// Worktree adds a worktree beside the main checkout, on a new branch, and returns its path.
func (r *Repository) Worktree(t testing.TB, branch string) string {
	t.Helper()
	dir := filepath.Join(filepath.Dir(r.Dir), branch)
	Git(t, r.Dir, "worktree", "add", "-b", branch, dir)
	Commit(t, dir, map[string]string{"index.html": branch + "\n"})
	return dir
}

// Git runs git in a folder, without the settings of whoever runs the tests, and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	settings := filepath.Join(t.TempDir(), "gitconfig")
	must(t, os.WriteFile(settings, []byte("[safe]\ndirectory = *\n"), 0o644))
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + settings}
	out := Finish(cmd)
	must(t, out.Err())
	return strings.TrimSpace(out.Stdout)
}

// WriteFiles writes files by name below a folder, and gives all that is in it to the desktop user.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
	}
	if os.Getuid() == 0 {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, 1000, 1000))
		}))
	}
}

// Commit is WriteFiles in a checkout, followed by a commit of everything.
func Commit(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	WriteFiles(t, dir, files)
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--message=Change the app")
}

// Copy is what `up` gave.
type Copy struct {
	Computer
	ID       string
	Warnings []string
	Copy     struct {
		Worktree, Repository, Branch, MeshAddress string
		ReadOnly                                  bool
		Ports                                     []struct {
			Port, HostPort int
			URL            string
		}
	}
}

// Up brings a worktree's copy up.
func (c *Catalog) Up(t testing.TB, dir string, flags ...string) *Copy {
	t.Helper()
	m := &Copy{Computer: Computer{Catalog: c}}
	c.JSON(t, m, append([]string{"up", dir}, flags...)...)
	return m
}

// Fetch gets the trimmed front page from the host's side of the copy's first port.
func (m *Copy) Fetch() (string, error) {
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(m.Copy.Ports[0].URL)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, page)
	}
	return strings.TrimSpace(string(page)), err
}

// Page is Fetch that has to succeed.
func (m *Copy) Page(t testing.TB) string {
	t.Helper()
	page, err := m.Fetch()
	must(t, err)
	return page
}
