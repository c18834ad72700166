package display

import (
	"syscall"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestTheKeymapAndTheClipboardAreLeftAsFound(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	notes := d.open(a, "Notes", "notes")
	a.Must(t, "desktop_action", act("key", "key", "a")) // The server takes on a keyboard's map at its first key.
	keymap := d.keymap()
	kill := func(role string) func() {
		return func() {
			pid := d.process(role)
			if pid == 0 {
				t.Fatalf("no %s runs", role)
			}
			must(t, syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	for _, c := range []struct {
		name string
		end  func()
	}{
		{"the turn ends", func() { a.Must(t, "control_release", nil) }},
		{"the agent is killed", kill("display")},
		{"the link drops", func() { d.catalog.Must(t, "daemon", "stop") }},
		{"the computer stops", func() { m.Must(t, "stop") }},
	} {
		d.copy("UTF8_STRING", c.name, "image/png", "\x89PNG\x00")
		a.Must(t, "desktop_batch", harness.Args{"actions": []any{act("type", "text", "世界"), act("clipboard_write", "text", "the agent's"), at(notes, "mouse_down")}})
		if d.keymap() == keymap || d.paste("UTF8_STRING") != "the agent's" {
			t.Fatalf("before %s, the agent has not changed both", c.name)
		}
		c.end()
		harness.Eventually(t, "all to be given back when "+c.name, func() bool {
			pointer, err := xproto.QueryPointer(d.x, d.root).Reply()
			return err == nil && pointer.Mask == 0 && d.keymap() == keymap && d.paste("UTF8_STRING") == c.name && d.paste("image/png") == "\x89PNG\x00"
		})
	}
	d.copy("UTF8_STRING", "later")
	harness.Eventually(t, "the keepers to end", func() bool { return d.process("display-keeper") == 0 })

	// What the owner copies during the agent's turn is theirs.
	m.Must(t, "start")
	a.Must(t, "desktop_action", act("clipboard_write", "text", "the agent's"))
	d.copy("UTF8_STRING", "the owner's newer")
	a.Must(t, "desktop_action", act("type", "text", "世界"))
	m.Must(t, "restart")
	if text := d.paste("UTF8_STRING"); text != "the owner's newer" {
		t.Errorf("the clipboard holds %q", text)
	}

	harness.Eventually(t, "a key to be lent", func() bool {
		return a.Call(t, "desktop_action", act("type", "text", "世界")).Error == "" && d.keymap() != keymap
	})
	kill("display-keeper")()
	harness.Eventually(t, "the agent to give the keys back itself", func() bool { return d.keymap() == keymap })
}
