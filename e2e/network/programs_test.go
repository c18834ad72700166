package network

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
	"golang.org/x/crypto/ssh"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// serveSSH answers every command with its own text.
func serveSSH(t *testing.T) (port string) {
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	must(t, err)
	config := &ssh.ServerConfig{NoClientAuth: true}
	config.AddHostKey(key)
	return serveTCP(t, ":0", func(conn *net.TCPConn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		for offered := range channels {
			channel, requests, _ := offered.Accept()
			for request := range requests {
				if _ = request.Reply(true, nil); request.Type == "exec" {
					_, _ = fmt.Fprintf(channel, "ran %s", request.Payload[4:])
					_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
					_ = channel.Close()
				}
			}
		}
	})
}

// serveDigest answers only after the client's half-close, with the digest of what it sent and then all of it again.
func serveDigest(t *testing.T, address string) (port string) {
	return serveTCP(t, address, func(conn *net.TCPConn) {
		data, _ := io.ReadAll(conn)
		_, _ = fmt.Fprintf(conn, "%x%s", sha256.Sum256(data), data)
	})
}

func halfCloses(t *testing.T, m *harness.Computer, host, port string) {
	t.Helper()
	contains(t, m.Sh(t, fmt.Sprintf(`python3 -c '
import hashlib, os, socket
data = os.urandom(20_000_000)
s = socket.create_connection((%q, %s), 50); s.sendall(data); s.shutdown(socket.SHUT_WR)
print(s.makefile("rb").read() == hashlib.sha256(data).hexdigest().encode() + data)' 2>&1; true`, host, port)), "True")
}

// programsWork runs ordinary programs, with no settings, against the allowed host example.com.
func programsWork(t *testing.T, m *harness.Computer, a *harness.Agent, web *site) {
	web.opens(t, m, "example.com", public)
	contains(t, browse(t, a, web.url("example.com")), "at "+public)
	contains(t, m.Sh(t, "git ls-remote "+web.url("example.com")+"repo.git"), "refs/heads/trunk")
	login := "ssh -o StrictHostKeyChecking=no -p " + serveSSH(t)
	contains(t, m.Sh(t, login+" example.com uptime"), "ran uptime")
	if out := m.Sh(t, login+" other.example uptime 2>&1; true"); strings.Contains(out, "ran") || !strings.Contains(out, "other.example") {
		t.Errorf("ssh to a refused host said %q", out)
	}
}

