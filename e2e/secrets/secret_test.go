package secrets

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// login counts, in its title, the characters that reach its document in any way. It claims the origin that it is asked to.
const login = `<!doctype html><title>got 0</title><input id=pass type=password aria-label=Password><input id=plain aria-label=Plain>
<input id=slippery onfocus="plain.focus()"><input id=ordinary><button id=go>Go</button><p id=echo></p><script>
let got = 0;
for (const type of ["input", "keydown", "paste"]) addEventListener(type, (e) => { document.title = "got " + (got += (e.data ?? "?").length) }, true);
window.origin = new URLSearchParams(location.search).get("claim");
</script>`

var typed = fmt.Sprintf("got %d", len([]rune(value)))

func TestOnlyItsOwnOriginReceivesASecret(t *testing.T) {
	d := sit(t)
	site, other := d.m.Serve(t, map[string]string{"index.html": login}), d.m.Serve(t, map[string]string{"index.html": login})
	at := func(host string, s *harness.Site) string { return fmt.Sprintf("http://%s.localhost:%d", host, s.Port) }
	own := at("shop", site)
	d.m.Put(t, site.Dir+"/framed.html", `<!doctype html><iframe width=700></iframe><script>
const query = new URLSearchParams(location.search), frame = document.querySelector("iframe");
if (query.has("sandbox")) frame.sandbox = "allow-scripts";
frame.src = query.get("src")</script>`)
	d.m.Put(t, site.Dir+"/away.html", `<!doctype html><meta http-equiv=refresh content="0;url=`+at("evil", site)+`">`)
	d.store("shop", "--site", strings.TrimPrefix(own, "http://"))

	for _, c := range []struct{ name, url, refused string }{
		{"its site", own, ""},
		{"its site in a frame", own + "/framed.html?src=" + own, ""},
		{"another host that claims to be it", at("evil", site) + "/?claim=" + own, at("evil", site)},
		{"a look-alike", at("myshop", site), at("myshop", site)},
		{"a name below it", at("a.shop", site), at("a.shop", site)},
		{"another port", at("shop", other), at("shop", other)},
		{"a foreign frame inside it", own + "/framed.html?src=" + at("evil", site), at("evil", site)},
		{"a sandboxed frame of it", own + "/framed.html?sandbox&src=" + own, "origin null"},
		{"a redirect", own + "/away.html", at("evil", site)},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := desk{t, d.m, d.agent}
			d.browse("navigate", args{"url": c.url})
			d.browse("wait", args{"selector": "#pass"})
			received := func() string {
				return d.browse("evaluate", args{"selector": "#pass", "script": "() => document.title"})
			}
			fill, keyed := args{"action": "fill", "selector": "#pass", "secret": "shop"}, args{"action": "type", "secret": "shop", "screenshot": false}
			if c.refused == "" {
				d.must("browser_action", fill)
				d.has(received(), `"value":"`+typed)
				d.browse("click", args{"selector": "#plain"})
				d.has(d.must("desktop_action", keyed), `"verified":true`)
				d.has(d.browse("evaluate", args{"selector": "#pass", "script": "() => pass.value + plain.value"}), `"[secret:shop][secret:shop]"`)
				return
			}
			d.has(d.refused("forbidden", "browser_action", fill), c.refused)
			d.browse("click", args{"selector": "#plain"})
			d.has(d.refused("forbidden", "desktop_batch", args{"actions": []args{keyed}}), c.refused)
			d.has(received(), `"value":"got 0"`)
		})
	}

	d.browse("navigate", args{"url": own})
	d.refused("invalid_argument", "browser_action", args{"action": "fill", "selector": "#slippery", "secret": "shop"})
	d.refused("invalid_argument", "browser_action", args{"action": "fill", "selector": "#go", "secret": "shop"})
	d.refused("invalid_argument", "browser_action", args{"action": "fill", "selector": "#pass", "secret": "shop", "text": "both"})
	d.refused("invalid_argument", "desktop_action", args{"action": "clipboard_write", "secret": "shop"})
	d.has(d.refused("not_found", "desktop_batch", args{"actions": []args{{"action": "type", "text": "a"}, {"action": "type", "secret": "shpo"}}}), "There are: shop")
	d.has(d.browse("evaluate", args{"script": "document.title"}), `"value":"got 0"`)
	d.browse("click", args{"selector": "#pass"})
	d.must("desktop_action", args{"action": "key", "key": "ctrl+l"})
	d.has(d.refused("forbidden", "desktop_action", args{"action": "type", "secret": "shop"}), "not in a page's text field")
	d.must("desktop_action", args{"action": "key", "key": "escape"})
}

