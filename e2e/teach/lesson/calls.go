package lesson

import "fmt"

func byCall() []Flow {
	return []Flow{{
		Name: "cards",
		Pages: page(`<title>Shop</title><style>.card button { visibility: hidden } .card:hover button { visibility: visible }</style><h1>Shop</h1><div data-shuffle></div><script>
			customElements.define("x-buy", class extends HTMLElement { connectedCallback() {
				if (!this.shadowRoot) this.attachShadow({ mode: "open" }).innerHTML = "<button onclick=\"did('buy', getRootNode().host.title)\">Buy</button>" } });
			document.querySelector("div").innerHTML = ["Tea", "Tea pot", "Milk"].map((name) => "<div><h3>" + name + "</h3><p>In stock <x-buy title='" + name + "'></x-buy></div>").join("")</script>`),
		Demonstrate: func(l *Lesson) {
			at := l.Spot(`heading "Milk".*\n.*\n *button "Buy"`)
			l.Act("scroll", "x", at.X+300, "y", at.Y, "direction", "down")
			l.Act("click", "x", at.X, "y", at.Y)
		},
		Steps:  "scroll; click Buy@Milk",
		Review: []string{"--parameter", "2.row=product"},
		Case: func(_ *Lesson, seed int) ([]string, string) {
			product := []string{"Tea pot", "Tea"}[seed%2]
			return []string{"product=" + product}, "buy|" + product
		},
	}, {
		Name: "sections",
		Pages: page(form("Addresses", `<section><h2>Billing</h2>`+field("Street", "a1", "")+field("Zip", "a2", "")+`</section><section><h2>Shipping</h2>`+
			field("Street", "b1", "")+field("Zip", "b2", "")+"</section>"+field("Date", "day", "type=date"), "Save")),
		Demonstrate: func(l *Lesson) {
			at := l.Spot(`heading "Shipping".*\n *textbox "Street"`)
			l.Act("type", "x", at.X, "y", at.Y, "text", Canary+" road\t"+Canary+"9")
			l.Browse("fill", "selector", "#day", "text", "2031-02-03")
			l.Browse("click", "selector", "#go")
		},
		Steps: "type Street@Shipping {{street}}; type Zip@Shipping {{zip}}; type Date {{date}}; click Save",
		Case: func(_ *Lesson, seed int) ([]string, string) {
			return []string{fmt.Sprint("street=Elm ", seed), "zip=12", "date=2030-12-31"}, fmt.Sprint("a1=|a2=|b1=Elm ", seed, "|b2=12|day=2030-12-31")
		},
	}, {
		Name: "tabs",
		Pages: map[string]string{
			"index.html": `<title>Inbox</title><style>ul { display: none } nav:hover ul { display: block }</style><nav><span>Tools</span><ul><li><a href=report.html target=_blank>Report</a></ul></nav>`,
			"report.html": form("Report", field("File", "file", "type=file")+`<p><label>Kind <select name=kind><option>Bug<option>Idea</select></label>`, "File it") +
				`<script>addEventListener("submit", (e) => confirm("File this report?") || e.stopPropagation(), true)</script>`,
		},
		Demonstrate: func(l *Lesson) {
			l.Put(l, "/tmp/log.txt", "log")
			l.Browse("hover", "selector", "span")
			l.Browse("click", "selector", "a")
			l.Browse("select", "selector", "select", "text", "Idea")
			l.Browse("upload", "selector", "#file", "text", "/tmp/log.txt")
			l.Browse("click", "selector", "#go")
			l.Browse("dialog")
			l.Browse("close_tab")
		},
		Steps:  "hover; click Report; select Kind Idea; upload File /tmp/log.txt; click File it; dialog File this report?; key ctrl+w",
		Review: []string{"--parameter", "3=kind"},
		Case: func(_ *Lesson, seed int) ([]string, string) {
			kind := []string{"Idea", "Bug"}[seed%2]
			return []string{"kind=" + kind}, "file=log.txt|kind=" + kind
		},
	}, {
		Name: "canvas",
		Pages: page(`<title>Kiosk</title><h1>Kiosk</h1><canvas width=420 height=200></canvas><script>
			const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d"), names = ["Print ticket", "Cancel order", "Call staff"];
			names.push(...names.splice(0, seed % 3));
			pen.font = "22px sans-serif";
			names.forEach((name, i) => pen.fillText(name, 30 + seed % 5 * 20, 40 + 60 * i));
			canvas.onclick = (e) => did(names[Math.floor(e.offsetY / 60)])</script>`),
		Demonstrate: func(l *Lesson) {
			at := l.Text("Print ticket")
			l.Act("click", "x", at.X, "y", at.Y)
		},
		Steps: "click Print ticket",
		Case:  func(*Lesson, int) ([]string, string) { return nil, "Print ticket" },
	}}
}
