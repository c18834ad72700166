package network

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTheOwnerEditsThePolicyInTheConsole(t *testing.T) {
	dns := serveNames(t, map[string]string{"shop.example": public, "docs.example": public})
	web := serveSite(t, ":0")
	m := harness.NewCatalog(t).Start(t, "net", engine)
	b := tab.Open(t, m, "network")
	b.Sees("has no way out")
	b.Fill("Host", "10.0.0.0/8")
	b.Click("Add host")
	b.Sees("is a range of addresses")
	b.Fill("Host", "https://Docs.Example/guide")
	b.Click("Add host")
	b.Sees("docs.example", "Activity lists")
	harness.Eventually(t, "the interface", func() bool { return interfaces(t, m) != "lo" })
	web.opens(t, m, "docs.example", public)

	web.closed(t, m, "shop.example", lan)
	b.Sees("shop.example", lan, "This machine or its LAN", "Copy command")
	b.Click("Admit shop.example")
	b.Sees("public:shop.example")
	b.Lacks("Not an allowed host")
	web.opens(t, m, "shop.example", public)
	// The guest chose that name, so the click must not have opened wherever it leads next.
	dns.names.Store("shop.example", "127.0.0.1")
	web.closed(t, m, "shop.example")

	b.Fill("Port", web.port)
	b.Click("Add port")
	logs(t, m, "localhost:"+web.port)
	web.opens(t, m, "localhost", "127.0.0.1")
	b.Click("Remove docs.example")
	b.Lacks("docs.example")
	web.closed(t, m, "docs.example")

	// The arrow keys choose as they move, and this one wraps round to the widest network.
	b.Eval(`document.querySelector(".network-mode :checked").focus()`, nil)
	b.Keys(kb.ArrowLeft)
	b.Sees("reach this machine and its LAN?")
	b.Click("Cancel")
	b.Until(`document.querySelector(".network-mode :checked").labels[0].innerText === "Offline"`)
	web.closed(t, m, lan)
	b.Click("Internet")
	b.Click("Open the internet")
	b.Sees("It reaches public addresses.")
	web.opens(t, m, "docs.example", public)
}
