package lesson

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// Canary begins every value that is typed in a demonstration.
const Canary = "Zq7canary"

// Flow is a task that is taught once and replayed with other inputs.
type Flow struct {
	Name        string
	Pages       map[string]string
	Demonstrate func(l *Lesson)
	// Steps is the outline that the demonstration must give, and Review the flags that edit it.
	Steps  string
	Review []string
	// Case gives a seed's inputs, and what the pages must then report.
	Case func(l *Lesson, seed int) (inputs []string, did string)
	// Did reads what happened, where no page reports it.
	Did func(l *Lesson, seed int) string
}

// Learn teaches the flow, and checks its steps.
func (f Flow) Learn(t testing.TB) *Lesson {
	l := Open(t, f.Pages)
	l.Teach(func() { f.Demonstrate(l) })
	t.Cleanup(func() { l.Vary(0) })
	if got := l.Outline(); got != f.Steps {
		t.Fatalf("the steps are\n%s\nwant\n%s\n%s", got, f.Steps, l.Printed)
	}
	if strings.Contains(strings.ToLower(l.Printed), strings.ToLower(Canary[:5])) {
		t.Fatalf("a typed value is in %s", l.Printed)
	}
	l.Confirm(f.Review...)
	return l
}

// Try replays the flow under a seed. It fails the test if anything but the right thing was done.
func (f Flow) Try(l *Lesson, seed int) Run {
	l.Vary(seed)
	inputs, want := f.Case(l, seed)
	run, did := l.Replay(inputs...), ""
	switch {
	case f.Did != nil:
		did = f.Did(l, seed)
	case run.Outcome == "completed":
		did = l.Did()
	default:
		did = l.Site.Posted(l)
	}
	if did != want && (did != "" || run.Outcome == "completed") {
		l.Errorf("seed %d did %q, want %q: %+v", seed, did, want, run)
	}
	return run
}

func page(html string) map[string]string { return map[string]string{"index.html": html} }

func field(label, name, more string) string {
	return fmt.Sprintf(`<p><label for=%[2]s>%[1]s</label> <input id=%[2]s name=%[2]s %[3]s></p>`, label, name, more)
}

func form(title, fields, button string) string {
	return "<title>" + title + "</title><h1>" + title + `</h1><form onsubmit="return send(this)"><div data-shuffle>` + fields +
		`</div><p data-shuffle><button type=button id=discard onclick="did('discarded')">Discard</button> <button id=go>` + button + "</button></p></form>"
}

// Customers is a table that a search field narrows a while after the last key.
const Customers = `<title>Customers</title><h1>Customers</h1><label>Search <input id=q oninput="clearTimeout(window.timer); timer = setTimeout(draw, 100 + 5 * delay, this.value)"></label>
<table><thead><tr><th>No.<th>Customer<th>Orders<th></thead><tbody></tbody></table><script>
const all = [[5, "Zq7canary Inc", 3], [17, "ACME", 4], [117, "ACME Ltd", 17], [8, "Beta", 18], [9, "Beta Two", 2], [10, "Twin", 1], [11, "Twin", 6], [12, "Gamma Ltd", 7]];
function draw(query) {
  const body = document.querySelector("tbody");
  body.innerHTML = all.filter((row) => row.join().toLowerCase().includes(query.toLowerCase()))
    .map(([n, name, orders]) => "<tr><td>" + n + "<td>" + name + "<td>" + orders + "<td><button onclick=did('open'," + n + ")>Open</button> <button onclick=did('delete'," + n + ")>Delete</button>").join("");
  shuffle(body);
}
draw("")</script>`

// Flows lists them all.
func Flows() []Flow { return append(byHand(), byCall()...) }

