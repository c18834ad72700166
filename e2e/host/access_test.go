package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// port is the console's port, as any local program sees it.
type port string

func portOf(t *testing.T, m *harness.Computer) port {
	var d struct{ ConsoleURL string }
	m.JSON(t, &d, "daemon", "status")
	return port(d.ConsoleURL)
}

// do sends a request; headers are pairs of name and value.
func (p port) do(t *testing.T, method, path, token, body string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(method, string(p)+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.Header.Get("Access-Control-Allow-Origin") != "" || response.Header.Get("Set-Cookie") != "" {
		t.Errorf("%s %s answered with CORS or a cookie", method, path)
	}
	if response.StatusCode == http.StatusSwitchingProtocols {
		return response.StatusCode, ""
	}
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (p port) signIn(t *testing.T, m *harness.Computer) (token, usedCode string) {
	t.Helper()
	_, code, _ := strings.Cut(strings.TrimSpace(m.Must(t, "open", "--print")), "#code=")
	_, text := p.do(t, "POST", "/v1/console/sign-in", "", fmt.Sprintf(`{"code":%q}`, code))
	var credential struct{ Token string }
	if json.Unmarshal([]byte(text), &credential) != nil || credential.Token == "" {
		t.Fatalf("signing in gave %s", text)
	}
	return credential.Token, code
}

// credentials returns a token of each kind for the computer.
func credentials(t *testing.T, m *harness.Computer) map[string]string {
	other := m.Catalog.Init(t, "other")
	t.Cleanup(func() { other.Must(t, "delete", "--yes") })
	revoked := m.Grant(t, "work")
	m.Must(t, "connection", "revoke", revoked.ConnectionID)
	return map[string]string{
		"no": "", "read": m.Grant(t, "read").Token(t), "work": m.Grant(t, "work").Token(t),
		"revoked": revoked.Token(t), "other-computer": other.Grant(t, "work").Token(t),
	}
}

func TestEveryRouteAgainstEveryCredential(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "guarded")
	p, tokens := portOf(t, m), credentials(t, m)
	var api struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	_, text := p.do(t, "GET", "/v1/openapi.json", "", "")
	if err := json.Unmarshal([]byte(text), &api); err != nil {
		t.Fatal(err)
	}
	seen := 0
	for path, operations := range api.Paths {
		path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.ReplaceAll(path, "{computer}", m.Name), "x")
		for method, operation := range operations {
			want, ok := routeCases()[operation.OperationID]
			if seen++; !ok {
				t.Errorf("%s has no case in routeCases", operation.OperationID)
				continue
			}
			for kind, token := range tokens {
				status, text := p.do(t, strings.ToUpper(method), path, token, "{}")
				if status != http.StatusUnauthorized && status != http.StatusForbidden {
					status = admitted
				}
				if status != want[kind] {
					t.Errorf("%s with %s credential: got %d, want %d: %.200s", operation.OperationID, kind, status, want[kind], text)
				}
			}
		}
	}
	if seen != len(routeCases()) {
		t.Errorf("%d routes are described, and %d have a case", seen, len(routeCases()))
	}
	owner, _ := p.signIn(t, m)
	if status, text := p.do(t, "GET", "/v1/computers/guarded", owner, ""); status != http.StatusOK {
		t.Errorf("the owner got %d: %s", status, text)
	}
}

// The computer never starts, so a call that the gate admits fails later, for another reason.
func TestEveryToolAgainstEveryCredential(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "guarded")
	p, tokens := portOf(t, m), credentials(t, m)
	reader := m.Grant(t, "read").Connect(t)
	for name, c := range toolCases(t, m.Agent(t)) {
		arguments, _ := json.Marshal(c.arguments)
		for kind, token := range tokens {
			status, text := p.do(t, "POST", "/v1/computers/guarded/tools/"+name, token, string(arguments))
			refused := status != http.StatusOK || strings.Contains(text, `\"error\":\"forbidden\"`)
			if allowed := kind == "work" || kind == "read" && c.access == "read"; refused == allowed {
				t.Errorf("%s with %s credential: got %d %s", name, kind, status, text)
			}
		}
		if r := reader.Call(t, name, c.arguments); (r.Error == "forbidden") != (c.access == "work") {
			t.Errorf("%s by a reading bridge: got %s", name, r.Text)
		}
	}
	if status, _ := p.do(t, "POST", "/v1/computers/guarded/tools/control_release?take=true", tokens["work"], ""); status != http.StatusForbidden {
		t.Errorf("a grant's takeover gave %d", status)
	}
}

