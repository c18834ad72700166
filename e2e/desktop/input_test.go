package desktop

import (
	"context"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestKeyNames(t *testing.T) {
	e := sharedDesk(t).events(t)
	for key, want := range map[string]string{
		"enter":        "+Return -Return",
		"Return":       "+Return -Return",
		"ctrl+a":       "+Control_L +a -a -Control_L",
		"Ctrl+A":       "+Control_L +a -a -Control_L",
		"ctrl+-":       "+Control_L +minus -minus -Control_L",
		"ctrl++":       "+Control_L +Shift_L +plus -plus -Shift_L -Control_L",
		"Page_Down f5": "+Next -Next +F5 -F5",
		"ctrl+é":       "+Control_L +eacute -eacute -Control_L",
	} {
		e.key(t, key)
		e.expect(t, want)
	}
	e.act(t, args{"action": "key", "key": "tab", "steps": 2, "modifiers": []string{"ctrl"}})
	e.expect(t, "+Control_L +Tab -Tab -Control_L +Control_L +Tab -Tab -Control_L")
	e.act(t, args{"action": "hold_key", "key": "shift", "ms": 30})
	e.expect(t, "+Shift_L -Shift_L")
}

func TestBadActionsSendNothing(t *testing.T) {
	e := sharedDesk(t).events(t)
	at := e.Centre()
	e.act(t, args{"action": "move", "x": at.X, "y": at.Y})
	for _, bad := range []args{
		{"action": "key", "key": "nosuchkey"},
		{"action": "key", "key": "a ctrl+nosuchkey"},
		{"action": "key", "key": "ctrl+"},
		{"action": "key", "key": "a", "x": 1, "y": 1},
		{"action": "key"},
		{"action": "hold_key", "key": "a"},
		{"action": "click", "x": 5000, "y": 500},
		{"action": "click", "x": 1280, "y": 0},
		{"action": "click", "x": -1, "y": 0},
		{"action": "click", "x": 10},
		{"action": "click", "x": 10, "y": 10, "ref": "e1"},
		{"action": "click", "x": 10, "y": 10, "modifiers": []string{"hyperdrive"}},
		{"action": "click", "text": "hello"},
		{"action": "drag", "x": 10, "y": 10, "toX": 10, "toY": 9000},
		{"action": "scroll", "steps": 3},
		{"action": "move"},
		{"action": "type"},
		{"action": "type", "text": "a\x1bb"},
		{"action": "dance"},
	} {
		e.agent.Refused(t, "invalid_argument", "desktop_action", bad)
	}
	e.agent.Refused(t, "too_large", "desktop_action", args{"action": "type", "text": strings.Repeat("a", 100_001)})
	if now := e.pointer(t); now != at {
		t.Errorf("the pointer went from %v to %v", at, now)
	}
	e.key(t, "z")
	e.expect(t, "+z -z")
}

func TestButtonsAndWheel(t *testing.T) {
	e := sharedDesk(t).events(t)
	at := e.Centre()
	// The second click finds the pointer already there, so no motion event comes for anything to wait on.
	for range 2 {
		if clicked := e.click(t, at); !clicked.Settled {
			t.Errorf("a click that draws nothing did not settle: %s", clicked.result.Text)
		}
		e.expect(t, "+button1 -button1")
	}
	for _, c := range []struct {
		action args
		want   string
	}{
		{args{"action": "scroll", "direction": "down", "steps": 3}, "+button5 -button5 +button5 -button5 +button5 -button5"},
		{args{"action": "scroll", "direction": "left", "steps": 1}, "+button6 -button6"},
		{args{"action": "click", "button": "right", "clicks": 2}, "+button3 -button3 +button3 -button3"},
		{args{"action": "click", "modifiers": []string{"shift"}}, "+Shift_L +button1 -button1 -Shift_L"},
		{args{"action": "mouse_down", "button": "middle"}, "+button2"},
		{args{"action": "mouse_up", "button": "middle"}, "-button2"},
	} {
		e.act(t, c.action)
		e.expect(t, c.want)
	}
}

func TestNothingStaysHeld(t *testing.T) {
	e := sharedDesk(t).events(t)
	at := e.Centre()
	e.act(t, args{"action": "mouse_down", "x": at.X, "y": at.Y})
	e.agent.Must(t, "control_release", nil)
	e.expect(t, "+button1 -button1")

	hold := func(agent *harness.Agent) <-chan harness.Result {
		ended := make(chan harness.Result, 1)
		go func() {
			result, _ := agent.Try(context.Background(), "desktop_action", args{"action": "hold_key", "key": "ctrl", "ms": 50_000})
			ended <- result
		}()
		e.expect(t, "+Control_L")
		return ended
	}
	// A client dies with Ctrl down.
	connection := e.Grant(t, "work")
	bridge := connection.Bridge(t)
	ended := hold(connection.ConnectOver(t, &mcp.CommandTransport{Command: bridge}))
	if err := bridge.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	<-ended
	e.expect(t, "-Control_L")
	harness.Eventually(t, "the lease", func() bool {
		return e.agent.Call(t, "desktop_action", args{"action": "type", "text": "a"}).Error != "computer_busy"
	})
	e.expect(t, "+a -a")

	// The owner takes over from one that holds it.
	ended = hold(e.agent)
	e.Must(t, "call", "desktop_action", `{"action": "type", "text": "b"}`, "--take")
	if result := <-ended; result.Error == "" {
		t.Errorf("the interrupted action reported %s", result.Text)
	}
	e.expect(t, "-Control_L +b -b")
	e.Must(t, "call", "control_release")
}

func TestBatch(t *testing.T) {
	e := sharedDesk(t).events(t)
	key := func(name string) args { return args{"action": "key", "key": name} }
	var batch struct {
		Ran     int
		Results []effect
	}
	refused := e.agent.Refused(t, "invalid_argument", "desktop_batch", args{"actions": []args{key("a"), key("nosuchkey")}})
	if !strings.Contains(refused.Message, "action 2 of 2") {
		t.Errorf("the refusal does not name the action: %s", refused.Text)
	}
	failed := e.agent.Refused(t, "not_found", "desktop_batch",
		args{"actions": []args{key("b"), key("c"), {"action": "focus_window", "window": "no such window"}, key("d")}})
	if failed.Decode(t, &batch); batch.Ran != 2 || len(batch.Results) != 2 || failed.Image == nil {
		t.Errorf("want two actions run and the screen, got %s", failed.Text)
	}
	e.expect(t, "+b -b +c -c")

	// The window moves in the first step only, and the one image comes at the end.
	bar := image.Pt(e.Centre().X, e.Box.Y-10)
	moved := e.agent.Must(t, "desktop_batch", args{"actions": []args{
		{"action": "drag", "x": bar.X, "y": bar.Y, "toX": bar.X + 80, "toY": bar.Y + 60},
		{"action": "clipboard_write", "text": "kept"}, {"action": "clipboard_read"},
	}})
	if moved.Decode(t, &batch); batch.Ran != 3 || batch.Results[2].Text != "kept" || len(moved.Raw.Content) != 2 {
		t.Errorf("want three actions run and one image, got %s", moved.Text)
	}
	if now := e.agent.Windows(t)[0]; now.Centre() != e.Centre().Add(image.Pt(80, 60)) {
		t.Errorf("a drag by (80, 60) took the window from %v to %v", e.Box, now.Box)
	}
}

func TestFocusWindow(t *testing.T) {
	d := sharedDesk(t)
	var windows []harness.Window
	for _, title := range []string{"Report draft", "Report final"} {
		windows = append(windows, d.Launch(t, d.agent, title, fmt.Sprintf("exec xterm -T %q -e cat", title)))
	}
	for code, name := range map[string]string{"ambiguous": "report", "not_found": "invoice"} {
		refused := d.agent.Refused(t, code, "desktop_action", args{"action": "focus_window", "window": name})
		if !strings.Contains(refused.Message, "Report draft") || !strings.Contains(refused.Message, "Report final") {
			t.Errorf("the candidates are not listed: %s", refused.Text)
		}
	}
	for i, name := range []string{"DRAFT", fmt.Sprint(windows[1].ID)} {
		focused := d.act(t, args{"action": "focus_window", "window": name})
		if front := d.agent.Windows(t)[0]; !focused.Changed || focused.Window.ID != windows[i].ID || front.ID != windows[i].ID || !front.Active {
			t.Errorf("focusing %q gave %s, with %+v in front", name, focused.result.Text, front)
		}
	}
}

func TestClipboard(t *testing.T) {
	d := sharedDesk(t)
	const text = "测试 Привет"
	d.act(t, args{"action": "clipboard_write", "text": text})
	d.Launch(t, d.agent, "Mousepad", "exec mousepad --disable-server")
	d.key(t, "ctrl+v ctrl+v ctrl+a")
	harness.Eventually(t, "the pasted text to be copied back", func() bool {
		d.key(t, "ctrl+a ctrl+c")
		return d.act(t, args{"action": "clipboard_read"}).Text == text+text
	})

	// This is several X requests long, and xclip hands it back in parts.
	large := strings.Repeat(text+"\n", 150_000)
	d.act(t, args{"action": "clipboard_write", "text": large})
	if got := d.Must(t, "exec", "--", "sh", "-c", "xclip -o -selection clipboard | tee /tmp/large"); got != large {
		t.Errorf("another program read %d bytes of %d", len(got), len(large))
	}
	d.Sh(t, "(echo start; cat /tmp/large) | xclip -selection clipboard >/dev/null 2>&1")
	var read effect
	harness.Eventually(t, "xclip's text", func() bool {
		read = d.act(t, args{"action": "clipboard_read"})
		return strings.HasPrefix(read.Text, "start\n")
	})
	if !strings.HasPrefix("start\n"+large, read.Text) || !strings.Contains(read.Note, fmt.Sprint(len(large)+len("start\n"))) {
		t.Errorf("got %d bytes and the note %q", len(read.Text), read.Note)
	}
	d.act(t, args{"action": "clipboard_write", "text": ""})
	if read = d.act(t, args{"action": "clipboard_read"}); read.Text != "" {
		t.Errorf("the cleared clipboard holds %.50q", read.Text)
	}
}
