package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestAnActionWaitsForWhatItBegan(t *testing.T) {
	p := open(t, `<p id=out></p><div id=fade style="opacity:0;transition:opacity .2s">Faded in</div>
		<button id=request onclick="fetch('/slow?300ms').then(r => r.text()).then(t => setTimeout(() => out.textContent = t, 50))">a</button>
		<button id=timer onclick="setTimeout(() => requestAnimationFrame(() => out.textContent = 'rang'), 300)">b</button>
		<button id=show onclick="fade.style.opacity = 1">c</button><button id=poll onclick="fetch('/slow?1h')">d</button>
		<button id=spin onclick="(function again() { setTimeout(again, 20) })()">e</button><button id=idle>f</button>
		<script>(async () => { for (;;) await new Promise(r => setTimeout(r, 30)) })()</script>`)
	for id, want := range map[string]string{"request": "answered", "timer": "rang", "show": "Faded in"} {
		// A loaded machine may run out the wait, and then says so. A settled answer must have the effect.
		p.eventually("a settled "+id, func() bool {
			p.do(act{Action: "reload"})
			r := p.do(act{Action: "click", Selector: "#" + id})
			if r.Settled {
				p.has(changes(r), want)
			}
			return r.Settled
		})
	}
	p.equal(p.do(act{Action: "click", Selector: "#poll"}).Settled, false)
	p.equal(p.do(act{Action: "click", Selector: "#spin"}).Settled, false)
	// The page's own loop, the poll and the spin are no later action's work.
	p.eventually("a settled click", func() bool { return p.do(act{Action: "click", Selector: "#idle"}).Settled })
}

func TestNavigation(t *testing.T) {
	p := open(t, `<title>First</title><a href=/second>Next</a><a href="#part">Part</a><a href="http://127.0.0.1:2/">Dead</a>
		<form action=/slow?200ms method=post><input></form><a href="mailto:">Mail</a>`, "/second", `<title>Second</title><h1>Arrived</h1>`)
	next := p.ref(`link "Next"`)
	p.has(p.do(act{Action: "click", Ref: next}).Outline, `heading "Arrived"`)
	p.refused(fault.StaleRef, act{Action: "click", Ref: next})
	p.refused(fault.NavigationFailed, act{Action: "forward"}, "forward")
	p.equal(p.do(act{Action: "back"}).Title, "First")
	p.equal(p.do(act{Action: "forward"}).Title, "Second")
	p.equal(p.do(act{Action: "navigate", URL: strings.TrimPrefix(p.other, "http://")}).URL, p.other+"/")
	p.equal(p.do(act{Action: "click", Ref: p.ref(`link "Part"`)}).URL, p.other+"/#part")
	p.equal(p.do(act{Action: "back"}).URL, p.other+"/")
	p.has(p.do(act{Action: "press", Selector: "input", Key: "Enter"}).Outline, "answered")
	p.equal(p.do(act{Action: "navigate", URL: p.url + "/absent"}).Status, 404)
	p.refused(fault.NavigationFailed, act{Action: "navigate", URL: "127.0.0.1:2"}, "ERR_CONNECTION_REFUSED")
	p.do(act{Action: "navigate", URL: p.url})
	p.refused(fault.NavigationFailed, act{Action: "click", Ref: p.ref(`link "Dead"`)}, "ERR_CONNECTION_REFUSED")
}

