package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const playwright = "@playwright/mcp@0.0.83"

// shopPage has a menu, a form, cards and a table, and gives the peer an outline of about 22 KB.
func shopPage() string {
	var page strings.Builder
	page.WriteString(`<!doctype html><title>Shop</title><style>nav li,.card{display:inline-block;margin:4px}</style><header><nav><ul>`)
	for i := range 12 {
		fmt.Fprintf(&page, `<li><a href="/section/%d">Section %[1]d</a>`, i)
	}
	page.WriteString(`</ul></nav></header><main><h1>Orders</h1><form>`)
	for _, name := range strings.Fields("Name Email Street City Postcode Phone Company Reference") {
		fmt.Fprintf(&page, `<div><label for=%s>%[1]s</label> <input id=%[1]s></div>`, name)
	}
	page.WriteString(`<label><input type=checkbox> Gift wrap</label><select aria-label=Speed><option>Normal<option>Express</select><button>Order</button></form>`)
	for i := range 25 {
		fmt.Fprintf(&page, `<div class=card><h3>Product %d</h3><p>Made of <b>oak</b> and steel, in %d colours.</p><a href="/product/%[1]d">Details</a> <button>Add</button></div>`, i, i+2)
	}
	return page.String() + table(50) + `</main>`
}

func table(rows int) string {
	var page strings.Builder
	page.WriteString(`<table><tr><th>Order<th>Customer<th>Total<th>Action`)
	for i := range rows {
		fmt.Fprintf(&page, `<tr><td>Order %d<td>Customer %d<td>%d.50<td><button>Open</button>`, 10000+i, i*7919%1000, i*13%900)
	}
	return page.String() + `</table>`
}

// installPlaywright fetches the peer into the user's cache, once, and returns its program.
func installPlaywright(b *testing.B) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		b.Fatal(err)
	}
	dir := filepath.Join(cache, "computer-mcp-bench", filepath.Base(playwright))
	program := filepath.Join(dir, "node_modules/@playwright/mcp/cli.js")
	if _, err := os.Stat(program); err != nil {
		if out, err := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", dir, playwright).CombinedOutput(); err != nil {
			b.Fatalf("install %s: %v\n%s", playwright, err, out)
		}
	}
	return program
}

// startPlaywright runs the peer, headless, with its own page server in a network that has only loopback.
func startPlaywright(b *testing.B, pages map[string]string) (peer *harness.Agent, url string) {
	home := b.TempDir()
	for name, page := range pages {
		if err := os.WriteFile(filepath.Join(home, name), []byte(page), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	const script = `ip link set lo up
python3 -m http.server --bind 127.0.0.1 8000 </dev/null >/dev/null 2>&1 &
until (: </dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.05; done
exec node "$1" --headless --isolated --no-sandbox --executable-path /usr/lib/chromium/chromium --viewport-size 1280x720`
	cmd := exec.Command("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc", "bash", "-ec", script, "peer", installPlaywright(b))
	cmd.Dir, cmd.Env, cmd.Stderr = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH") + ":/usr/sbin"}, os.Stderr
	return harness.Connection{}.ConnectOver(b, &mcp.CommandTransport{Command: cmd}), "http://127.0.0.1:8000"
}

// contender is one side of a comparison. Its call returns an answer, which must hold want.
type contender struct {
	agent *harness.Agent
	tool  string
	args  func(i int) harness.Args
	want  func(i int) string
}

func same[T any](value T) func(int) T { return func(int) T { return value } }

// race gives the two sides three turns each of n calls, so that a noisy machine slows both alike.
func race(b *testing.B, name string, n int, ours, theirs contender) row {
	var samples [2]times
	var sizes [2]int
	i := 0
	for range 3 {
		for side, c := range []contender{ours, theirs} {
			samples[side] = append(samples[side], sample(n, func() {
				i++
				answer := c.agent.Must(b, c.tool, c.args(i)).Text
				if sizes[side] = len(answer); !strings.Contains(answer, c.want(i)) {
					b.Fatalf("%s: %s lacks %q in %.500s", name, c.tool, c.want(i), answer)
				}
			})...)
		}
	}
	return row{name, samples[0], playwright, samples[1], fmt.Sprintf("%d bytes against %d", sizes[0], sizes[1])}
}

func BenchmarkBrowser(b *testing.B) {
	pages := map[string]string{"shop.html": shopPage(), "rows.html": "<!doctype html><title>Rows</title>" + table(5000)}
	m := harness.NewCatalog(b).Start(b, "bench")
	agent, site := m.Agent(b), m.Serve(b, pages)
	peer, peerURL := startPlaywright(b, pages)
	ourVisit := func(page string) harness.Args { return harness.Args{"action": "navigate", "url": site.URL + page} }
	theirVisit := func(page string) harness.Args { return harness.Args{"url": peerURL + page} }
	outline := func(a *harness.Agent, args harness.Args, want string) contender {
		return contender{a, "browser_snapshot", same(args), same(want)}
	}
	field := func(a *harness.Agent) string {
		return regexp.MustCompile(`textbox "Name" \[ref=(\w+)\]`).FindStringSubmatch(a.Must(b, "browser_snapshot", harness.Args{}).Text)[1]
	}

	rows := []row{race(b, "Navigate to a local page", 4,
		contender{agent, "browser_action", same(ourVisit("/shop.html")), same("Orders")},
		contender{peer, "browser_navigate", same(theirVisit("/shop.html")), same("Shop")})}
	rows = append(rows, race(b, "Page outline", 15, outline(agent, nil, "Order 10049"), outline(peer, harness.Args{}, "Order 10049")))

	ourField, theirField := field(agent), field(peer)
	text := func(i int) string { return fmt.Sprint("Ada Lovelace ", i) }
	rows = append(rows, race(b, "Fill a field", 15,
		contender{agent, "browser_action", func(i int) harness.Args { return harness.Args{"action": "fill", "ref": ourField, "text": text(i)} }, text},
		contender{peer, "browser_type", func(i int) harness.Args { return harness.Args{"target": theirField, "text": text(i)} }, text}))

	agent.Must(b, "browser_action", ourVisit("/rows.html"))
	peer.Must(b, "browser_navigate", theirVisit("/rows.html"))
	rows = append(rows, race(b, "Find the last of 5,000 rows", 1,
		outline(agent, harness.Args{"query": "Order 14999"}, "Order 14999"), outline(peer, harness.Args{}, "Order 14999")))
	report(rows...)
}
