package dialer

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// squid tunnels to any port but 80, where it answers a request with its target and its password.
func squid(conn net.Conn) {
	request, err := http.ReadRequest(bufio.NewReader(conn))
	switch {
	case err != nil:
	case request.Method != http.MethodConnect:
		_, _ = io.WriteString(conn, request.RequestURI+" "+request.Header.Get("Proxy-Authorization"))
	case strings.HasSuffix(request.Host, ":80"):
		_, _ = io.WriteString(conn, "HTTP/1.1 403 Forbidden\r\n\r\n")
	default:
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\ngreeting of "+request.Host)
	}
}

func (w *world) talk(t *testing.T, target journal.Target, say string) (heard []byte) {
	t.Helper()
	if err := w.Serve(t.Context(), target, func(_ context.Context, conn duplex.Conn) {
		if say != "" {
			go func() { _, _ = io.WriteString(conn, say) }()
		}
		heard, _ = io.ReadAll(conn)
	}); err != nil {
		t.Fatal(err)
	}
	return heard
}

func TestAProxyWidensNothing(t *testing.T) {
	w := newWorld(t, apitype.Config{Network: apitype.Internet, HostPorts: []uint16{3000}}, map[string]string{"HTTPS_PROXY": "proxy.corp:3128", "no_proxy": ".direct.example"})
	w.server, w.names["a.direct.example"], w.names["mixed.example"] = squid, "8.8.4.4", "8.8.8.8 10.0.0.1"
	w.try(t, tcp("example.com", 443), "", "look up example.com", "dial proxy.corp:3128")
	w.try(t, tcp("a.direct.example", 443), "", "look up a.direct.example", "dial 8.8.4.4:443")
	w.try(t, tcp("localhost", 3000), "", "dial 127.0.0.1:3000")
	w.try(t, tcp("mixed.example", 443), fault.Forbidden, "look up mixed.example")
	w.try(t, tcp("intranet", 443), fault.Forbidden, "look up intranet")
	w.try(t, tcp("10.0.0.1", 443), fault.Forbidden)
	w.try(t, journal.Target{Protocol: journal.UDP, Host: "8.8.8.8", Port: 443}, fault.Unavailable)
	if heard := string(w.talk(t, tcp("unknown.example", 22), "")); heard != "greeting of unknown.example:22" {
		t.Errorf("a server that speaks first was heard as %q", heard)
	}
}

func TestPlainHTTPGoesOnlyToTheAdmittedHost(t *testing.T) {
	w := newWorld(t, apitype.Config{AllowHosts: []string{"example.com"}}, map[string]string{"http_proxy": "http://ann:pw@proxy.corp"})
	w.server = squid
	for _, request := range []string{"GET /a?b HTTP/1.1\r\nHost: evil.test\r\n\r\n", "GET http://evil.test/a?b HTTP/1.1\r\nHost: example.com\r\n\r\n"} {
		if heard := string(w.talk(t, tcp("example.com", 80), request)); heard != "http://example.com/a?b Basic YW5uOnB3" {
			t.Errorf("%q reached the proxy as %q", request, heard)
		}
	}
	for _, request := range []string{"CONNECT evil.test:443 HTTP/1.1\r\n\r\n", "TRACE / HTTP/1.1\r\n\r\n", "GET evil:x HTTP/1.1\r\n\r\n", "GET /" + strings.Repeat("a", 2*headerBytes)} {
		if heard := w.talk(t, tcp("example.com", 80), request); len(heard) > 0 {
			t.Errorf("%.40q reached the proxy as %.80q", request, heard)
		}
	}
}

func TestASOCKSProxyIsGivenTheName(t *testing.T) {
	w := newWorld(t, apitype.Config{Network: apitype.Internet}, map[string]string{"ALL_PROXY": "socks5h://proxy.corp"})
	w.server = func(conn net.Conn) {
		buffer := make([]byte, 100)
		_, _ = conn.Read(buffer)
		_, _ = conn.Write([]byte{5, 0})
		n, _ := conn.Read(buffer)
		_, _ = conn.Write(append([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0}, buffer[5:n-2]...))
	}
	if heard := string(w.talk(t, tcp("example.com", 443), "")); heard != "example.com" {
		t.Errorf("the proxy was given %q", heard)
	}
}
