package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// crossOrigin is a frame from another site than its page.
const crossOrigin = `<iframe id=f style="margin:30px 90px;border:8px solid;width:600px;height:300px"></iframe>
<script>f.src = location.origin.replace("127.0.0.1", "localhost") + "/inner.html"</script>`

func TestAFormInACrossOriginFrameByRefsAlone(t *testing.T) {
	v := open(t, `<div style="height:1500px"></div>`+crossOrigin, "inner.html", `<form method=post action=/order>
		<div>Name <input name=name></div><select name=size aria-label=Size><option>S<option>M</select>
		<label><input type=checkbox name=gift>Gift</label><button>Order</button></form>`)
	v.do("fill", args{"ref": v.ref(`textbox "Name"`), "text": "Zoë"})
	v.do("select", args{"ref": v.ref(`combobox "Size"`), "text": "M"})
	v.has(v.do("click", args{"ref": v.ref(`checkbox "Gift"`)}).changed(), `~ checkbox "Gift" focused checked`)
	v.do("click", args{"ref": v.ref(`button "Order"`)})
	harness.Eventually(t, "the order", func() bool { return v.site.Posted(t) == "name=Zo%C3%AB&size=M&gift=on" })
}

func TestALargeTableIsBoundedAndSearchable(t *testing.T) {
	var rows strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&rows, `<tr><td>Invoice %d<td>Client %d<td><button onclick="document.title = 'paid %[1]d'">Pay</button>`, i, i*7)
	}
	v := open(t, "<table><tr><th>Number<th>Who"+rows.String())
	first := v.outline(nil)
	if len(first) > 25_000 {
		t.Errorf("the outline has %d bytes", len(first))
	}
	cursor := strings.Split(first[strings.LastIndex(first, "# "):], `"`)[1]
	if second := v.outline(args{"cursor": cursor}); strings.Contains(second, `"Invoice 0 `) || !strings.Contains(second, "Invoice") {
		t.Errorf("the second page is %.500s", second)
	}
	found := v.outline(args{"query": "invoice 4321"})
	v.has(found, `header "Number | Who"`, `row "Invoice 4321 | Client 30247"`)
	_, ref, _ := strings.Cut(found, `button "Pay" `)
	v.equal(v.do("click", args{"ref": strings.TrimSpace(ref)}).Title, "paid 4321")
	v.Refused(t, "invalid_argument", "browser_snapshot", args{"cursor": "later"})
}

func TestAPasswordAndAQueryAreNeverWrittenDown(t *testing.T) {
	const canary = "canary-7c1f"
	v := open(t, `<label>Password <input type=password></label>`)
	v.do("navigate", args{"url": v.site.URL + "/index.html?token=query-91ab"})
	said := v.Must(t, "browser_action", args{"action": "fill", "selector": "input", "text": canary}).Text
	v.has(said, "••••")
	v.equal(v.do("evaluate", args{"selector": "input", "script": "field => field.value.length"}).Value, float64(len(canary)))
	audit := v.computer.Must(t, "activity", "--json")
	v.has(audit, v.site.URL+"/index.html")
	v.equal(strings.Contains(audit, "query-91ab"), false)
	for _, text := range []string{said, audit, v.outline(nil), v.Must(t, "desktop_read", args{"source": "tree"}).Text} {
		if strings.Contains(text, canary) {
			t.Errorf("the password is in %s", text)
		}
	}
	v.has(v.outline(args{"query": "canary"}), "none of")
}

func TestADialogIsReturned(t *testing.T) {
	v := open(t, `<button onclick="document.title = confirm('Delete it?')">Delete</button>`)
	dialog := v.do("click", args{"selector": "button"}).Dialog
	v.equal(dialog.Kind+" "+dialog.Text, "confirm Delete it?")
	v.refused("dialog_open", "reload", args{})
	v.equal(v.do("dialog", args{"accept": false}).Title, "false")
}

