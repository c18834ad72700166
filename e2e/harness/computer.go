package harness

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Computer is a computer in a test's catalog.
type Computer struct {
	Catalog     *Catalog `json:"-"`
	Name        string
	ComputerID  string
	WorkspaceID string
	ConsoleURL  string
}

// Init creates a computer, and does not start it.
func (c *Catalog) Init(t testing.TB, name string, flags ...string) *Computer {
	t.Helper()
	m := &Computer{Catalog: c}
	c.JSON(t, m, append([]string{"init", "--name", name}, flags...)...)
	return m
}

// Start creates and starts a computer.
func (c *Catalog) Start(t testing.TB, name string, flags ...string) *Computer {
	t.Helper()
	m := c.Init(t, name, flags...)
	m.JSON(t, m, "start")
	return m
}

var shared struct {
	sync.Mutex
	catalog  *Catalog
	computer *Computer
}

// Shared returns the one running computer that a package's tests share. A test leaves it as it found it:
// running, with default settings, no windows open and its lease free.
func Shared(t testing.TB) *Computer {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.catalog == nil {
		shared.catalog = newCatalog(filepath.Join(scratch, "shared"))
		shared.computer = shared.catalog.Start(t, "shared")
	}
	if shared.computer == nil {
		t.Fatal("the shared computer did not start; see the first failure")
	}
	return shared.computer
}

func closeShared() error {
	if shared.catalog == nil {
		return nil
	}
	return shared.catalog.close()
}

// Args puts this computer's name before a command's arguments.
func (m *Computer) Args(args ...string) []string {
	return slices.Concat([]string{"--name", m.Name}, args)
}

// Run runs a command on this computer, which may fail.
func (m *Computer) Run(args ...string) Output { return m.Catalog.Run(m.Args(args...)...) }

// Must runs a command on this computer that has to succeed.
func (m *Computer) Must(t testing.TB, args ...string) string {
	t.Helper()
	return m.Catalog.Must(t, m.Args(args...)...)
}

// JSON runs a command on this computer with --json, and decodes what it printed.
func (m *Computer) JSON(t testing.TB, into any, args ...string) {
	t.Helper()
	m.Catalog.JSON(t, into, m.Args(args...)...)
}

// Refused runs a command on this computer that has to fail with the code.
func (m *Computer) Refused(t testing.TB, code string, args ...string) Failure {
	t.Helper()
	return m.Catalog.Refused(t, code, m.Args(args...)...)
}

// Sh runs a script in the guest as the desktop user, without the lease, and returns its trimmed output.
func (m *Computer) Sh(t testing.TB, script string) string {
	t.Helper()
	return strings.TrimSpace(m.Must(t, "exec", "--", "bash", "-c", script))
}

// Put writes a file in the guest, without the lease.
func (m *Computer) Put(t testing.TB, path, content string) {
	t.Helper()
	cmd := m.Catalog.Command(m.Args("exec", "-i", "--", "sh", "-c", `mkdir -p "$(dirname "$1")" && cat > "$1"`, "put", path)...)
	cmd.Stdin = strings.NewReader(content)
	must(t, Finish(cmd).Err())
}

// pageServer serves a folder on a free port of the guest's loopback, and prints the port once it listens.
// Any request waits ?delay= milliseconds first, and each POST's body becomes a line of the file "posted".
const pageServer = `
import http.server, os, sys, time, urllib.parse
os.chdir(sys.argv[1])
class Handler(http.server.SimpleHTTPRequestHandler):
    extensions_map = {".html": "text/html; charset=utf-8"}
    def parse_request(self):
        ok = super().parse_request()
        if ok:
            time.sleep(int(urllib.parse.parse_qs(urllib.parse.urlsplit(self.path).query).get("delay", [0])[0]) / 1000)
        return ok
    def do_POST(self):
        with open("posted", "ab") as f:
            f.write(self.rfile.read(int(self.headers.get("Content-Length", 0))) + b"\n")
        self.send_response(204)
        self.end_headers()
server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), Handler)
pid = os.fork()
if pid:
    print('{"port": %d, "pid": %d}' % (server.server_port, pid), flush=True)
    os._exit(0)
os.setsid()
for fd in range(3):
    os.dup2(os.open(os.devnull, os.O_RDWR), fd)
server.serve_forever()
`

// Site is a folder of pages served inside a guest.
type Site struct {
	// URL has no trailing slash. With localhost in place of 127.0.0.1 it is another origin and site.
	URL       string
	Dir       string
	Port, PID int
	computer  *Computer
}

// Serve serves the files, by name, inside the guest until the test ends.
func (m *Computer) Serve(t testing.TB, files map[string]string) *Site {
	t.Helper()
	s := &Site{computer: m, Dir: m.Sh(t, "d=$(mktemp -d); touch $d/posted; echo $d")}
	for name, content := range files {
		m.Put(t, s.Dir+"/"+name, content)
	}
	s.Listen(t)
	return s
}

// Listen starts the site's server. After a restart of the computer it brings the site back on its port.
func (s *Site) Listen(t testing.TB) {
	t.Helper()
	must(t, json.Unmarshal([]byte(s.computer.Must(t, "exec", "--", "python3", "-c", pageServer, s.Dir, fmt.Sprint(s.Port))), s))
	s.URL = fmt.Sprintf("http://127.0.0.1:%d", s.Port)
	t.Cleanup(func() {
		s.computer.Run("exec", "--", "sh", "-c", fmt.Sprintf("grep -q %s /proc/%d/cmdline && kill %[2]d", s.Dir, s.PID))
	})
}

// Posted returns the bodies that pages have POSTed to the site, one a line.
func (s *Site) Posted(t testing.TB) string {
	t.Helper()
	return s.computer.Sh(t, "cat "+s.Dir+"/posted")
}
