package display

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func act(action string, pairs ...any) harness.Args {
	args := harness.Args{"action": action}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		args[pairs[0].(string)] = pairs[1]
	}
	return args
}

func at(w harness.Window, action string, pairs ...any) harness.Args {
	return act(action, append(pairs, "x", w.Centre().X, "y", w.Centre().Y)...)
}

func click(w harness.Window) harness.Args { return at(w, "click") }

// meanwhile makes a call in the background.
func meanwhile(a *harness.Agent, args harness.Args) <-chan harness.Result {
	done := make(chan harness.Result, 1)
	go func() {
		r, _ := a.Try(context.Background(), "desktop_action", args)
		done <- r
	}()
	return done
}

var longText = act("type", "text", strings.Repeat("abcdefghij", 10_000))

// terminal opens an xterm on the second monitor, and returns what has been typed into it too.
func (d *desk) terminal(a *harness.Agent) (harness.Window, func() string) {
	file := filepath.Join(d.t.TempDir(), "typed")
	d.run("xterm", "-T", "shell", "-geometry", "60x20+1900+100", "-e", "sh", "-c", `stty raw; cat > "$0"`, file)
	harness.Eventually(d.t, "the terminal", func() bool { _, err := os.Stat(file); return err == nil })
	return d.await(a, "shell"), func() string { text, _ := os.ReadFile(file); return string(text) }
}

func TestATerminalGetsNoKeysAndNoClicks(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	notes := d.open(a, "Notes", "notes")
	terminal, typed := d.terminal(a)
	a.Must(t, "desktop_action", act("clipboard_write", "text", "pasted\n"))
	for _, args := range []harness.Args{
		act("type", "text", "x"), act("key", "key", "enter"), act("key", "key", "shift+insert"), act("hold_key", "key", "x", "ms", 10),
		click(terminal), at(terminal, "click", "button", "middle"), at(terminal, "scroll", "direction", "up"), at(terminal, "type", "text", "x"),
		at(terminal, "mouse_down"), at(notes, "drag", "toX", terminal.Centre().X, "toY", terminal.Centre().Y),
		act("click", "x", terminal.Centre().X, "y", terminal.Box.Y-4), // its title bar
	} {
		contains(t, a.Refused(t, "forbidden", "desktop_action", args).Hint, "configure --name desk --unguard '*term'")
	}
	a.Must(t, "desktop_action", at(terminal, "move"))
	a.Refused(t, "forbidden", "desktop_action", act("click", "button", "middle"))

	a.Must(t, "desktop_action", at(notes, "type", "text", "ok"))
	harness.Eventually(t, "a click and two keys", func() bool { return d.pressed(notes) == 3 })
	a.Must(t, "desktop_action", act("key", "key", "ctrl+a"))
	for _, key := range []string{"ctrl+alt+t", "super", "alt+F2", "a super+r"} {
		a.Refused(t, "forbidden", "desktop_action", act("key", "key", key))
	}
	a.Must(t, "desktop_action", at(notes, "mouse_down"))
	a.Refused(t, "forbidden", "desktop_action", at(terminal, "move"))
	a.Must(t, "desktop_action", at(notes, "mouse_up"))
	contains(t, a.Refused(t, "forbidden", "desktop_batch", harness.Args{"actions": []any{
		act("type", "text", "ok"), act("focus_window", "window", "shell"), act("type", "text", "x"),
	}}).Text, `"ran":2`)
	a.Must(t, "desktop_action", click(notes))
	// The second key is refused, unless the window manager still has the keyboard and takes it.
	a.Call(t, "desktop_action", act("key", "key", "alt+tab x"))
	d.await(a, "shell")
	if typed() != "" {
		t.Fatalf("the terminal got %q", typed())
	}

	// The owner switches windows in the middle of a long text. One key may be past its check by then.
	a.Must(t, "desktop_action", click(notes))
	before, typing := d.pressed(notes), meanwhile(a, longText)
	harness.Eventually(t, "the typing", func() bool { return d.pressed(notes) > before })
	d.focus(terminal)
	if r := <-typing; r.Error != "conflict" || !strings.Contains(r.Message, "characters were typed") {
		t.Errorf("the long text gave %.300s", r.Text)
	}

	m.Must(t, "configure", "--unguard", "xterm", "--unguard", "pty", "--guard", "Notes")
	a.Must(t, "desktop_action", act("type", "text", "!"))
	harness.Eventually(t, "the allowed key", func() bool { return strings.HasSuffix(typed(), "!") })
	if len(typed()) > 2 {
		t.Errorf("the terminal got %q", typed())
	}
	a.Refused(t, "forbidden", "desktop_action", click(notes))
}

