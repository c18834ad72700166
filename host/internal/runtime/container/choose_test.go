//go:build linux

package container

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// serveEngine returns the address of a server that answers with the handler.
func serveEngine(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return "tcp://" + server.Listener.Addr().String()
}

func TestChoose(t *testing.T) {
	pong := func(http.ResponseWriter, *http.Request) {}
	named, variable, standard := serveEngine(t, pong), serveEngine(t, pong), serveEngine(t, pong)
	home := t.TempDir()
	dead := "unix://" + home + "/none.sock"
	for name, host := range map[string]string{"work": named, "off": dead} {
		write(t, fmt.Sprintf("%s/.docker/contexts/meta/%x/meta.json", home, sha256.Sum256([]byte(name))), `{"Endpoints":{"docker":{"Host":"`+host+`"}}}`)
	}
	write(t, home+"/bin/podman", "#!/bin/sh\n")
	type env = map[string]string
	for _, c := range []struct {
		name, context, current string
		env                    env
		standard, want         string
	}{
		{"a context beats DOCKER_HOST", "work", "", env{"DOCKER_HOST": variable}, standard, named},
		{"DOCKER_HOST beats the current context", "", "work", env{"DOCKER_HOST": variable, "DOCKER_CONTEXT": "work"}, standard, variable},
		{"DOCKER_CONTEXT beats the current context", "", "off", env{"DOCKER_CONTEXT": "work"}, standard, named},
		{"the current context", "", "work", env{}, standard, named},
		{"the default socket", "", "", env{}, standard, standard},
		{"Podman when the default is silent", "", "", env{}, dead, Embedded},
		{"Podman when the current context is silent", "", "off", env{}, standard, Embedded},
		{"Podman by name", Embedded, "", env{"DOCKER_HOST": variable}, standard, Embedded},
		{"no stand-in for a named context", "off", "", env{}, standard, "unavailable"},
		{"no stand-in for DOCKER_HOST", "", "", env{"DOCKER_HOST": dead}, standard, "unavailable"},
		{"an unknown context", "nope", "", env{}, standard, "not_found"},
		{"a malformed address", "", "", env{"DOCKER_HOST": "nonsense"}, standard, "invalid_argument"},
		{"no engine at all", "", "", env{"PATH": home}, dead, "unavailable"},
	} {
		write(t, home+"/.docker/config.json", `{"currentContext":"`+c.current+`"}`)
		if c.env["HOME"] = home; c.env["PATH"] == "" {
			c.env["PATH"] = home + "/bin"
		}
		engine, err := choose(t.Context(), c.context, runtime.Caller{Env: c.env}, c.standard)
		got := engine.Host
		if err != nil {
			if got = string(fault.From(err).Code); fault.From(err).Hint == "" {
				t.Errorf("%s: %v has no hint", c.name, err)
			}
		} else if engine.Kind == Embedded {
			got = Embedded
		}
		if got != c.want {
			t.Errorf("%s: got %s (%v), want %s", c.name, got, err, c.want)
		}
	}
}

func TestAnEngineIsReachedThroughSSH(t *testing.T) {
	bin := t.TempDir()
	caller := runtime.Caller{Env: map[string]string{"PATH": bin + ":/usr/bin:/bin", "DOCKER_HOST": "ssh://me@far.invalid:2222"}}
	write(t, bin+"/ssh", `#!/bin/sh
echo "$@" >"$0.args"; read -r request; printf 'HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n'; cat >/dev/null`)
	_, err := Choose(t.Context(), "", caller)
	if args, _ := os.ReadFile(bin + "/ssh.args"); err != nil || !strings.HasSuffix(string(args), "-- ssh://me@far.invalid:2222 docker system dial-stdio\n") {
		t.Errorf("ssh got %q: %v", args, err)
	}
	write(t, bin+"/ssh", "#!/bin/sh\nread -r request; echo 'Permission denied (publickey).' >&2; exit 255")
	if _, err := Choose(t.Context(), "", caller); err == nil || !strings.Contains(err.Error(), "publickey") {
		t.Errorf("a refusal gives %v", err)
	}
}