func TestPrograms(t *testing.T) {
	dns := serveNames(t, map[string]string{"example.com": public, "other.example": public})
	web := serveSite(t, ":0")
	m := harness.NewCatalog(t).Start(t, "net", engine, "--consent", "never")
	a := m.Agent(t)

	t.Run("host ports on an offline computer", func(t *testing.T) {
		four, six, digest := serveSite(t, "127.0.0.1:0"), serveSite(t, "[::1]:0"), serveDigest(t, "127.0.0.1:0")
		sockets := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if ws, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil); err == nil {
				defer ws.Close()
				kind, text, _ := ws.ReadMessage()
				_ = ws.WriteMessage(kind, append([]byte("heard "), text...))
			}
		}))
		defer sockets.Close()
		four.closed(t, m, "localhost")
		m.Must(t, "configure", "--host-port", four.port+","+six.port, "--host-port", digest, "--host-port", sockets.URL)
		for _, host := range []string{"localhost", "127.0.0.1", "::1"} {
			four.opens(t, m, host, "127.0.0.1")
			six.opens(t, m, host, "::1")
		}
		web.closed(t, m, "localhost", "example.com")
		if got := interfaces(t, m); got != "lo" {
			t.Errorf("the interfaces are %q", got)
		}
		halfCloses(t, m, "localhost", digest)
		contains(t, browse(t, a, four.url("localhost")), "at 127.0.0.1")
		contains(t, a.Must(t, "browser_action", harness.Args{"action": "evaluate", "script": fmt.Sprintf(
			`new Promise(done => { const ws = new WebSocket(%q); ws.onopen = () => ws.send("you"); ws.onmessage = e => done(e.data); ws.onerror = () => done("failed") })`,
			strings.Replace(sockets.URL, "http://127.0.0.1", "ws://localhost", 1))}).Text, "heard you")

		echo := serveTCP(t, "127.0.0.1:0", func(conn *net.TCPConn) { _, _ = io.Copy(conn, conn) })
		m.Must(t, "configure", "--host-port", echo)
		held := hold(t, m, "localhost", echo)
		m.Must(t, "configure", "--remove-host-port", echo, "--remove-host-port", six.port)
		harness.Eventually(t, "the connection to be reset", func() bool { return held() == "ConnectionResetError" })
		six.closed(t, m, "localhost")
	})

	t.Run("a host port that cannot work says why", func(t *testing.T) {
		inside := m.Serve(t, nil)
		contains(t, m.Must(t, "configure", "--host-port", fmt.Sprint(inside.Port), "--host-port", "81"), fmt.Sprintf("Host port %d is not connected", inside.Port))
		m.Sh(t, "! curl -s localhost:81")
		logs(t, m, "failed tcp localhost:81: connection refused")
		if status := m.Must(t, "configure", "--remove-host-port", fmt.Sprint(inside.Port)); strings.Contains(status, "not connected") {
			t.Errorf("the warning stays:\n%s", status)
		}
	})

	t.Run("no settings are needed", func(t *testing.T) {
		m.Must(t, "configure", "--allow-host", "example.com")
		programsWork(t, m, a, web)
		halfCloses(t, m, "example.com", serveDigest(t, ":0"))
		contains(t, browse(t, a, web.url("other.example")), "ERR_NAME_NOT_RESOLVED")
		m.Sh(t, "! env | grep -i _proxy=.")
	})

	t.Run("a company's certificate", func(t *testing.T) {
		l, port := listen(t, ":0")
		secure := &httptest.Server{Listener: l, Config: &http.Server{Handler: http.HandlerFunc(page), ErrorLog: log.New(io.Discard, "", 0)}}
		secure.StartTLS()
		defer secure.Close()
		file, url := filepath.Join(t.TempDir(), "company.cer"), "https://example.com:"+port+"/"
		must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
		trusting := func() string {
			return m.Sh(t, fmt.Sprintf(`exec 2>/dev/null; curl -so /dev/null %[1]s && echo curl; git ls-remote %[1]sr.git >/dev/null && echo git
python3 -c 'import urllib.request as r; r.urlopen("%[1]s")' && echo python; true`, url))
		}
		if got := trusting(); got != "" {
			t.Errorf("before it is added, it is trusted by %q", got)
		}
		contains(t, browse(t, a, url), "ERR_CERT_AUTHORITY_INVALID", "configure --ca-cert")
		contains(t, m.Must(t, "configure", "--ca-cert", file), "Acme Co")
		contains(t, trusting(), "curl", "git", "python")
		// Chromium is sure to read its policies only when it starts.
		m.Must(t, "restart")
		contains(t, browse(t, a, url), "at "+public)
		m.Must(t, "configure", "--remove-ca-cert", file)
		if got := trusting(); got != "" {
			t.Errorf("after it is removed, it is trusted by %q", got)
		}
		m.Must(t, "restart")
		contains(t, browse(t, a, url+"again"), "ERR_CERT_AUTHORITY_INVALID")
	})

	t.Run("Chromium made no connection of its own", func(t *testing.T) {
		// A refused look-up has its row at once, and a browser has run through the steps above.
		for _, row := range rows(t, m) {
			if _, host, _ := strings.Cut(row, " "); !slices.Contains([]string{"localhost", "example.com", "other.example"}, host) {
				t.Errorf("Activity has %q", row)
			}
		}
		m.Must(t, "configure", "--network", "internet")
		m.Must(t, "restart")
		dns.asked.take()
		contains(t, browse(t, a, web.url("example.com")), "at "+public)
		// Most of what a browser fetches for itself follows its start by a few seconds.
		a.Must(t, "desktop_action", harness.Args{"action": "wait", "ms": 12000, "screenshot": false})
		if asked := dns.asked.take(); !slices.Equal(asked, []string{"example.com"}) {
			t.Errorf("the host looked up %v", asked)
		}
	})
}