func TestTabs(t *testing.T) {
	p := open(t, `<title>Opener</title><a href=/popup target=_blank>Link</a><button onclick="window.open('OTHER/popup')">Open</button>`,
		"/popup", `<title>Popup</title><button onclick="window.close()">Close</button>`)
	link := p.ref(`link "Link"`)
	r := p.do(act{Action: "click", Ref: link})
	if len(r.Tabs) != 2 || !r.Tabs[1].New || !r.Tabs[1].Current || r.Title != "Popup" {
		t.Fatalf("%+v", r)
	}
	opener := r.Tabs[0].Tab
	p.has(p.snapshot(wire.SnapshotRequest{Tab: opener}), `link "Link"`, `"Popup"`)
	p.equal(p.do(act{Action: "switch_tab", Tab: opener}).Title, "Opener")
	p.equal(len(p.do(act{Action: "close_tab", Tab: r.Tabs[1].Tab}).Tabs), 1)
	p.refused(fault.NotFound, act{Action: "switch_tab", Tab: r.Tabs[1].Tab})

	p.equal(p.do(act{Action: "click", Selector: "button"}).Title, "Popup")
	p.do(act{Action: "click", Selector: "button"})
	p.eventually("the opener", func() bool { return !strings.Contains(p.outline(), "Popup") })

	p.equal(p.do(act{Action: "new_tab", URL: p.url + "/popup"}).Title, "Popup")
	p.equal(p.do(act{Action: "hover", Ref: link}).Title, "Opener") // A ref brings its tab to the front.
	p.equal(p.do(act{Action: "close_tab"}).Title, "Popup")
	p.equal(p.do(act{Action: "close_tab"}).URL, "about:blank")
}

func TestASlowNewTabIsFollowed(t *testing.T) {
	p := open(t, `<a href="/slow?900ms" target=_blank>Link</a>`)
	p.has(p.do(act{Action: "click", Selector: "a"}).Outline, "answered")
	p.do(act{Action: "close_tab"})
}

func TestAPageThatNeverFinishesLoadingCanBeUsed(t *testing.T) {
	p := serve(t, `<img src="/slow?1h"><a href=/nothing>Ping</a><input>`)
	p.mux.HandleFunc("/nothing", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	p.equal(p.do(act{Action: "navigate", URL: p.url}).Settled, false)
	p.equal(p.do(act{Action: "click", Selector: "a"}).Note, "")
	p.equal(p.do(act{Action: "fill", Selector: "input", Text: "x"}).Value, "x")
}

func TestDialogs(t *testing.T) {
	p := open(t, `<button id=c onclick="document.title = confirm('Sure?')">a</button><button id=p onclick="alert('First'); document.title = prompt('Name?', 'Bo')">b</button>
		<button id=l onclick="onbeforeunload = e => e.preventDefault()">c</button>`, "/away", "<title>Away</title>")
	no := false
	p.equal(*p.do(act{Action: "click", Selector: "#c"}).Dialog, wire.Dialog{Kind: "confirm", Text: "Sure?"})
	p.has(p.outline(), `dialog: confirm "Sure?"`)
	p.refused(fault.DialogOpen, act{Action: "click", Selector: "#p"}, "Sure?")
	p.refused(fault.InvalidArgument, act{Action: "dialog", Text: "dismiss"}, "no text")
	p.equal(p.do(act{Action: "dialog", Accept: &no}).Title, "false")
	p.refused(fault.NotFound, act{Action: "dialog"})
	p.equal(p.do(act{Action: "click", Selector: "#p"}).Dialog.Kind, "alert")
	p.equal(p.do(act{Action: "dialog"}).Dialog.Kind, "prompt")
	p.equal(p.do(act{Action: "dialog", Text: "Ada"}).Title, "Ada")
	p.do(act{Action: "click", Selector: "#l"})
	p.equal(p.do(act{Action: "navigate", URL: p.url + "/away"}).Dialog.Kind, "beforeunload")
	p.equal(p.do(act{Action: "dialog", Accept: &no}).Title, "Ada")
	p.do(act{Action: "navigate", URL: p.url + "/away"})
	p.equal(p.do(act{Action: "dialog"}).Title, "Away")
}

func TestDownloadsNeverOverwrite(t *testing.T) {
	p := open(t, `<a href=/file>Get</a><button onclick="Object.assign(document.createElement('a'), {href: '/file?3', download: ''}).click()">Make</button>`)
	p.mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond) // As any real server does.
		w.Header().Set("Content-Disposition", `attachment; filename="run.sh"`)
		fmt.Fprint(w, "body", r.URL.RawQuery)
	})
	for i, a := range []act{{Action: "click", Selector: "a"}, {Action: "navigate", URL: p.url + "/file?2"}, {Action: "click", Selector: "button"}} {
		got := p.do(a).Downloads
		if len(got) != 1 {
			t.Fatalf("%s reported %+v", a.Action, got)
		}
		for got[0].State == "in_progress" {
			got = p.do(act{Action: "wait"}).Downloads
		}
		text, _ := os.ReadFile(got[0].Path)
		p.equal(got[0].Path, config.Downloads+[]string{"/run.sh", "/run (1).sh", "/run (2).sh"}[i])
		p.equal(string(text), []string{"body", "body2", "body3"}[i])
	}
}