func byHand() []Flow {
	return []Flow{{
		Name:  "form",
		Pages: page(form("Contact", field("Full name *", "name", "")+field("Email", "mail", "")+field("Password", "word", "type=password")+`<p>Remarks<br><textarea name=text rows=4></textarea>`, "Send")),
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Click(`textbox "Full name`)
			h.Type(Canary + "x")
			h.Keys("Backspace", "Home", "End", "Tab")
			h.Send(harness.Args{"kind": "setClipboard", "text": Canary + "@mail"})
			h.Keys("ctrl+v", "Tab")
			h.Type(Canary + "!")
			h.Keys("Tab")
			h.Type(Canary + "1")
			h.Keys("Enter")
			h.Send(harness.Args{"kind": "text", "text": "测试"})
			h.Click(`textbox "Full name`)
			h.Type(" Jr")
			h.Click(`button "Send"`)
		},
		Steps: "type Full name * {{full_name}}; type Email {{email}}; type Password {{password}}; type Remarks {{remarks}}; click Send",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("full_name=Zoë ", seed), "email=z@x.test", "password=p w", "remarks=один\ntwo"}, fmt.Sprint("mail=z@x.test|name=Zoë ", seed, "|text=один\ntwo|word=p w")
		},
	}, {
		Name: "pages",
		Pages: map[string]string{
			"index.html": `<title>Home</title><nav data-shuffle><a href=ship.html>New shipment</a> <a href=other.html>New shipment list</a></nav>`,
			"ship.html":  `<title>Shipment</title><form action=confirm.html><div data-shuffle>` + field("City", "city", "") + field("Weight", "kg", "value=1") + `</div><button>Next</button></form>`,
			"confirm.html": `<h1></h1><button onclick="did(city)">Book</button><script>const city = new URLSearchParams(location.search).get("city");
				document.title = document.querySelector("h1").textContent = "Ship to " + city.toUpperCase()</script>`,
		},
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Keys("ctrl+l")
			h.Type(l.Site.URL + "/index.html?session=" + Canary)
			h.Keys("Enter")
			l.Spot(`link "New shipment"`)
			h.Click(`link "New shipment"`)
			h.Click(`textbox "City"`)
			h.Type(Canary + " town")
			h.Keys("Enter")
			h.Click(`button "Book"`)
		},
		Steps: "click New shipment; type City {{city}}; key enter City; click Book",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("city=São & ", seed)}, fmt.Sprint("São & ", seed)
		},
	}, {
		Name: "row", Pages: page(Customers),
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Click(`textbox "Search"`)
			h.Type(strings.ToLower(Canary) + " inc")
			harness.Eventually(l, "the narrowed list", func() bool { return !strings.Contains(l.Call("browser_snapshot"), "ACME") })
			h.Click(`button "Open"`)
		},
		Steps: "type Search {{search}}; click Open@{{search}}",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{"search=" + []string{"ACME", "beta", "ACME Ltd"}[seed%3]}, "open|" + []string{"17", "8", "117"}[seed%3]
		},
	}, {
		Name: "frame",
		Pages: map[string]string{
			"index.html": `<title>Checkout</title><div data-shuffle><p><button onclick="did('outer')">Pay</button></p><p><iframe title=Payment width=500 height=330></iframe></div>
				<script>document.querySelector("iframe").src = "//localhost:" + location.port + "/pay.html"</script>`,
			"pay.html": `<form onsubmit="return send(this)" data-shuffle>` + field("Card", "card", "") + `<button>Pay</button></form>`,
		},
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Click(`textbox "Card"`)
			h.Type(Canary)
			h.Click(`textbox "Card".*\n *button "Pay"`)
		},
		Steps: "type Card {{card}}; click Pay",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("card=42", seed)}, fmt.Sprint("card=42", seed)
		},
	}, {
		Name: "choices",
		Pages: page(form("Plan", `<p><label>Country <select name=country><option>France<option>Kenya<option>Peru<option>Peru North</select></label>
			<p><label><input type=checkbox name=news checked> Newsletter</label><p><label><input type=checkbox name=terms> I agree</label>
			<fieldset><legend>Gift</legend><label><input type=radio name=gift value=yes> Yes</label></fieldset>
			<fieldset><legend>Express</legend><label><input type=radio name=express value=yes> Yes</label></fieldset>`, "Order")),
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Click(`combobox "Country"`)
			l.Spot(`combobox "Country".* focused`)
			h.ClickAt(l.Text("Kenya"))
			l.Spot(`combobox "Country" = "Kenya"`)
			h.Click(`checkbox "Newsletter"`)
			h.Keys("Tab", " ")
			h.Click(`group "Express".*\n *radio "Yes"`)
			h.Click(`button "Order"`)
		},
		Steps:  "select Country Kenya; uncheck Newsletter; check I agree; check Yes; click Order",
		Review: []string{"--parameter", "1=country"},
		Case: func(_ *Lesson, seed int) ([]string, string) {
			country := []string{"France", "Peru"}[seed%2]
			return []string{"country=" + country}, "country=" + country + "|express=yes|terms=on"
		},
	}, {
		Name: "attachment", Pages: page(form("Expense", field("Receipt", "receipt", "type=file")+field("Photo", "photo", "type=file"), "Claim")),
		Demonstrate: func(l *Lesson) {
			l.Put(l, "/tmp/"+Canary+".txt", "taught")
			h := l.Hand()
			h.Click(`file "Receipt"`)
			l.Spot(`window "Open File".* focused`)
			l.Act("wait", "ms", 0)
			h.Type("/tmp/" + Canary + ".txt")
			harness.Eventually(l, "the chooser to close", func() bool {
				if l.Act("wait", "ms", 300); !strings.Contains(l.Call("computer_info"), "Open File") {
					return true
				}
				h.Keys("alt+o") // Enter would cancel.
				return false
			})
			h.Click(`button "Claim"`)
		},
		Steps: "upload Receipt {{receipt}}; click Claim",
		Case: func(l *Lesson, seed int) ([]string, string) {
			l.Put(l, fmt.Sprint("/tmp/bill ", seed), "replayed")
			return []string{fmt.Sprint("receipt=/tmp/bill ", seed)}, fmt.Sprint("photo=|receipt=bill ", seed)
		},
	}, {
		Name: "drag",
		Pages: page(`<title>Board</title><style>section { float: left; width: 150px; height: 220px; border: 1px solid }</style><div data-shuffle ondragover="return false"
			ondragstart="card = event.target" ondrop="did(card.textContent, event.target.closest('section').firstChild.textContent)">
			<section><h2>Open</h2><div data-shuffle><p draggable=true>Paint<p draggable=true>Sweep<p draggable=true>Wash</div></section><section><h2>Doing</h2></section><section><h2>Finished</h2></section></div>`),
		Demonstrate: func(l *Lesson) {
			l.Hand().Drag(l.Spot(`text "Sweep"`), l.Spot(`heading "Finished"`).Add(image.Pt(0, 90)))
		},
		Steps:  "drag Sweep",
		Review: []string{"--parameter", "1.name=card"},
		Case: func(_ *Lesson, seed int) ([]string, string) {
			card := []string{"Paint", "Wash"}[seed%2]
			return []string{"card=" + card}, card + "|Finished"
		},
	}, {
		Name: "dialog", Pages: page(`<title>Folders</title><p data-shuffle><button onclick="did('copy')">Copy</button> <button onclick="did(prompt('What is its new name?'))">Rename</button>`),
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.Click(`button "Rename"`)
			l.Text("What is its new name.")
			h.Type(Canary)
			harness.Eventually(l, "the dialog to close", func() bool { // It ignores keys for its first moments.
				h.Keys("Enter")
				l.Act("wait", "ms", 500)
				return l.Site.Posted(l) != ""
			})
		},
		Steps: "click Rename; dialog What is its new name? {{what_is_its_new_name}}",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("what_is_its_new_name=n", seed)}, fmt.Sprint("n", seed)
		},
	}, {
		Name: "editor", Pages: page("<title>Behind the editor</title>"),
		Demonstrate: func(l *Lesson) {
			h := l.Hand()
			h.ClickAt(image.Pt(330, 780))
			l.Spot(`window ".*Mousepad".* focused`)
			h.Click(`textbox`)
			h.Type(Canary + " text")
			h.Click(`menu "File"`)
			h.Click(`menuitem "Save As`)
			l.Spot(`textbox "Name".* focused`)
			l.Act("wait", "ms", 0)
			h.Keys("ctrl+a")
			h.Type("/tmp/" + Canary + ".note")
			l.Spot(`textbox "Name" = "/tmp/` + Canary + `.note"`)
			l.Act("wait", "ms", 400) // The chooser takes 150 ms to look at a name, and shows no sign of it.
			h.Keys("Enter")
			l.Spot(`window ".*note - Mousepad".* focused`)
			h.Keys("ctrl+q")
			harness.Eventually(l, "the editor to close", func() bool { return !strings.Contains(l.Call("computer_info"), "Mousepad") })
		},
		Steps: "open mousepad; type {{text}}; click File; click Save As...; type Name {{name}}; key enter Name; key ctrl+q",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("text=first\nsecond ", seed), fmt.Sprint("name=/tmp/saved-", seed, ".txt")}, fmt.Sprint("first\nsecond ", seed)
		},
		Did: func(l *Lesson, seed int) string {
			return l.Sh(l, fmt.Sprintf("cat /tmp/saved-%[1]d.txt 2>/dev/null; rm -f /tmp/saved-%[1]d.txt", seed))
		},
	}}
}
