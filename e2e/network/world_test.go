package network

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// The namespace's addresses. A local route answers for one without making it an address of the host's own.
const (
	public    = "11.0.0.1"
	public6   = "2a00:11::1"
	ownPublic = "11.0.1.1"
	lan       = "192.168.77.1"
	linkLocal = "169.254.77.1"
)

// engine is the one that the daemon starts, inside the namespaces.
const engine = "--context=embedded"

func TestMain(m *testing.M) {
	harness.Isolated(m, fmt.Sprintf("for a in %s %s %s %s; do ip route add local $a dev lo; done; ip address add %s dev lo", public, public6, lan, linkLocal, ownPublic))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// record is a list that servers add to.
type record struct {
	mu    sync.Mutex
	items []string
}

func (r *record) add(item string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.items = append(r.items, item)
}

// take returns what was added since the last time.
func (r *record) take() (items []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	items, r.items = r.items, nil
	return slices.Compact(items)
}

// resolver is the host's DNS server.
type resolver struct {
	asked record
	names sync.Map
}

func serveNames(t *testing.T, names map[string]string) *resolver {
	r := new(resolver)
	for name, addr := range names {
		r.names.Store(name, addr)
	}
	conn, err := net.ListenPacket("udp", "127.0.0.1:53")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			var m dnsmessage.Message
			if m.Unpack(packet[:n]) == nil {
				_, _ = conn.WriteTo(r.answer(m), from)
			}
		}
	}()
	return r
}

func (r *resolver) answer(m dnsmessage.Message) []byte {
	q := m.Questions[0]
	name := strings.TrimSuffix(q.Name.String(), ".")
	r.asked.add(name)
	m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
	header := dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}
	if text, ok := r.names.Load(name); !ok {
		m.RCode = dnsmessage.RCodeNameError
	} else if addr := netip.MustParseAddr(text.(string)); addr.Is4() && q.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: addr.As4()}}}
	} else if addr.Is6() && q.Type == dnsmessage.TypeAAAA {
		m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AAAAResource{AAAA: addr.As16()}}}
	}
	reply, _ := m.Pack()
	return reply
}

func listen(t *testing.T, address string) (net.Listener, string) {
	l, err := net.Listen("tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	return l, fmt.Sprint(l.Addr().(*net.TCPAddr).Port)
}

// serveTCP handles each connection and then closes it. It returns the port.
func serveTCP(t *testing.T, address string, handle func(*net.TCPConn)) string {
	l, port := listen(t, address)
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn.(*net.TCPConn))
			}()
		}
	}()
	return port
}

// site answers on every address, with the one that it was reached at. It is a git repository too.
type site struct {
	port string
	// reached has the address of each connection.
	reached record
}

func page(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/info/refs") {
		_, _ = io.WriteString(w, strings.Repeat("a", 40)+"\trefs/heads/trunk\n")
		return
	}
	if strings.HasSuffix(r.URL.Path, "/HEAD") {
		_, _ = io.WriteString(w, "ref: refs/heads/trunk\n")
		return
	}
	host, _, _ := net.SplitHostPort(r.Context().Value(http.LocalAddrContextKey).(net.Addr).String())
	_, _ = fmt.Fprintf(w, "<!doctype html><title>at %s</title>", host)
}

func serveSite(t *testing.T, address string) *site {
	s := new(site)
	server := &http.Server{Handler: http.HandlerFunc(page), ConnState: func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.reached.add(conn.LocalAddr().(*net.TCPAddr).IP.String())
		}
	}}
	var l net.Listener
	l, s.port = listen(t, address)
	go func() { _ = server.Serve(l) }()
	t.Cleanup(func() { _ = server.Close() })
	return s
}

func (s *site) url(host string) string { return "http://" + net.JoinHostPort(host, s.port) + "/" }

// opens checks that curl reaches the site by that host, at that address.
func (s *site) opens(t *testing.T, m *harness.Computer, host, at string) {
	t.Helper()
	contains(t, m.Sh(t, "curl -sSg -m 50 "+s.url(host)+" 2>&1; true"), "<title>at "+at+"<")
	if got := s.reached.take(); !slices.Equal(got, []string{at}) {
		t.Errorf("%s led to %v, want %s", host, got, at)
	}
}

// closed checks that curl fails for each host, not by its time-out, and that the site saw nothing.
func (s *site) closed(t *testing.T, m *harness.Computer, hosts ...string) {
	t.Helper()
	var script strings.Builder
	for _, host := range hosts {
		fmt.Fprintf(&script, "curl -sgf -m 20 -o /dev/null %s; echo $?\n", s.url(host))
	}
	for i, status := range strings.Fields(m.Sh(t, script.String())) {
		const unresolved, unconnected, refusedByProxy = "6", "7", "22"
		if status != unresolved && status != unconnected && status != refusedByProxy {
			t.Errorf("curl exited %s for %s, want a refusal", status, hosts[i])
		}
	}
	if got := s.reached.take(); len(got) > 0 {
		t.Errorf("one of %v reached %v", hosts, got)
	}
}

func interfaces(t *testing.T, m *harness.Computer) string {
	t.Helper()
	return m.Sh(t, "ip -brief link | cut -d' ' -f1 | xargs")
}

// logs waits until the network channel has the text.
func logs(t *testing.T, m *harness.Computer, text string) {
	t.Helper()
	harness.Eventually(t, "the network channel to say "+text, func() bool {
		return strings.Contains(m.Must(t, "call", "tail_logs", `{"channel":"network"}`), text)
	})
}

// rows returns the computer's connections and refusals, as "outcome host".
func rows(t *testing.T, m *harness.Computer) (found []string) {
	t.Helper()
	var all []struct {
		Actor, Tool, Outcome string
		Detail               struct{ Host string }
	}
	m.JSON(t, &all, "activity", "--limit", "1000")
	for _, row := range all {
		if row.Tool == "network" && row.Actor == "guest" {
			found = append(found, row.Outcome+" "+row.Detail.Host)
		}
	}
	return found
}

func browse(t *testing.T, a *harness.Agent, url string) string {
	t.Helper()
	return a.Call(t, "browser_action", harness.Args{"action": "navigate", "url": url}).Text
}
