package browser_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/chromium"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The tests share one X server and one Chromium, and serve their pages on loopback.
var (
	display string
	shared  *browser.Browser
	config  browser.Config
	journal logBuffer
)

type logBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.Lock()
	defer l.Unlock()
	return l.text.String()
}

func TestMain(m *testing.M) {
	status, err := run(m)
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func run(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "browser-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	x := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
	out, err := x.StdoutPipe()
	if err != nil {
		return 0, err
	}
	stop, err := start(x)
	if err != nil {
		return 0, err
	}
	defer stop()
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return 0, err
	}
	display = ":" + strings.TrimSpace(number)
	manager := exec.Command("openbox", "--startup", "echo ready")
	manager.Env = []string{"DISPLAY=" + display, "HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	if out, err = manager.StdoutPipe(); err != nil {
		return 0, err
	}
	if stop, err = start(manager); err != nil {
		return 0, err
	}
	defer stop()
	for lines := bufio.NewScanner(out); lines.Scan() && lines.Text() != "ready"; {
	}
	config = configIn(dir)
	shared = browser.New(config)
	defer shared.Close()
	return m.Run(), nil
}

func start(cmd *exec.Cmd) (stop func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	return func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}, cmd.Start()
}

func configIn(dir string) browser.Config {
	return browser.Config{
		Options: chromium.Options{
			Profile: filepath.Join(dir, "profile"), Downloads: filepath.Join(dir, "Downloads"),
			// Whatever is not on loopback goes to a closed port there.
			Env: []string{"DISPLAY=" + display, "HOME=" + dir, "all_proxy=http://127.0.0.1:1", "DBUS_SESSION_BUS_ADDRESS=disabled:"},
		},
		Workspace: dir, Writer: element.Writer{Refs: element.NewRefs(filepath.Join(dir, "refs"))}, Log: &journal,
	}
}

// page is a test's site, open in a browser.
type page struct {
	*testing.T
	b   *browser.Browser
	mux *http.ServeMux
	// url and other are the same server as two sites.
	url, other string
}

type act = wire.BrowserAction

// serve makes a site whose first page is html. In every page, OTHER stands for the other site's address.
func serve(t *testing.T, html string, more ...string) *page {
	p := &page{T: t, b: shared, mux: http.NewServeMux()}
	server := httptest.NewServer(p.mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.url, p.other = server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	for pages := append([]string{"/{$}", html}, more...); len(pages) > 0; pages = pages[2:] {
		body := strings.ReplaceAll(pages[1], "OTHER", p.other)
		p.mux.HandleFunc(pages[0], func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, "<!doctype html>", body)
		})
	}
	p.mux.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
		delay, _ := time.ParseDuration(r.URL.RawQuery)
		select {
		case <-time.After(delay):
			fmt.Fprint(w, "answered")
		case <-r.Context().Done():
		case <-t.Context().Done(): // Chromium asks again when its connection is closed, which would hold the server open.
		}
	})
	return p
}

// open serves a site and navigates to it.
func open(t *testing.T, html string, more ...string) *page {
	t.Helper()
	p := serve(t, html, more...)
	p.do(act{Action: "navigate", URL: p.url})
	return p
}

func (p *page) do(a act) wire.BrowserResult {
	p.Helper()
	result, err := p.b.Act(context.Background(), a)
	if err != nil {
		p.Fatalf("%+v: %v", a, err)
	}
	return result
}

// refused runs an action that has to fail with the code, a hint, and each of the words in its message.
func (p *page) refused(code fault.Code, a act, words ...string) {
	p.Helper()
	result, err := p.b.Act(context.Background(), a)
	if !fault.Is(err, code) || fault.From(err).Hint == "" {
		p.Fatalf("%+v: want %s with a hint, got %#v and %+v", a, code, err, result)
	}
	p.has(err.Error(), words...)
}

func (p *page) snapshot(request wire.SnapshotRequest) string {
	p.Helper()
	outline, err := p.b.Snapshot(context.Background(), request)
	if err != nil {
		p.Fatal(err)
	}
	return outline.Text
}

func (p *page) outline() string { return p.snapshot(wire.SnapshotRequest{}) }

// shape is the outline without its heading, refs and points.
func (p *page) shape() string {
	return strings.TrimSpace(regexp.MustCompile(`(?m)^(url:|title:|tab \d).*\n| \[ref=e\d+\]| \(\d+,\d+\)$`).ReplaceAllString(p.outline(), ""))
}

// ref returns the ref on the first line that starts with the text.
func (p *page) ref(start string) string {
	p.Helper()
	outline := p.outline()
	found := regexp.MustCompile(`(?m)^ *` + regexp.QuoteMeta(start) + `.*\[ref=(e\d+)\]`).FindStringSubmatch(outline)
	if found == nil {
		p.Fatalf("no %s in\n%s", start, outline)
	}
	return found[1]
}

func (p *page) eval(script string) any {
	p.Helper()
	return p.do(act{Action: "evaluate", Script: script}).Value
}

func (p *page) has(text string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.Errorf("want %s in\n%.3000s", part, text)
		}
	}
}

func (p *page) equal(got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func changes(r wire.BrowserResult) string { return strings.Join(r.Changes, "\n") }

func (p *page) eventually(what string, condition func() bool) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("still waiting for %s", what)
		}
	}
}
