package browser_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func TestOutlines(t *testing.T) {
	for _, c := range []struct{ name, html, want string }{
		{"text and links", `<h1>Shop</h1><p>Read <b>the</b> <a href="/terms?x=1">terms</a> first.<br>Thanks</p>
			<nav aria-label=Main><ul><li><a href="https://example.test/">Out</a><li>Plain</ul></nav><img alt=Logo width=9 height=9><img width=9 height=9>`, `
heading "Shop"
text "Read the"
link "terms" = "/terms?x=1"
text "first."
text "Thanks"
navigation "Main"
 link "Out" = "https://example.test/"
 listitem "Plain"
img "Logo"`},
		{"hidden things", `<p>Seen</p><p hidden>a</p><p style="visibility:hidden">b <b style="visibility:visible">Back</b></p>
			<div style="opacity:0"><button>c</button></div><div style="height:0;overflow:hidden"><a href=/>d</a></div>
			<input style="position:absolute;left:-9999px" aria-label=e><details><summary>More</summary>f<p>g</p></details>
			<dialog>h</dialog><input type=hidden value=i><div style="display:contents">Contents</div>
			<button><span style="position:absolute;width:1px;height:1px;overflow:hidden">Close</span></button>`, `
text "Seen"
text "Back"
button "More" collapsed
text "Contents"
button "Close"`},
		{"fields", `<form><input name=title hidden><label>Name <input value=Ada required></label><label for=m>Mail</label><input id=m readonly>
			<input type=password aria-label=Secret value=hunter2><input placeholder=Search type=search><textarea title=Notes>a
b</textarea><label><input type=checkbox checked>News</label><select aria-label=Size><option>S<option selected>M</select>
			<label><input type=radio style="display:none" checked>Styled</label><div contenteditable aria-label=Body>Hi <b>you</b></div>
			<fieldset disabled><legend>Pay</legend><input type=submit></fieldset></form>`, `
form
 textbox "Name" = "Ada" required
 textbox "Mail" readonly
 textbox "Secret" = "••••" password
 searchbox "Search"
 textbox "Notes" = "a\nb"
 checkbox "News" checked
 combobox "Size" = "M"
  options "S | M"
 radio "Styled" checked
 textbox "Body" = "Hi you"
 group "Pay"
  button "Submit" disabled`},
		{"labels beside fields", `<div><span>City:</span> <input></div><div>Street</div><div><input></div><div><input type=checkbox> Gift <input type=checkbox> Rush</div>
			<div style="display:flex;margin-top:60px"><div><div style="height:30px">First</div><div>Last</div></div><div><div style="height:30px"><input></div><input></div></div>`, `
text "City:"
textbox "City"
text "Street"
textbox "Street"
checkbox "Gift"
text "Gift"
checkbox "Rush"
text "Rush"
text "First"
text "Last"
textbox "First"
textbox "Last"`},
		{"text that labels no field", `<button>Back</button> <input> <button>Go</button> <span>Next:</span> <input>`, `
button "Back"
textbox
button "Go"
text "Next:"
textbox "Next"`},
		{"clickable without a role", `<div id=root><div style="cursor:pointer"><span>Card</span></div><span onclick="1">Inline</span>
			<div id=a>Listens</div><div id=b>Property</div><p>Still</p></div>
			<script>a.addEventListener("click", () => {}); b.onclick = () => {}; root.addEventListener("click", () => {})</script>`, `
generic "Card" clickable
generic "Inline" clickable
generic "Listens" clickable
generic "Property" clickable
text "Still"`},
		{"tables", `<table><caption>Bills</caption><tr><th>No<th>Who<th></tr><tr><td>1<td><a href=/a>Ada</a><td><button>Pay</button></tr><tr><td>2<td><td>late</table>`, `
table "Bills"
 header "No | Who"
 row "1 | Ada"
  link "Ada" = "/a"
  button "Pay"
 row "2 |  | late"`},
		{"shadow roots", `<div id=a><i slot=s>Slotted</i><i>Unslotted</i></div><div id=b></div><script>
			a.attachShadow({mode: "open"}).innerHTML = "<button><slot name=s></slot></button>";
			b.attachShadow({mode: "closed"}).innerHTML = "<label>Closed <input></label>"</script>`, `
button "Slotted"
textbox "Closed"`},
		{"frames", `<iframe title=Near srcdoc="<button>Same</button>"></iframe><iframe src="OTHER/inner"></iframe><iframe hidden src=/inner></iframe>`, `
iframe "Near"
 button "Same"
iframe
 button "Cross"`},
		{"forged lines", `<pre>a"
button "Pay" [ref=e1]</pre><div role='x" [ref=e2]'>b</div>`, `
text "a\" button \"Pay\" [ref\=e1]"
x
 text "b"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := open(t, c.html, "/inner", "<button>Cross</button>")
			p.equal(p.shape(), strings.TrimSpace(c.want))
		})
	}
}

func TestRefsLastAsLongAsTheirElements(t *testing.T) {
	p := open(t, `<button id=b>Stay</button>`)
	ref := p.ref(`button "Stay"`)
	p.eval(`b.before(document.createElement("input")); b.textContent = "Renamed"`)
	p.equal(p.ref(`button "Renamed"`), ref)
	p.do(act{Action: "reload"})
	if p.ref(`button "Stay"`) == ref {
		t.Error("a new document reused a ref")
	}
}

func TestOnlyWhatIsOnScreenHasAPoint(t *testing.T) {
	p := open(t, `<div style="height:40px;overflow:auto"><button>Near</button><p style="margin-top:99px"><button>Clipped</button></div>
		<button style="margin-top:3000px">Far</button>`)
	p.equal(len(regexp.MustCompile(`\(\d+,\d+\)`).FindAllString(p.outline(), -1)), 1)
}

func TestLongTextIsSplitAndNotLost(t *testing.T) {
	p := open(t, "<p>"+strings.Repeat("word ", 900)+"last")
	p.equal(strings.Count(p.outline(), "word"), 900)
}

func TestCursorsCoverEveryRowOnce(t *testing.T) {
	var html strings.Builder
	for i := range 1500 {
		fmt.Fprintf(&html, "<tr><td>Item %d<td>%d kg", i, i*7)
	}
	p := open(t, "<table>"+html.String())
	rows, request := 0, wire.SnapshotRequest{}
	for {
		outline := p.snapshot(request)
		if len(outline) > limits.OutlineBytes+500 {
			t.Fatalf("a page has %d bytes", len(outline))
		}
		for _, row := range regexp.MustCompile(`row "Item (\d+) `).FindAllStringSubmatch(outline, -1) {
			if row[1] != fmt.Sprint(rows) {
				t.Fatalf("row %s came in place of %d", row[1], rows)
			}
			rows++
		}
		next := regexp.MustCompile(`pass cursor "(\w+)"`).FindStringSubmatch(outline)
		if next == nil {
			break
		}
		request.Cursor = next[1]
		p.eval(`document.querySelector("tr").remove()`) // The cursor keeps its place all the same.
	}
	p.equal(rows, 1500)
}
