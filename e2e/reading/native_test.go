package reading

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

//go:embed testdata/form.ui
var form string

// showForm runs a GtkBuilder file. The image has GTK but no bindings for it.
const showForm = `
import ctypes, sys
gtk = ctypes.CDLL("libgtk-3.so.0")
gtk.gtk_init(None, None)
gtk.gtk_builder_new_from_file.restype = gtk.gtk_builder_get_object.restype = ctypes.c_void_p
builder = ctypes.c_void_p(gtk.gtk_builder_new_from_file(sys.argv[1].encode()))
gtk.gtk_widget_show_all(ctypes.c_void_p(gtk.gtk_builder_get_object(builder, b"window")))
gtk.gtk_main()
`

func (d desk) openForm() window {
	var rows, options strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&rows, `<row><col id="0">Part %d</col><col id="1">%t</col></row>`, i+1, i%2 == 0)
	}
	for i := range 40 {
		fmt.Fprintf(&options, `<child><object class="GtkCheckButton"><property name="label">Option %d</property></object></child>`, i+1)
	}
	d.computer.Put(d, "/tmp/form.ui", strings.NewReplacer("<!--rows-->", rows.String(), "<!--options-->", options.String()).Replace(form))
	return d.open("python3", "-c", showForm, "/tmp/form.ui")
}

func TestWriteAndSaveThroughMenusByRefs(t *testing.T) {
	d := sit(t)
	d.computer.Sh(t, "rm -rf ~/.local/share/Mousepad /workspace/letter.txt")
	d.open("mousepad")
	editor := d.find("textbox")
	const text = "Dear Ada,\nمرحبا 你好"
	if e := d.act(args{"action": "type", "ref": editor.ref, "text": text}); e.Verified == nil || !*e.Verified {
		t.Errorf("the typing was not read back: %+v", e)
	}
	outline := d.read(nil)
	d.has(outline, `text "Dear Ada,"`, `text "مرحبا 你好"`, "[ref="+editor.ref+"]")
	d.lacks(outline, "menuitem", "ocr ")

	d.click(`menu "File"`)
	saveAs := d.find(`menuitem "Save As`)
	if outline := d.read(nil); strings.Count(outline, "Save As") != 1 {
		t.Errorf("the open menu is not listed once:\n%s", outline)
	}
	d.refuses(editor.ref, "target_covered", "open menu")
	d.refuses(d.find(`menuitem "Detach Tab" disabled`).ref, "target_disabled", "Detach Tab")
	d.act(args{"action": "click", "ref": saveAs.ref, "waitFor": "Cancel", "ms": patience})
	d.refuses(saveAs.ref, "stale_ref", "no longer showing")
	d.refuses(editor.ref, "target_covered", `dialog "Save As"`)

	d.act(args{"action": "click", "ref": d.find(`textbox "Name"`).ref, "clicks": 3})
	d.act(args{"action": "type", "text": "/workspace/letter.txt"})
	// A list of completions may lie over the button.
	if strings.Contains(d.read(nil), "popup") {
		d.act(args{"action": "key", "key": "escape"})
	}
	d.act(args{"action": "click", "ref": d.find(`button "Save" [`).ref, "waitFor": "letter.txt - Mousepad", "ms": patience})
	if saved := d.computer.Sh(t, "cat /workspace/letter.txt"); saved != text {
		t.Errorf("saved %q", saved)
	}

	d.act(args{"action": "click", "ref": editor.ref, "button": "right"})
	d.find(`menuitem "Select All"`)
	d.has(d.read(args{"window": "letter.txt"}), "popup", `menuitem "Select All"`)
	d.click(`menuitem "Select All"`)
	d.act(args{"action": "key", "key": "delete"})
	d.lacks(d.read(nil), "Dear Ada")
}

func TestFormFieldsAndStates(t *testing.T) {
	d := sit(t)
	d.openForm()
	d.find(`textbox "Full name"`)
	outline := d.read(nil)
	d.has(outline, `textbox "Passphrase" password`, `textbox "Code"`, `spinbutton "Amount" = "7"`, `combobox "Colour" = "Red"`,
		`columnheader "In stock"`, `cell "Part 1"`, "checkbox checked", "of 2000")
	if strings.Index(outline, "Full name") > strings.Index(outline, "Amount") {
		t.Errorf("the fields are not in reading order:\n%s", outline)
	}
	d.lacks(outline, `text "Full name`, "Option 40", "Part 100", "Green")

	const canary = "canary-4417-secret"
	if e := d.act(args{"action": "type", "ref": d.find(`textbox "Passphrase"`).ref, "text": canary}); e.Verified != nil {
		t.Error("a password was read back")
	}
	d.has(d.read(nil), `textbox "Passphrase" = "••••"`)
	d.lacks(d.read(nil)+d.read(args{"source": "ocr"}), canary)

	if e := d.act(args{"action": "type", "ref": d.find(`textbox "Code"`).ref, "text": "123456"}); e.Verified == nil || *e.Verified {
		t.Errorf("a field that cut the text short was not reported: %+v", e)
	}

	send := d.find(`button "Send" disabled`).ref
	d.refuses(send, "target_disabled", `"Send"`)
	d.click(`checkbox "I agree"`)
	d.find(`checkbox "I agree" focused checked`)
	d.act(args{"action": "click", "ref": send})

	d.click(`combobox "Colour"`)
	d.click(`menuitem "Blue"`)
	d.find(`combobox "Colour" = "Blue"`)

	found := d.read(args{"query": "amount"})
	d.has(found, `spinbutton "Amount"`)
	d.lacks(found, "Full name")
}

