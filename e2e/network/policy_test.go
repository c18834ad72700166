package network

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// TestPolicies takes one running computer through every network, so it shows that none needs a restart.
func TestPolicies(t *testing.T) {
	dns := serveNames(t, map[string]string{
		"shop.example": public, "neighbour.example": public, "a.cdn.example": public, "cdn.example": public, "xcdn.example": public,
		"six.example": public6, "wiki.example": lan, "lan.cdn.example": lan, "loop.example": "127.0.0.1", "mapped.example": "::ffff:" + lan,
		"zero.example": "0.0.0.0", "xn--bcher-kva.example": public,
	})
	web, other := serveSite(t, ":0"), serveSite(t, ":0")
	m := harness.NewCatalog(t).Start(t, "net", engine, "--consent", "never")
	began := m.Sh(t, "cut -d' ' -f22 /proc/1/stat")
	address, err := url.Parse(m.ConsoleURL)
	must(t, err)
	console := &site{port: address.Port()}

	t.Run("offline has only loopback", func(t *testing.T) {
		if got := interfaces(t, m); got != "lo" {
			t.Errorf("the interfaces are %q", got)
		}
		web.closed(t, m, "shop.example", public, public6, lan, "localhost", "host.docker.internal")
		logs(t, m, "--allow-host HOST")
	})

	t.Run("allowed hosts and nothing else", func(t *testing.T) {
		m.Must(t, "configure", "--allow-host", "HTTP://Shop.Example.:"+web.port+"/cart?token=hunter2", "--allow-host", "*.cdn.example, wiki.example bücher.example")
		web.closed(t, m, "neighbour.example", "cdn.example", "xcdn.example", "secret.neighbour.example", public, public6, lan, "host.docker.internal")
		if asked := dns.asked.take(); len(asked) > 0 {
			t.Errorf("the host looked up %v", asked)
		}
		web.opens(t, m, "shop.example", public)
		other.closed(t, m, "shop.example")
		other.opens(t, m, "a.cdn.example", public)
		web.opens(t, m, "xn--bcher-kva.example", public)
		web.opens(t, m, "wiki.example", lan)
		web.closed(t, m, "lan.cdn.example")
		contains(t, m.Agent(t).Must(t, "computer_info", nil).Text, `"*.cdn.example"`, `"shop.example:`+web.port)
		if got := rows(t, m); !slices.Contains(got, "ok shop.example") || !slices.Contains(got, "forbidden neighbour.example") {
			t.Errorf("Activity has %v", got)
		}
		if activity := m.Must(t, "activity", "--json"); strings.Contains(activity, "hunter2") {
			t.Error("Activity kept the query of a URL")
		}
	})

	t.Run("a refusal gives the command that admits it", func(t *testing.T) {
		command := "configure --name net --allow-host neighbour.example"
		logs(t, m, "`computer-mcp "+command+"`")
		m.Catalog.Must(t, strings.Fields(command)...)
		web.opens(t, m, "neighbour.example", public)
	})

	t.Run("a change closes only what it no longer admits", func(t *testing.T) {
		ended, echo := new(record), func(conn *net.TCPConn) { _, _ = io.Copy(conn, conn) }
		port := serveTCP(t, ":0", func(conn *net.TCPConn) { echo(conn); ended.add("ended") })
		dropped, kept := hold(t, m, "neighbour.example", port), hold(t, m, "a.cdn.example", port)
		m.Must(t, "configure", "--remove-allow-host", "neighbour.example")
		harness.Eventually(t, "the guest to see a reset", func() bool { return dropped() == "ConnectionResetError" })
		harness.Eventually(t, "the server to see the end", func() bool { return len(ended.take()) > 0 })
		if got := kept(); got != "open" {
			t.Errorf("the connection that is still admitted is %s", got)
		}
		web.closed(t, m, "neighbour.example")
		m.Must(t, "configure", "--remove-allow-host", "*.cdn.example,wiki.example,bücher.example,shop.example:"+web.port)
		harness.Eventually(t, "the last connection to be reset", func() bool { return kept() == "ConnectionResetError" })
		if got := interfaces(t, m); got != "lo" {
			t.Errorf("offline again, the interfaces are %q", got)
		}
	})

	t.Run("internet is public addresses", func(t *testing.T) {
		m.Must(t, "configure", "--network", "internet")
		for host, at := range map[string]string{"shop.example": public, public: public, "six.example": public6, public6: public6} {
			web.opens(t, m, host, at)
		}
		web.closed(t, m, lan, linkLocal, ownPublic, "wiki.example", "loop.example", "mapped.example", "zero.example", "::ffff:"+lan, "64:ff9b::"+lan, "host.docker.internal")
		contains(t, m.Sh(t, "curl -sS nowhere.example 2>&1; true"), "Could not resolve host")
		m.Must(t, "configure", "--allow-host", lan+":"+web.port, "--allow-host", ownPublic)
		web.opens(t, m, lan, lan)
		web.opens(t, m, ownPublic, ownPublic)
		other.closed(t, m, lan)
	})

	t.Run("a name that turns private is refused", func(t *testing.T) {
		address := m.Sh(t, "getent ahostsv4 shop.example | head -1 | cut -d' ' -f1")
		web.opens(t, m, address, public)
		dns.names.Store("shop.example", "127.0.0.1")
		defer dns.names.Store("shop.example", public)
		web.closed(t, m, address)
	})

	t.Run("UDP follows the policy", func(t *testing.T) {
		conn, err := net.ListenPacket("udp", public+":0")
		must(t, err)
		defer conn.Close()
		go func() {
			packet := make([]byte, 100)
			if n, from, err := conn.ReadFrom(packet); err == nil {
				_, _ = conn.WriteTo(packet[:n], from)
			}
		}()
		for host, want := range map[string]string{"shop.example": "b'ping'", linkLocal: "ConnectionRefusedError", "loop.example": "ConnectionRefusedError"} {
			contains(t, m.Sh(t, fmt.Sprintf(`python3 -c 'import socket; s = socket.socket(type=socket.SOCK_DGRAM); s.settimeout(30); s.connect((%q, %d)); s.send(b"ping"); print(s.recv(9))' 2>&1; true`,
				host, conn.LocalAddr().(*net.UDPAddr).Port)), want)
		}
	})

	t.Run("lan is all but a console", func(t *testing.T) {
		m.Must(t, "configure", "--network", "lan", "--allow-host", "host.docker.internal")
		for host, at := range map[string]string{"wiki.example": lan, linkLocal: linkLocal, "loop.example": "127.0.0.1", "host.docker.internal": "127.0.0.1"} {
			other.opens(t, m, host, at)
		}
		console.closed(t, m, "loop.example", "host.docker.internal", "zero.example")
		logs(t, m, "a console's port is never open")
		m.Refused(t, "forbidden", "configure", "--host-port", console.port)
	})

	t.Run("it comes back after the daemon is killed", func(t *testing.T) {
		m.Must(t, "configure", "--network", "internet", "--host-port", other.port)
		port := serveTCP(t, ":0", func(conn *net.TCPConn) { _, _ = io.Copy(conn, conn) })
		waiting, waiting6 := hold(t, m, "shop.example", port), hold(t, m, public6, port)
		var daemon struct{ PID int }
		m.Catalog.JSON(t, &daemon, "daemon", "status")
		must(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
		harness.Eventually(t, "a new daemon", func() bool { return m.Run("exec", "--", "true").Status == 0 })
		web.opens(t, m, "shop.example", public)
		other.opens(t, m, "localhost", "127.0.0.1")
		web.closed(t, m, linkLocal)
		harness.Eventually(t, "the old connections to be reset", func() bool { return waiting() == "ConnectionResetError" && waiting6() == "ConnectionResetError" })
	})

	if now := m.Sh(t, "cut -d' ' -f22 /proc/1/stat"); now != began {
		t.Error("the computer was restarted")
	}
}

// hold opens a connection to an echo server from inside, and leaves it waiting. It returns how to ask for its state.
func hold(t *testing.T, m *harness.Computer, host, port string) (state func() string) {
	t.Helper()
	file := m.Sh(t, fmt.Sprintf(`f=$(mktemp); echo $f; setsid python3 -uc '
import socket
s = socket.create_connection((%q, %s))
s.send(b"x"); s.recv(1); print("open")
try: print("closed", s.recv(1))
except OSError as e: print(type(e).__name__)' </dev/null >$f 2>&1 &`, host, port))
	state = func() string { return m.Sh(t, "tail -1 "+file) }
	harness.Eventually(t, "a connection to "+host, func() bool { return state() == "open" })
	return state
}