func TestOnlyAFieldOfItsApplicationReceivesASecret(t *testing.T) {
	d := sit(t)
	d.store("ledger", "--app", "ledger", "--app", "xterm")
	d.store("web", "--site", "localhost")
	d.openForm()
	memo := d.ref(`"Memo"`)
	d.has(d.refused("forbidden", "desktop_action", args{"action": "type", "ref": memo, "secret": "web"}), "application Ledger")
	d.must("desktop_action", args{"action": "type", "text": "pin="})
	d.has(d.must("desktop_action", args{"action": "type", "secret": "ledger"}), `"verified":true`)
	d.has(d.must("desktop_action", args{"action": "type", "ref": d.ref(`"Passphrase"`), "secret": "ledger"}), `"verified":true`)
	d.has(d.must("desktop_read", args{"window": "Ledger", "source": "tree"}), `"pin=[secret:ledger]"`, `"••••"`)
	d.has(d.refused("forbidden", "desktop_action", args{"action": "type", "ref": d.ref(`"Keep"`), "secret": "ledger"}), "no text field")

	d.m.Launch(t, d.agent, "a terminal", "xterm -T 'a terminal' -e cat")
	d.has(d.refused("forbidden", "desktop_action", args{"action": "type", "secret": "ledger"}), "no text field of XTerm")
}

func TestAValueIsInNoResultLogOrFile(t *testing.T) {
	d := sit(t)
	site := d.m.Serve(t, map[string]string{"index.html": login})
	d.store("canary", "--site", "127.0.0.1")
	d.has(d.must("computer_info", nil), `"secrets":[{"name":"canary","sites":["127.0.0.1"]}]`)
	d.browse("navigate", args{"url": site.URL})
	d.has(d.browse("fill", args{"selector": "#pass", "secret": "canary"}), typed)
	d.browse("fill", args{"selector": "#plain", "secret": "canary"})
	d.browse("fill", args{"selector": "#ordinary", "text": "mark7"})
	harness.Eventually(t, "the browser to save its form", func() bool {
		return d.m.Sh(t, `grep -rlaP 'm\x00?a\x00?r\x00?k\x00?7' ~/.config/chromium/Default/Sessions; true`) != ""
	})
	d.must("desktop_action", args{"action": "clipboard_read"})
	d.hidden("the selection", d.m.Sh(t, "timeout 10 xclip -o -selection primary 2>&1; true"))
	d.hidden("the guest", d.m.Must(t, "exec", "--root", "--", "sh", "-c", "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null; true"))
	// The start of the value, as UTF-8 or UTF-16. The planted file shows that the search can find it.
	search := `grep -rlaP -D skip 'K\x00?x\x00?9\x00?c\x00?a\x00?n\x00?a' ~ /tmp /run/computer/logs /var/tmp /dev/shm 2>/dev/null; true`
	d.m.Put(t, "/tmp/planted", value)
	if found := d.m.Sh(t, search+"; rm /tmp/planted"); found != "/tmp/planted" {
		t.Errorf("the files with the value are %q", found)
	}

	const label = "[secret:canary]"
	for _, script := range []string{
		"pass.value", "JSON.stringify({v: pass.value})", "encodeURIComponent(pass.value)", "String(new URLSearchParams({v: pass.value}))",
		"echo.textContent = pass.value; echo.outerHTML", "({[pass.value]: [1]})", "'x'.repeat(23990) + pass.value",
		"console.error(pass.value); document.title = pass.value; history.pushState(0, '', '?v=' + pass.value)",
	} {
		d.has(d.browse("evaluate", args{"script": script}), label)
	}
	d.has(d.refused("invalid_argument", "browser_action", args{"action": "evaluate", "script": "throw Error(pass.value)"}), label)
	d.has(d.must("browser_snapshot", nil), label)
	d.has(d.must("computer_info", nil), label)
	d.has(d.must("tail_logs", args{"channel": "browser"}), label)
	d.has(d.hidden("logs", d.m.Must(t, "logs", "browser")), label)

	d.m.Put(t, "/workspace/canary.env", "TOKEN="+value+"\n")
	t.Cleanup(func() { d.m.Sh(t, "rm /workspace/canary.env") })
	d.has(d.must("terminal_run", args{"command": "cat canary.env; cat canary.env >&2"}), `"stdout":"TOKEN=`+label, `"stderr":"TOKEN=`+label)
	d.has(d.must("files_read", args{"path": "canary.env", "limit": 17}), "TOKEN="+label)
	d.has(d.must("files_read", args{"path": "canary.env", "offset": 17}), `"text":"`+label)
	d.refused("not_found", "files_read", args{"path": url.PathEscape(value)})
	d.has(d.hidden("activity", d.m.Must(t, "activity", "--export", "jsonl")), `"secret":"canary"`, `"path":"`+label)
	d.hidden("secret list", d.m.Must(t, "secret", "list", "--json"))

	own := filepath.Join(d.m.Catalog.Home, "secrets", d.m.ComputerID+".json")
	err := filepath.WalkDir(d.m.Catalog.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && path != own {
			text, _ := os.ReadFile(path) // A journal may go meanwhile.
			d.hidden(path, string(text))
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	d.browse("navigate", args{"url": "about:blank"})
}

func TestTheOwnerKeepsSecrets(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "keeper")
	d := desk{T: t, m: m}
	d.store("shop", "--site", "https://Shop.Example.com/login?next=1", "--site", "*.example.org:8443")
	file := filepath.Join(m.Catalog.Home, "secrets", m.ComputerID+".json")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v (%v)", info, err)
	}
	m.Catalog.Must(t, "daemon", "stop")
	d.has(m.Must(t, "secret", "list"), "https://shop.example.com, *.example.org:8443")
	m.Refused(t, "invalid_argument", "secret", "set", "empty", "--site", "example.com")
	m.Refused(t, "invalid_argument", "secret", "set", "nowhere")
	m.Refused(t, "not_found", "secret", "delete", "absent")

	b := tab.Open(t, m, "secrets")
	b.Sees("shop.example.com")
	b.Click("Add secret")
	b.Fill("Name", "mail")
	b.Fill("Value", value)
	b.Fill("Sites", "*.com")
	b.Click("Store secret")
	b.Sees("can have a name below com")
	b.Fill("Sites", "mail.example.com")
	b.Click("Store secret")
	b.Until(`!document.querySelector("dialog")`)
	b.Sees("mail.example.com")
	b.Click("Delete shop")
	b.Click("Delete secret")
	b.Lacks("shop.example.com")
	d.hidden("the console", b.Text("document.documentElement.outerHTML"))
	d.has(m.Must(t, "secret", "list"), "mail.example.com")

	m.Catalog.Must(t, "delete", "--name", m.Name, "--yes")
	if _, err := os.Stat(file); !os.IsNotExist(err) {
		t.Errorf("the secrets outlived their computer: %v", err)
	}
}