func TestRefsScrollBackIntoView(t *testing.T) {
	d := sit(t)
	d.openForm()
	for _, c := range []struct{ element, afterClick string }{
		{`checkbox "Option 2"`, `checkbox "Option 2" focused checked`},
		{`cell "Part 3"`, `cell "Part 3" focused selected`},
	} {
		target := d.find(c.element)
		d.act(args{"action": "scroll", "ref": target.ref, "direction": "down", "steps": 30})
		harness.Eventually(t, c.element+" to scroll away", func() bool { return !strings.Contains(d.read(nil), c.element) })
		d.act(args{"action": "click", "ref": target.ref})
		if now := d.find(c.afterClick); now.ref != target.ref {
			t.Errorf("%s became %s", target.text, now.text)
		}
	}
}

func TestCoveredAndClosedWindows(t *testing.T) {
	d := sit(t)
	form := d.openForm()
	agree := d.find(`checkbox "I agree"`).ref
	d.open("xterm", "-T", "Cover", "-maximized", "-e", "echo on top; sleep 600")
	d.find(`# the window "Order form" (id ` + fmt.Sprint(form.ID) + `) is covered by the window "Cover"`)
	d.lacks(d.read(nil), "I agree")

	if hidden := d.findIn(args{"window": "order"}, `checkbox "I agree"`); hidden.ref != agree || hidden.placed {
		t.Errorf("a covered element should keep its ref and lose its place: %s", hidden.text)
	}
	d.refuses(agree, "target_covered", `"Cover"`)
	d.act(args{"action": "focus_window", "window": "order"})
	d.act(args{"action": "click", "ref": agree})
	d.find(`checkbox "I agree" focused checked`)

	d.has(d.agent.Refused(t, "not_found", "desktop_read", args{"window": "nosuch"}).Message, "Order form")
	d.computer.Sh(t, fmt.Sprint("kill ", form.PID))
	harness.Eventually(t, "the form to close", func() bool { return len(d.windows()) == 1 })
	d.refuses(agree, "stale_ref", agree)
	d.refuses("e999999", "stale_ref", "e999999")
	d.refuses("Send", "invalid_argument", "not a ref")
}

func TestFrozenApplicationIsReadByOCR(t *testing.T) {
	d := sit(t)
	form := d.openForm()
	agree := d.find(`checkbox "I agree"`).ref
	d.find(`cell "Part 1"`)
	d.computer.Sh(t, fmt.Sprint("kill -STOP ", form.PID))
	d.has(d.read(nil), "does not answer", `ocr "Passphrase"`)
	d.refuses(agree, "timeout", "nothing was sent")
	d.computer.Sh(t, fmt.Sprint("kill -CONT ", form.PID))
	if again := d.find(`checkbox "I agree"`); again.ref != agree {
		t.Errorf("%s became %s", agree, again.text)
	}
}

func TestTerminalAndFileManagerHaveTrees(t *testing.T) {
	d := sit(t)
	d.open("lxterminal")
	d.act(args{"action": "type", "ref": d.find("terminal").ref, "text": "echo $((6*7)) apples\n", "waitFor": "42 apples", "ms": patience})
	d.has(d.read(args{"source": "tree"}), `text "42 apples"`)
	failure := d.agent.Refused(t, "timeout", "desktop_action", args{"action": "key", "key": "enter", "waitFor": "43 apples", "ms": 300})
	d.has(failure.Message, "was done", "43 apples")

	d.computer.Sh(t, "mkdir -p /tmp/shelf/reports && touch /tmp/shelf/reports/march.csv")
	d.open("pcmanfm", "/tmp/shelf")
	var folder line
	harness.Eventually(t, "the folder", func() bool {
		found := lines(d.read(args{"window": "shelf", "query": "reports"}))
		folder = found[len(found)-1]
		return folder.ref != ""
	})
	d.act(args{"action": "click", "ref": folder.ref, "clicks": 2, "waitFor": "march.csv", "ms": patience})
}

func TestLongDocumentGivesWhatIsInView(t *testing.T) {
	d := sit(t)
	d.computer.Sh(t, "rm -rf ~/.local/share/Mousepad; seq -f 'line %g of the log' 20000 > /tmp/long.txt")
	d.open("mousepad", "/tmp/long.txt")
	d.find(`text "line 2 of the log"`)
	d.lacks(d.read(nil), "line 200 of")
	d.act(args{"action": "key", "key": "ctrl+end", "waitFor": "line 19999 of", "ms": patience})
	d.lacks(d.read(nil), "line 2 of")
}
