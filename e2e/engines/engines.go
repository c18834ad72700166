// Package engines gives tests the two engines: the embedded Podman, and a Docker daemon of their own.
package engines

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// Engine says how a catalog reaches an engine, and how a test looks behind the product's back.
type Engine struct {
	// Env is for the catalog, and Flags for `init` and `doctor`.
	Env, Flags []string
	// Socket serves the Docker Engine API.
	Socket string
}

// Podman is the embedded default. Its Socket is that of a second service on the same store.
func Podman(t testing.TB) *Engine {
	t.Helper()
	e := &Engine{Flags: []string{"--context", "embedded"}, Socket: filepath.Join(shortDir(t), "podman.sock")}
	// The product goes first, since the first use of a store decides its driver.
	harness.NewCatalog(t).Must(t, "doctor", "--context", "embedded")
	e.serve(t, exec.Command("podman", "system", "service", "--time=0", "unix://"+e.Socket))
	return e
}

// Docker starts a daemon that leaves the machine's network and any other daemon alone, and stops it with the test.
// Its images stay in the user's cache folder for the next run.
func Docker(t testing.TB) *Engine {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	cache = filepath.Join(cache, "computer-mcp-e2e")
	must(t, os.MkdirAll(cache, 0o700))
	lock := flock.New(filepath.Join(cache, "docker.lock"))
	must(t, lock.Lock())
	t.Cleanup(func() { _ = lock.Close() })

	dir := shortDir(t)
	config := filepath.Join(dir, "daemon.json")
	must(t, os.WriteFile(config, []byte("{}"), 0o600))
	e := &Engine{Socket: filepath.Join(dir, "docker.sock")}
	e.Env = []string{"DOCKER_HOST=unix://" + e.Socket}
	e.serve(t, asRoot("dockerd", "--host", "unix://"+e.Socket, "--group", strconv.Itoa(os.Getgid()), "--config-file", config,
		"--data-root", filepath.Join(cache, "docker"), "--exec-root", filepath.Join(dir, "x"), "--pidfile", filepath.Join(dir, "pid"),
		"--containerd-namespace", "computer-mcp-e2e", "--containerd-plugins-namespace", "computer-mcp-e2e-plugins",
		"--bridge=none", "--iptables=false", "--ip6tables=false", "--ip-forward=false", "--ip-masq=false", "--log-level=warn"))
	e.borrowDesktop(t)
	return e
}

func asRoot(args ...string) *exec.Cmd {
	if os.Getuid() != 0 {
		args = append([]string{"sudo"}, args...)
	}
	return exec.Command(args[0], args[1:]...)
}

// shortDir has a path short enough for sockets, and may come to hold root's files.
func shortDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "engine-")
	must(t, err)
	t.Cleanup(func() {
		if os.RemoveAll(dir) != nil {
			// Docker leaves its handle on the host's network namespace mounted.
			_ = asRoot("umount", filepath.Join(dir, "x/netns/default")).Run()
			_ = asRoot("rm", "-rf", "--one-file-system", dir).Run()
		}
	})
	return dir
}

func (e *Engine) serve(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	var log strings.Builder
	cmd.Stderr, cmd.WaitDelay = &log, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} // A test that times out runs no clean-up.
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		// sudo passes on no signal that comes from its own process group, so root sends it.
		if cmd.Args[0] == "sudo" {
			_ = asRoot("sh", "-c", `kill "$(cat "$1")"`, "stop", filepath.Join(filepath.Dir(e.Socket), "pid")).Run()
		} else {
			_ = cmd.Process.Signal(syscall.SIGTERM)
		}
		<-ended
	})
	harness.Eventually(t, cmd.String()+" to answer", func() bool {
		select {
		case <-ended:
			t.Fatalf("%v ended: %s", cmd, &log)
		default:
		}
		_, err := e.Request(http.MethodGet, "/_ping", nil)
		return err == nil
	})
}

// borrowDesktop copies the slow layer from Podman's store, which takes a fraction of the time of a second build.
// Where there is none, Docker builds its own.
func (e *Engine) borrowDesktop(t testing.TB) {
	t.Helper()
	listed, err := exec.Command("podman", "images", "--sort=created", "--format={{.Repository}}:{{.Tag}}", "--filter=reference=localhost/computer-mcp:desktop-*").Output()
	must(t, err)
	name, _, found := strings.Cut(string(listed), "\n")
	if _, err := e.Request(http.MethodGet, "/images/"+name+"/json", nil); err == nil || !found {
		return
	}
	save := exec.Command("podman", "save", "--quiet", name)
	archive, err := save.StdoutPipe()
	must(t, err)
	must(t, save.Start())
	_, err = e.Request(http.MethodPost, "/images/load", archive)
	must(t, errors.Join(err, save.Wait()))
}

// Request calls the Docker Engine API. A status from 400 up is an error.
func (e *Engine) Request(method, path string, body io.Reader) ([]byte, error) {
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", e.Socket) },
	}}
	request, err := http.NewRequest(method, "http://engine"+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return text, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
