package secrets

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

// A value has characters that JSON, URLs and HTML each escape, between two ends that none does.
const (
	valueStart, valueEnd = "Kx9canary", "zq7Wend4"
	value                = valueStart + ` "<&>/\é ` + valueEnd
)

// desk is an agent at the shared computer. Every result that it gets is searched for the value.
type desk struct {
	*testing.T
	m     *harness.Computer
	agent *harness.Agent
}

func sit(t *testing.T) desk {
	m := harness.Shared(t)
	return desk{t, m, m.Agent(t)}
}

func (d desk) store(name string, flags ...string) {
	d.Helper()
	cmd := d.m.Catalog.Command(d.m.Args(append([]string{"secret", "set", name}, flags...)...)...)
	cmd.Stdin = strings.NewReader(value + "\n")
	if err := harness.Finish(cmd).Err(); err != nil {
		d.Fatal(err)
	}
	d.Cleanup(func() { d.m.Run("secret", "delete", name) })
}

func (d desk) hidden(where, text string) string {
	d.Helper()
	if strings.Contains(text, valueStart) || strings.Contains(text, valueEnd) {
		d.Errorf("the value shows in %s: %.1500s", where, text)
	}
	return text
}

func (d desk) must(tool string, a args) string {
	d.Helper()
	return d.hidden(tool, d.agent.Must(d, tool, a).Text)
}

func (d desk) refused(code, tool string, a args) string {
	d.Helper()
	return d.hidden(tool, d.agent.Refused(d, code, tool, a).Text)
}

func (d desk) browse(action string, a args) string {
	d.Helper()
	a["action"] = action
	return d.must("browser_action", a)
}

func (d desk) has(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Errorf("want %s in\n%.3000s", part, text)
		}
	}
}

// ref waits for a line of the screen's outline that holds the text, and returns its ref.
func (d desk) ref(text string) (ref string) {
	d.Helper()
	harness.Eventually(d, text+" on screen", func() bool {
		for line := range strings.Lines(d.must("desktop_read", args{"source": "tree"})) {
			if _, rest, ok := strings.Cut(line, "[ref="); ok && strings.Contains(line, text) {
				ref, _, _ = strings.Cut(rest, "]")
				return true
			}
		}
		return false
	})
	return ref
}

// openForm shows a GTK window of the class Ledger, with a password field and a Remove button that has a menu beside it.
func (d desk) openForm() {
	d.m.Put(d, "/tmp/ledger.py", `
import ctypes
gtk, pointer = ctypes.CDLL("libgtk-3.so.0"), ctypes.c_void_p
gtk.gtk_init(None, None)
gtk.gdk_set_program_class(b"Ledger")
gtk.gtk_builder_new_from_string.restype = gtk.gtk_builder_get_object.restype = pointer
builder = pointer(gtk.gtk_builder_new_from_string(b"""<interface><object class="GtkWindow" id="window"><property name="title">Ledger</property>
<child><object class="GtkBox"><property name="orientation">vertical</property>
<child><object class="GtkMenuBar"><child><object class="GtkMenuItem"><property name="label">Edit</property><child type="submenu"><object class="GtkMenu">
<child><object class="GtkMenuItem"><property name="label">Move to Trash</property></object></child></object></child></object></child></object></child>
<child><object class="GtkEntry"><property name="placeholder-text">Memo</property></object></child>
<child><object class="GtkEntry"><property name="placeholder-text">Passphrase</property><property name="visibility">0</property></object></child>
<child><object class="GtkButton"><property name="label">Keep</property></object></child>
<child><object class="GtkButton"><property name="label">Remove entry</property></object></child>
</object></child></object></interface>""", ctypes.c_ssize_t(-1)))
gtk.gtk_widget_show_all(pointer(gtk.gtk_builder_get_object(builder, b"window")))
gtk.gtk_main()
`)
	d.m.Launch(d, d.agent, "Ledger", "python3 /tmp/ledger.py")
}
