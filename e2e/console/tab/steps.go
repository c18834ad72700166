package tab

import (
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// Until waits for a JavaScript expression to be truthy.
func (b *Tab) Until(expression string) {
	b.t.Helper()
	b.await(expression, "!!("+expression+")", nil)
}

// await polls until the expression is truthy. Errors are tried again, since the page may be loading.
func (b *Tab) await(what, expression string, into any) {
	b.t.Helper()
	var err error
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(15 * time.Millisecond) {
		if err = b.eval("("+expression+") || Promise.reject(new Error('not yet'))", into); err == nil {
			return
		}
	}
	b.t.Fatalf("still waiting for %s (%v). The page shows:\n%.3000s", what, err, b.Text("document.body.innerText"))
}

// Sees waits until the page shows each text.
func (b *Tab) Sees(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.Until("document.body.innerText.includes(" + Quote(text) + ")")
	}
}

// Lacks waits until the page does not show the text.
func (b *Tab) Lacks(text string) {
	b.t.Helper()
	b.Until("!document.body.innerText.includes(" + Quote(text) + ")")
}

// reachable gives the middle of the first element that has the label and that a click would hit.
// A label is the aria-label, or the first line of the text.
const reachable = `((selector, label) => {
  for (const e of document.querySelectorAll(selector)) {
    if ((e.ariaLabel ?? e.innerText.trim().split("\n")[0].trim()) !== label || !e.checkVisibility() || e.disabled || e.ariaBusy === "true") continue
    e.scrollIntoView({block: "nearest"})
    const box = e.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2
    if (e.contains(document.elementFromPoint(x, y)) && !e.closest("dialog")?.getAnimations().length) return (window.reached = e, {x, y})
  }
})(%s, %s)`

func (b *Tab) reach(selector, label string) (at struct{ X, Y float64 }) {
	b.t.Helper()
	b.await(fmt.Sprintf("something labelled %q", label), fmt.Sprintf(reachable, Quote(selector), Quote(label)), &at)
	return at
}

// Click clicks the button, link or option with the label.
func (b *Tab) Click(label string) {
	b.t.Helper()
	b.ClickIn("body", label)
}

// ClickIn is Click within the elements that a CSS selector picks.
func (b *Tab) ClickIn(scope, label string) {
	b.t.Helper()
	at := b.reach(scope+" :is(button, a, label, summary, input[type=checkbox][aria-label])", label)
	b.Do(chromedp.MouseClickXY(at.X, at.Y))
}

// Fill replaces the text of the field with the label, or chooses the option that reads so.
func (b *Tab) Fill(label, text string) {
	b.t.Helper()
	b.reach("label, input, select, textarea", label)
	var kind string
	b.await(fmt.Sprintf("%q under %q", text, label), `((e, text) => {
	  e.focus()
	  if (e.select) return (e.select(), "text")
	  e.value = [...e.options].find(o => o.text === text).value
	  for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true}))
	  return "list"
	})(reached.control ?? reached, `+Quote(text)+`)`, &kind)
	if kind == "text" {
		b.Call("Input.insertText", Params{"text": text})
	}
}

// Keys presses keys where the focus is. The package chromedp/kb names those that are not characters.
func (b *Tab) Keys(keys string) {
	b.t.Helper()
	for _, key := range keys {
		// The text goes with the press, as on a real keyboard, so that a page that takes the key gets no character too.
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		down.Text = events[1].Text
		b.must(errors.Join(b.call("Input.dispatchKeyEvent", down, nil), b.call("Input.dispatchKeyEvent", up, nil)))
	}
}

// Drop drags files and folders of this machine onto the middle of the page.
func (b *Tab) Drop(paths ...string) {
	b.t.Helper()
	var at struct{ X, Y float64 }
	b.Eval("{x: innerWidth / 2, y: innerHeight / 2}", &at)
	for _, step := range []string{"dragEnter", "dragOver", "drop"} {
		b.Call("Input.dispatchDragEvent", Params{"type": step, "x": at.X, "y": at.Y, "data": Params{"items": []any{}, "files": paths, "dragOperationsMask": 1}})
	}
}