func TestWait(t *testing.T) {
	p := open(t, `<script>setTimeout(() => document.body.innerHTML = "<p id=late>All <a href=/>done</a>", 700)</script>`)
	p.do(act{Action: "wait", Text: "all done"})
	p.has(p.outline(), `link "done"`)
	p.do(act{Action: "wait", Selector: "#late"})
	p.refused(fault.Timeout, act{Action: "wait", Text: "never", Ms: 100}, "never")
}

func TestErrorsReachTheLog(t *testing.T) {
	p := open(t, `<script>console.log("chatter"); console.error("broke\nbadly", 7); fetch("/gone?token=canary"); fetch("http://127.0.0.1:2/x"); null.x</script>`)
	for _, want := range []string{"console.error: broke badly 7", "/gone: status 404", "/x: net::ERR_CONNECTION_REFUSED", "uncaught: TypeError"} {
		p.eventually(want, func() bool { return strings.Contains(journal.String(), want) })
	}
	if text := journal.String(); strings.Contains(text, "canary") || strings.Contains(text, "chatter") {
		t.Error(text)
	}
}

func TestAHungPageIsReportedAndLeft(t *testing.T) {
	p := open(t, `<title>Well</title><button onclick="setInterval(() => { for (;;); }); for (;;);">Hang</button>`)
	p.refused(fault.OutcomeUnknown, act{Action: "click", Selector: "button"}, "does not respond")
	p.equal(p.do(act{Action: "reload"}).Title, "Well")
	p.equal(p.eval("1 + 1"), 2.0)
}

func TestLoginsOutliveTheBrowser(t *testing.T) {
	p := serve(t, `<button>Here</button>`)
	p.mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: r.URL.RawQuery, HttpOnly: true})
		fmt.Fprint(w, "<!doctype html><button>Here</button>")
	})
	p.mux.HandleFunc("/who", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Cookie")) })
	dir, err := os.MkdirTemp(config.Workspace, "")
	if err != nil {
		t.Fatal(err)
	}
	p.b = browser.New(configIn(dir))
	p.has(p.outline(), "not running")
	p.do(act{Action: "navigate", URL: p.url + "/login?first"})
	ref := p.ref("button")
	p.b.Close()

	p.b = browser.New(configIn(dir))
	defer p.b.Close()
	p.has(p.do(act{Action: "navigate", URL: p.url + "/who"}).Outline, "session=first")
	p.refused(fault.StaleRef, act{Action: "click", Ref: ref})

	p.do(act{Action: "navigate", URL: p.url + "/login?second"})
	p.eventually("the cookie to be kept", func() bool {
		text, _ := os.ReadFile(dir + "/profile/computer-cookies.json")
		return strings.Contains(string(text), "second")
	})
	if err := syscall.Kill(-p.b.PID(), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	p.eventually("the browser to end", func() bool { return p.b.PID() == 0 })
	p.has(p.do(act{Action: "navigate", URL: p.url + "/who"}).Outline, "session=second")

	if err := syscall.Kill(p.b.PID(), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	p.eventually("a failed check", func() bool { return p.b.Check(ctx) != nil })
	p.equal(p.b.Restart(context.Background()), nil)
	p.equal(p.b.Check(context.Background()), nil)
}

func TestAddress(t *testing.T) {
	for typed, want := range map[string]string{
		"example.test/a?b": "https://example.test/a?b", " localhost:3000": "http://localhost:3000", "[::1]/": "http://[::1]/",
		"HTTP://a.test": "HTTP://a.test", "/workspace/a #1.html": "file:///workspace/a%20%231.html", "two words": "", "ftp://a.test": "",
	} {
		if got, _ := browser.Address(typed); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
