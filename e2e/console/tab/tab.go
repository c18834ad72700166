// Package tab drives the console in a real Chromium as its owner would: by the labels and text that it shows.
// Each step waits for what it needs. An uncaught exception or a broken content policy fails the test.
package tab

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// Tab is the one tab of a Chromium with a profile of its own, which ends with the test.
type Tab struct {
	// Context is for chromedp's own functions.
	Context   context.Context
	t         testing.TB
	downloads string
}

// Params are the parameters of a DevTools command.
type Params = map[string]any

// watcher runs before each page, and notes what no page may do.
const watcher = `
const note = text => sessionStorage.setItem("faults", (sessionStorage.getItem("faults") ?? "") + text + "\n")
addEventListener("error", e => note(e.error?.stack ?? e.message))
addEventListener("unhandledrejection", e => note(e.reason?.stack ?? e.reason))
addEventListener("securitypolicyviolation", e => note(e.violatedDirective + " " + e.blockedURI + " " + e.sample))`

// New starts a browser that is not signed in. It can reach only loopback.
func New(t testing.TB, flags ...chromedp.ExecAllocatorOption) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.WSURLReadTimeout(harness.Patience))
	b := &Tab{t: t, downloads: t.TempDir()}
	allocator, quit := chromedp.NewExecAllocator(context.Background(), append(options, flags...)...)
	t.Cleanup(quit)
	b.Context, _ = chromedp.NewContext(allocator)
	b.must(chromedp.Do(b.Context))
	t.Cleanup(func() {
		var faults string
		if b.eval(`sessionStorage.getItem("faults") ?? ""`, &faults) == nil && faults != "" {
			t.Errorf("the page reported:\n%s", faults)
		}
		_ = chromedp.Cancel(b.Context)
	})
	b.Call("Page.addScriptToEvaluateOnNewDocument", Params{"source": "{" + watcher + "}"})
	b.Call("Emulation.setFocusEmulationEnabled", Params{"enabled": true})
	b.CallBrowser("Browser.setDownloadBehavior", Params{"behavior": "allow", "downloadPath": b.downloads})
	b.Resize(1440, 900)
	return b
}

// Link returns a new single-use link to one of the computer's pages, such as "files"; "" is Screen.
func Link(t testing.TB, m *harness.Computer, page string) string {
	t.Helper()
	return strings.Replace(strings.TrimSpace(m.Must(t, "open", "--print")), "#", page+"#", 1)
}

// Open starts a browser, and signs it in on one of the computer's pages.
func Open(t testing.TB, m *harness.Computer, page string, flags ...chromedp.ExecAllocatorOption) *Tab {
	t.Helper()
	b := New(t, flags...)
	b.Go(Link(t, m, page))
	b.Until(`document.querySelector("main h1") && document.querySelector("nav")`)
	return b
}

func (b *Tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *Tab) do(step chromedp.Action[chromedp.Void]) error {
	ctx, cancel := context.WithTimeout(b.Context, harness.Patience)
	defer cancel()
	return chromedp.Do(ctx, step)
}

// Do runs one of chromedp's actions.
func (b *Tab) Do(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(b.do(step))
}

func (b *Tab) call(method string, params, result any) error {
	return b.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error { return t.Call(ctx, method, params, result) }))
}

// Call sends a DevTools command to the tab.
func (b *Tab) Call(method string, params Params) {
	b.t.Helper()
	b.must(b.call(method, params, nil))
}

// CallBrowser sends a DevTools command to the browser.
func (b *Tab) CallBrowser(method string, params Params) {
	b.t.Helper()
	b.must(chromedp.FromContext(b.Context).Browser.Call(b.Context, method, params, nil))
}

// Go loads an address.
func (b *Tab) Go(url string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(url))
}

// Reload loads the page again.
func (b *Tab) Reload() {
	b.t.Helper()
	b.Do(chromedp.Reload())
}

// Resize sets the size of the page.
func (b *Tab) Resize(width, height int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, height))
}

func (b *Tab) eval(expression string, into any) error {
	return b.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		text, err := chromedp.Evaluate[string]("(async () => JSON.stringify(await ("+expression+") ?? null))()", chromedp.EvalAwaitPromise)(ctx, t)
		if err != nil || into == nil {
			return err
		}
		return json.Unmarshal([]byte(text), into)
	}))
}

// Eval awaits a JavaScript expression, and decodes its value unless into is nil.
func (b *Tab) Eval(expression string, into any) {
	b.t.Helper()
	b.must(b.eval(expression, into))
}

// Text is the value of an expression that gives a string.
func (b *Tab) Text(expression string) (text string) {
	b.t.Helper()
	b.Eval(expression, &text)
	return text
}

// Quote writes a value as JavaScript.
func Quote(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// Screenshot saves the page as a PNG file.
func (b *Tab) Screenshot(path string) {
	b.t.Helper()
	picture, err := chromedp.Run(b.Context, chromedp.CaptureScreenshot())
	b.must(err)
	b.must(os.WriteFile(path, picture, 0o644))
}

// Downloaded waits for the browser to have saved a file of that name, and returns its content.
func (b *Tab) Downloaded(name string) (content []byte) {
	b.t.Helper()
	harness.Eventually(b.t, fmt.Sprintf("the download of %s", name), func() bool {
		content, _ = os.ReadFile(filepath.Join(b.downloads, name))
		return len(content) > 0
	})
	return content
}

// Clipboard reads the browser's clipboard.
func (b *Tab) Clipboard() string {
	b.t.Helper()
	b.CallBrowser("Browser.grantPermissions", Params{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	return b.Text("navigator.clipboard.readText()")
}