func TestWithoutATunDevice(t *testing.T) {
	must(t, syscall.Mount("none", "/dev/net", "tmpfs", 0, ""))
	t.Cleanup(func() { must(t, syscall.Unmount("/dev/net", 0)) })
	dns := serveNames(t, map[string]string{"example.com": public, "other.example": public, "lan.example": lan})
	web, local := serveSite(t, ":0"), serveSite(t, "127.0.0.1:0")
	m := harness.NewCatalog(t).Start(t, "net", engine, "--consent", "never", "--allow-host", "example.com", "--host-port", local.port)
	contains(t, m.Must(t, "status"), "no TUN device", "proxy")
	if got := interfaces(t, m); got != "lo" {
		t.Errorf("the interfaces are %q", got)
	}
	web.closed(t, m, "other.example", public, lan, "localhost", "127.0.0.2", "host.docker.internal")
	if asked := dns.asked.take(); len(asked) > 0 {
		t.Errorf("the host looked up %v", asked)
	}
	contains(t, m.Sh(t, "curl -s "+web.url("other.example")), "--allow-host other.example:"+web.port)
	local.opens(t, m, "localhost", "127.0.0.1")
	m.Must(t, "configure", "--network", "internet")
	web.opens(t, m, "other.example", public)
	web.closed(t, m, "lan.example", ownPublic, "127.0.0.2")
	m.Must(t, "configure", "--network", "offline")
	plain := serveSite(t, ":0")
	programsWork(t, m, m.Agent(t), plain)
	contains(t, m.Must(t, "exec", "--root", "--", "curl", "-sS", plain.url("example.com")), "at "+public)
}

func TestTheHostsProxyApplies(t *testing.T) {
	serveNames(t, map[string]string{"direct.example": public, "lan.example": lan})
	web, asked := serveSite(t, ":0"), new(record)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.add(r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization"))
		out, err := net.Dial("tcp", public+":"+web.port)
		if err != nil {
			return
		}
		defer out.Close()
		in, _, _ := http.NewResponseController(w).Hijack()
		defer in.Close()
		_, _ = io.WriteString(in, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(in, out) }()
		_, _ = io.Copy(out, in)
	}))
	defer proxy.Close()
	c := harness.NewCatalog(t)
	c.Must(t, "list") // The daemon starts from a shell without a proxy.
	plain := c.Env
	c.Env = append(slices.Clone(plain), "HTTPS_PROXY="+strings.Replace(proxy.URL, "//", "//ann:hunter2@", 1), "no_proxy=direct.example")
	m := c.Start(t, "net", engine, "--network", "internet")

	web.opens(t, m, "only-the-proxy-knows.example", public)
	web.opens(t, m, "direct.example", public)
	web.closed(t, m, "lan.example", lan)
	if got, want := asked.take(), "CONNECT only-the-proxy-knows.example:"+web.port+" Basic YW5uOmh1bnRlcjI="; !slices.Equal(got, []string{want}) {
		t.Errorf("the proxy was asked %q, want only %q", got, want)
	}
	if inside := m.Must(t, "exec", "--root", "--", "sh", "-c", "env; cat /run/computer/logs/*"); strings.Contains(inside, "hunter2") {
		t.Error("the proxy's password is inside the computer")
	}
	log, err := os.ReadFile(filepath.Join(c.Home, "daemon.log"))
	if must(t, err); strings.Contains(string(log), "hunter2") {
		t.Error("the proxy's password is in the daemon's log")
	}
	for _, command := range []string{"status", "list", "configure", "activity", "logs", "daemon status", "call computer_info", "doctor " + engine} {
		if out := c.Run(append(strings.Fields(command), "--json")...); out.Stdout == "" || strings.Contains(out.Stdout+out.Stderr, "hunter2") {
			t.Errorf("want an answer without the proxy's password, but %v", out)
		}
	}
	c.Env = plain
	m.Must(t, "configure")
	web.closed(t, m, "only-the-proxy-knows.example")
}
