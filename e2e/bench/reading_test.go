package bench

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// newText fills a terminal with lines that it has never shown before at each Enter, or adds one after an "a".
const newText = `
import random
words = "build test deploy error warning server client request window value string number module package import export return status update remove".split()
show = lambda n: print("\n".join(" ".join(random.choices(words, k=8)) for _ in range(n)), flush=True)
while True:
    if input() == "a": show(1)
    else: print("\033[2J\033[H", end=""); show(20)
`

func BenchmarkReading(b *testing.B) {
	m := harness.NewCatalog(b).Start(b, "bench")
	agent := m.Agent(b)
	act := func(args harness.Args) {
		args["screenshot"] = false
		agent.Must(b, "desktop_action", args)
	}
	open := func(command string, args ...string) {
		agent.Must(b, "open_application", harness.Args{"command": command, "args": append([]string{}, args...)})
	}
	var outline string
	read := func(args harness.Args, want string) func() {
		return func() {
			if outline = agent.Must(b, "desktop_read", args).Text; !strings.Contains(outline, want) {
				b.Fatalf("%q is missing from:\n%s", want, outline)
			}
		}
	}
	var rows []row
	add := func(name string, t times) {
		rows = append(rows, row{name: name, ours: t, note: fmt.Sprintf("%d lines", strings.Count(outline, "\n"))})
	}
	const runs = 30

	m.Sh(b, "cd /workspace; seq -f 'line %g' 20 > notes.txt; seq -f 'file-%05g.txt' 5000 | xargs touch")
	open("mousepad", "notes.txt")
	add("Read a native window: the editor", sample(runs, read(harness.Args{"window": "notes"}, "line 20")))
	editor := regexp.MustCompile(`textbox.*\[ref=(e\d+)\]`).FindStringSubmatch(outline)[1]
	add("Click a native element by ref, until settled", sample(runs, func() { act(harness.Args{"action": "click", "ref": editor}) }))
	act(harness.Args{"action": "key", "key": "ctrl+o", "waitFor": "file-0", "ms": 30000})
	act(harness.Args{"action": "wait", "ms": 2000})
	add("Read a native window: a file chooser on 5,000 files", sample(runs, read(harness.Args{"window": "Open File"}, "file-0")))
	act(harness.Args{"action": "key", "key": "escape"})

	open("xterm", "-T", "Text", "-e", "python3", "-c", newText)
	terminal := read(harness.Args{"window": "Text"}, "ocr ")
	var cold, fresh, oneLine times
	for i := range 11 {
		act(harness.Args{"action": "type", "text": "\n"})
		if i == 0 {
			cold.add(terminal)
		} else {
			fresh.add(terminal)
		}
	}
	add("OCR of a terminal, 160 words: the first, with tesseract's start", cold)
	add("OCR of a terminal, 160 words: all new", fresh)
	add("OCR of a terminal: unchanged", sample(runs, terminal))
	for range runs {
		act(harness.Args{"action": "type", "text": "a\n"})
		oneLine.add(terminal)
	}
	add("OCR of a terminal: scrolled, one new line", oneLine)

	site := m.Serve(b, map[string]string{"index.html": "<title>Shop</title><h1>Orders</h1>" + strings.Repeat("<p><a href=#>Order</a> <button>Ship</button> <input placeholder=Note>", 40)})
	open(site.URL)
	act(harness.Args{"action": "wait", "waitFor": "Orders", "ms": 30000})
	act(harness.Args{"action": "focus_window", "window": "notes"})
	act(harness.Args{"action": "focus_window", "window": "Text"})
	add("Read the whole screen: browser, editor and terminal", sample(runs, read(nil, `heading "Orders"`)))
	report(rows...)
}