func TestNoFalseSuccess(t *testing.T) {
	v := open(t, `<a id=far href="#far" style="position:absolute;top:3000px">Far</a><a id=under href="#under">Under</a>
		<div id=overlay style="position:absolute;inset:0 0 auto;height:50px">Subscribe!</div>
		<p style="margin-top:80px"><button disabled>Off</button><button>On</button>`)
	far := v.ref(`link "Far"`)
	v.equal(v.do("click", args{"ref": far}).URL, v.site.URL+"/#far")
	v.has(v.refused("target_covered", "click", args{"ref": v.ref(`link "Under"`)}), "overlay", "Subscribe!")
	v.refused("target_disabled", "click", args{"ref": v.ref(`button "Off"`)})
	v.has(v.refused("ambiguous", "click", args{"selector": "button"}), `"Off"`, `"On"`)
	v.has(v.refused("navigation_failed", "navigate", args{"url": "127.0.0.1:2"}), "ERR_CONNECTION_REFUSED")
	v.refused("stale_ref", "click", args{"ref": far})
	v.refused("invalid_argument", "fill", args{"text": "no target"})
}

func TestAControlledInputSeesTheFill(t *testing.T) {
	// As React does, the page ignores an input event unless the value differs from the one that a script last set.
	v := open(t, `<input id=field aria-label=Name><button id=send disabled>Submit</button><script>
		const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")
		let known = ""
		Object.defineProperty(field, "value", {get: native.get, set(text) { native.set.call(this, known = text) }})
		field.oninput = event => { if (event.isTrusted && field.value !== known) send.disabled = !(field.value = field.value) }</script>`)
	filled := v.do("fill", args{"ref": v.ref(`textbox "Name"`), "text": "Ada"})
	v.equal(filled.Value, "Ada")
	v.equal(len(filled.Changes), 1)
	v.has(filled.changed(), `~ button "Submit" [ref=`, "] (")
}

func TestTheOtherActions(t *testing.T) {
	v := open(t, `<title>One</title><p onmouseenter="document.title = 'Hovered'" style="margin:300px 0 0 900px">Here</p><input id=keys><input id=file type=file>
		<a href=report.csv download>Save</a><script>console.error("cart is empty"); fetch("/absent")</script>`,
		"two.html", "<title>Two</title>", "report.csv", "a,b")
	v.equal(v.do("hover", args{"selector": "p"}).Title, "Hovered")
	v.has(v.do("press", args{"selector": "#keys", "key": "h i"}).changed(), `= "hi"`)
	saved := v.do("click", args{"selector": "a"}).Downloads
	harness.Eventually(t, "the download to be reported", func() bool {
		saved = append(saved, v.do("wait", args{}).Downloads...)
		return len(saved) > 0 && saved[len(saved)-1].State == "completed"
	})
	v.equal(saved[len(saved)-1].Path, "/workspace/Downloads/report.csv")
	v.do("upload", args{"selector": "#file", "text": "Downloads/report.csv"})
	v.equal(v.do("evaluate", args{"script": "file.files[0].text()"}).Value, "a,b")
	v.do("navigate", args{"url": v.site.URL + "/two.html"})
	v.equal(v.do("back", args{}).Title, "One")
	v.equal(v.do("forward", args{}).Title, "Two")
	v.Must(t, "browser_action", args{"action": "reload", "screenshot": true}).Picture(t)
	tabs := v.do("new_tab", args{"url": v.site.URL}).Tabs
	v.do("wait", args{"text": "Here"})
	v.equal(v.do("switch_tab", args{"tab": tabs[len(tabs)-2].Tab}).Title, "Two")
	v.equal(len(v.do("close_tab", args{}).Tabs), len(tabs)-1)
	v.has(v.Must(t, "tail_logs", args{"channel": "browser"}).Text, "cart is empty", "/absent: status 404")

	reader := v.computer.Grant(t, "read").Connect(t)
	v.has(reader.Must(t, "browser_snapshot", nil).Text, `title: "One"`)
}
