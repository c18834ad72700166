package console

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}

func TestALinkSignsInOnce(t *testing.T) {
	m := harness.Shared(t)
	b := tab.New(t)
	b.Go(m.ConsoleURL)
	b.Sees("Sign in to the console", "computer-mcp open")

	// Pasted into the same tab, the link changes only the fragment.
	link := tab.Link(t, m, "")
	b.Eval("location.href = "+tab.Quote(link), nil)
	b.Sees("Computers")
	equal(t, "the address", b.Text("location.href"), m.ConsoleURL)
	b.Reload()
	b.Sees("Computers")

	token := b.Text("localStorage.token")
	b.Click("Sign out")
	b.Sees("Sign in to the console")
	b.Go("about:blank")
	b.Go(link)
	b.Sees("This link has expired or was already used.", "computer-mcp open")
	equal(t, "the stored token", b.Text("localStorage.token"), "")

	b.Eval("localStorage.token = "+tab.Quote(token), nil)
	b.Reload()
	b.Until("!localStorage.token")
	b.Sees("Sign in to the console")
}

func TestASecondLocalServerReceivesNoSecret(t *testing.T) {
	m := harness.Shared(t)
	var mu sync.Mutex
	var received strings.Builder
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		mu.Lock()
		defer mu.Unlock()
		received.Write(dump)
		_, _ = io.WriteString(w, "<!doctype html><h1>Another server</h1>")
	}))
	defer other.Close()

	b := tab.Open(t, m, "")
	token := b.Text("localStorage.token")
	if !strings.HasPrefix(token, "cmo_") {
		t.Fatalf("the console keeps no token, but %q", token)
	}
	b.Eval("location.href = "+tab.Quote(other.URL+"/visit"), nil)
	b.Sees("Another server")
	equal(t, "what the other page can read", b.Text(`document.cookie + document.referrer + name + Object.values(localStorage) + Object.values(sessionStorage)`), "")
	api := strings.Replace(m.ConsoleURL, "/c/shared/", "/v1/computers", 1)
	equal(t, "the other page's request", b.Text(fmt.Sprintf(`fetch(%q, {credentials: "include"}).then(r => r.text(), () => "refused")`, api)), "refused")

	mu.Lock()
	defer mu.Unlock()
	for _, secret := range []string{token, "Cookie:", "Referer: " + m.ConsoleURL, "code="} {
		if !strings.Contains(received.String(), "GET /visit") || strings.Contains(received.String(), secret) {
			t.Fatalf("want a visit without %q, got:\n%s", secret, &received)
		}
	}
}

func TestOnlyTheBundleIsServed(t *testing.T) {
	origin := strings.TrimSuffix(harness.Shared(t).ConsoleURL, "/c/shared/")
	for path, want := range map[string]int{
		"/": 200, "/c/any/files": 200, "/assets/main.js": 200,
		"/assets/": 404, "/assets/none.js": 404, "/.well-known/oauth-authorization-server": 404, "/v1/computers": 401,
	} {
		response, err := http.Get(origin + path)
		if err != nil {
			t.Fatal(err)
		}
		_ = response.Body.Close()
		equal(t, "the status of "+path, response.StatusCode, want)
		if policy := response.Header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") {
			t.Errorf("%s has the policy %q", path, policy)
		}
	}
}

func TestTheThemeAndTheKeyboard(t *testing.T) {
	b := tab.Open(t, harness.Shared(t), "")
	const dark = `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`
	b.Until("!(" + dark + ")")
	b.Call("Emulation.setEmulatedMedia", tab.Params{"features": []tab.Params{{"name": "prefers-color-scheme", "value": "dark"}}})
	b.Until(dark)
	b.Click("Light theme")
	b.Reload()
	b.Sees("Computers")
	b.Until("!(" + dark + ")")

	b.Keys(kb.Tab + kb.Tab + kb.Tab)
	b.Until(`document.activeElement.ariaLabel === "Switch computer" && getComputedStyle(document.activeElement).outlineStyle === "solid"`)
	b.Keys(kb.Enter)
	b.Until(`document.activeElement.role === "menuitem"`)
	b.Keys(kb.ArrowUp + kb.Enter)
	b.Until(`location.pathname === "/computers"`)
}