func TestNothingIsSentWhileTheConsoleHasTheKeyboard(t *testing.T) {
	d := newDesk(t)
	_, a := d.start()
	notes := d.open(a, "Notes", "computer-mcp notes")
	agents := d.open(a, "Claude", "chat")
	a.Refused(t, "forbidden", "desktop_action", act("key", "key", "enter"))
	console := d.open(a, "Chromium", "Screen · desk · computer-mcp - Chromium")
	for _, args := range []harness.Args{
		click(notes), at(notes, "move"), act("type", "text", "x"), act("focus_window", "window", "notes"), act("clipboard_write", "text", "x"),
	} {
		contains(t, a.Refused(t, "forbidden", "desktop_action", args).Message, "no input is sent while")
	}
	a.Refused(t, "forbidden", "open_application", harness.Args{"command": "mousepad"})
	a.Refused(t, "forbidden", "computer_selfcheck", nil)
	a.Must(t, "desktop_screenshot", nil)

	d.focus(notes)
	d.await(a, "notes")
	a.Refused(t, "forbidden", "desktop_action", click(console))
	a.Must(t, "desktop_action", click(notes))
	if n := d.pressed(console) + d.pressed(agents); n > 0 {
		t.Errorf("guarded windows got %d presses", n)
	}
	// Another tab of the same window is no console.
	d.set(xproto.Window(console.ID), "_NET_WM_NAME", "UTF8_STRING", "News - Chromium")
	a.Must(t, "desktop_action", click(console))
}

func TestOnlyTheMenusApplicationsOpen(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	for _, argv := range [][]string{
		{"sh", "-c", "true"}, {"/bin/bash"}, {"python3"}, {"env", "mousepad"}, {"xterm"}, {"xdg-open", "/etc"}, {"file:///etc/hostname"},
		{"mousepad", "--display=:0"}, {"mousepad", "/bin/sh"},
	} {
		a.Refused(t, "forbidden", "open_application", harness.Args{"command": argv[0], "args": argv[1:]})
	}
	document := filepath.Join(t.TempDir(), "$(id) letter.txt")
	must(t, os.WriteFile(document, nil, 0o600))
	var opening struct{ Window harness.Window }
	a.Must(t, "open_application", harness.Args{"command": "mousepad", "args": []string{document}}).Decode(t, &opening)
	editor := d.await(a, "$(id) letter.txt")
	t.Cleanup(func() { _ = syscall.Kill(editor.PID, syscall.SIGKILL) })
	a.Refused(t, "forbidden", "desktop_action", act("type", "text", "x"))

	// The application outlives the agent that opened it.
	m.Must(t, "configure", "--unguard", "mousepad")
	const text = "Grüße, 世界"
	a.Must(t, "desktop_batch", harness.Args{"actions": []any{act("type", "text", text), act("key", "key", "ctrl+s")}})
	harness.Eventually(t, "the saved text", func() bool { saved, _ := os.ReadFile(document); return string(saved) == text })
}

func TestTheOwnersPushIntoACornerStopsInput(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	notes := d.open(a, "Notes", "notes")
	rest := act("wait", "ms", 100)
	a.Must(t, "desktop_batch", harness.Args{"actions": []any{act("move", "x", 0, "y", 0), rest, act("move", "x", 1567, "y", 399), rest}})
	d.push(monitorWidth-1, 0) // Where the monitors meet.
	a.Must(t, "desktop_batch", harness.Args{"actions": []any{rest, click(notes)}})

	for _, corner := range [][2]int16{{0, 0}, {2*monitorWidth - 1, height - 1}} {
		before, typing := d.pressed(notes), meanwhile(a, longText)
		harness.Eventually(t, "the typing", func() bool { return d.pressed(notes) > before })
		d.push(corner[0], corner[1])
		if r := <-typing; r.Error != "consent_required" {
			t.Fatalf("the typing gave %.300s", r.Text)
		}
		harness.Eventually(t, "the halt", func() bool {
			return strings.Contains(m.Must(t, "activity", "--json"), `"deny"`) && strings.Contains(m.Must(t, "status"), "halted")
		})
		a.Refused(t, "consent_required", "desktop_action", click(notes))
		m.Must(t, "allow")
		a.Must(t, "desktop_action", click(notes))
	}
}

func TestAnUnlistedTerminalIsKnownByItsPTY(t *testing.T) {
	d := newDesk(t)
	_, a := d.start()
	window := d.open(a, "Unheard-of", "new")
	a.Must(t, "desktop_action", click(window))
	pty, err := os.Open("/dev/ptmx") // This process owns the window.
	must(t, err)
	defer pty.Close()
	harness.Eventually(t, "a refusal", func() bool {
		return strings.Contains(a.Call(t, "desktop_action", click(window)).Hint, "--unguard 'pty'")
	})
}