func TestAForeignHostOrOriginIsRefused(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "guarded")
	p := portOf(t, m)
	owner, _ := p.signIn(t, m)
	address, _ := url.Parse(string(p))
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for header, refused := range map[[2]string]bool{
		{"Origin", string(p)}: false, {"Host", "localhost:" + address.Port()}: false,
		{"Host", "evil.test:" + address.Port()}: true, {"Host", "127.0.0.1.evil.test:" + address.Port()}: true, {"Host", "127.0.0.1:1"}: true,
		{"Origin", "null"}: true, {"Origin", "http://127.0.0.1:1"}: true, {"Origin", string(p) + ".evil.test"}: true, {"Origin", "http://evil.test"}: true,
	} {
		plain, _ := p.do(t, "POST", "/v1/computers/guarded/use", owner, "", header[:]...)
		socket, _ := p.do(t, "GET", "/v1/events", owner, "", append(header[:], upgrade...)...)
		if got := [2]int{plain, socket}; refused && got != [2]int{403, 403} || !refused && got != [2]int{200, 101} {
			t.Errorf("%v: got %v", header, got)
		}
	}
}

func TestLinksTicketsAndSignInsEnd(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "guarded")
	p := portOf(t, m)
	owner, code := p.signIn(t, m)
	if status, text := p.do(t, "POST", "/v1/console/sign-in", "", fmt.Sprintf(`{"code":%q}`, code)); status != 401 || !strings.Contains(text, "computer-mcp open") {
		t.Errorf("a replayed link gave %d %s", status, text)
	}
	if found := filesWith(t, m.Catalog.Home, owner); found != nil {
		t.Errorf("the token is stored in %v", found)
	}
	var ticket struct{ URL string }
	_, text := p.do(t, "POST", "/v1/console/tickets", owner, `{"path":"/v1/daemon"}`)
	_ = json.Unmarshal([]byte(text), &ticket)
	for _, use := range []struct {
		path string
		want int
	}{{strings.Replace(ticket.URL, "daemon", "computers", 1), 401}, {ticket.URL, 200}, {ticket.URL, 401}} {
		if status, _ := p.do(t, "GET", use.path, "", ""); status != use.want {
			t.Errorf("%+v gave %d", use, status)
		}
	}
	p.do(t, "POST", "/v1/console/sign-out", owner, "")
	if status, _ := p.do(t, "GET", "/v1/daemon", owner, ""); status != 401 {
		t.Errorf("after signing out: %d", status)
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPOverHTTP(t *testing.T) {
	m := shared(t)
	grant := m.Grant(t, "work")
	connect := func() *harness.Agent {
		return grant.ConnectOver(t, &mcp.StreamableClientTransport{Endpoint: string(portOf(t, m)) + "/mcp", HTTPClient: &http.Client{Transport: bearer(grant.Token(t))}})
	}
	a := connect()
	toolCases(t, a)
	if shot := a.Must(t, "desktop_screenshot", nil); shot.Picture(t).Bounds().Dx() != 1280 || shot.Raw.StructuredContent != nil {
		t.Errorf("got %s", shot.Text)
	}
	a.Must(t, "desktop_action", move)
	connect().Must(t, "desktop_action", move)
	grant.Connect(t).Refused(t, "computer_busy", "desktop_action", move)
	m.Must(t, "connection", "revoke", grant.ConnectionID)
	if _, err := a.Try(t.Context(), "computer_info", nil); err == nil || leaseHeld(t, m) {
		t.Errorf("after revocation: %v", err)
	}
}
