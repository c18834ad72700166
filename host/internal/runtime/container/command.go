package container

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// lookPath searches the caller's PATH, since the daemon's own is minimal. It returns "" for a missing program.
func lookPath(caller runtime.Caller, name string) string {
	dirs := filepath.SplitList(cmp.Or(caller.Env["PATH"], os.Getenv("PATH")))
	if goruntime.GOOS == "linux" {
		dirs = append(dirs, "/usr/sbin") // Debian keeps runc there, off an ordinary user's PATH.
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

// callerEnviron is the environment of a program run for the caller.
func callerEnviron(caller runtime.Caller) []string {
	values := map[string]string{"PATH": os.Getenv("PATH"), "HOME": homeDir(caller), "SYSTEMROOT": os.Getenv("SYSTEMROOT")}
	maps.Copy(values, caller.Env)
	var env []string
	for name, value := range values {
		if value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// tail keeps the end of a program's output, for an error message.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-kept):]
	return len(p), nil
}

func (t *tail) lines() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.FieldsFunc(string(bytes.TrimSpace(t.text)), func(r rune) bool { return r == '\n' || r == '\r' })
}

// String is the last few lines.
func (t *tail) String() string {
	lines := t.lines()
	return strings.Join(lines[max(0, len(lines)-5):], "; ")
}

// dialSSH reaches a remote engine as Docker's own client does.
func dialSSH(host string, caller runtime.Caller) (net.Conn, error) {
	address, err := url.Parse(host)
	if err != nil {
		return nil, err
	}
	ssh := lookPath(caller, "ssh")
	if ssh == "" {
		return nil, fault.New(fault.Unavailable, "the engine at %s needs ssh, which is not on PATH", host).Try("Install an OpenSSH client.")
	}
	address.Path = ""
	cmd := exec.Command(ssh, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10", "--", address.String(), "docker", "system", "dial-stdio")
	near, far := net.Pipe()
	conn := &commandConn{Conn: near}
	cmd.Env, cmd.Stdout, cmd.Stderr = callerEnviron(caller), far, &conn.stderr
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() {
		_, _ = io.Copy(stdin, far)
		_ = cmd.Process.Kill()
	}()
	go func() {
		_ = cmd.Wait()
		_ = far.Close()
	}()
	return conn, nil
}

// commandConn puts a program's complaint in place of the bare end of its output.
type commandConn struct {
	net.Conn
	stderr tail
}

func (c *commandConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) && c.stderr.String() != "" {
		err = fault.New(fault.Unavailable, "ssh could not reach the engine: %s", &c.stderr).
			Try("Check that `ssh HOST docker version` works without a prompt.")
	}
	return n, err
}