func TestASkillTypesASecretOnlyIntoItsSite(t *testing.T) {
	m := harness.Shared(t)
	d := desk{T: t, m: m}
	site := m.Serve(t, map[string]string{"index.html": `<!doctype html><title>Portal</title><form method=post>
<label>Password <input id=pass name=p type=password></label><button>Sign in</button></form>`})
	d.store("portal", "--site", site.URL)
	owner := func(arguments string) { m.Must(t, "call", "browser_action", arguments) }
	owner(`{"action": "navigate", "url": "` + site.URL + `"}`)
	m.Must(t, "teach", "start", "--title", "Sign in", "--goal", "Be signed in")
	owner(`{"action": "fill", "selector": "#pass", "secret": "portal"}`)
	owner(`{"action": "click", "selector": "button"}`)
	var skill struct{ ID, Revision string }
	m.JSON(t, &skill, "teach", "finish")
	d.has(d.hidden("the trace", m.Must(t, "teach", "show", skill.ID, "--json")), `"secret": "portal"`)
	m.JSON(t, &skill, "teach", "confirm", skill.ID, "--revision", skill.Revision)
	m.Must(t, "call", "control_release")

	d.agent = m.Agent(t)
	task, host := d.startTask("Sign in"), strings.TrimPrefix(site.URL, "http://")
	d.must("workflow_run", args{"id": skill.ID, "revision": skill.Revision})
	d.finds(task, "workflow_step secret "+host, "workflow_step submit "+host)
	d.store("portal", "--site", "example.com")
	d.has(d.hidden("a run", d.agent.Call(t, "workflow_run", args{"id": skill.ID, "revision": skill.Revision}).Text), "was not typed", site.URL)
	if sent := "p=" + url.QueryEscape(value); site.Posted(t) != sent+"\n"+sent {
		t.Errorf("the demonstration and one run should have sent the value, but the site got %q", site.Posted(t))
	}
}
