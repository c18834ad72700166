package screen

import (
	"context"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func (d *desk) agentTypes(text string) harness.Args {
	return harness.Args{"action": "type", "x": d.field.X, "y": d.field.Y, "text": text, "screenshot": false}
}

func takeover(t *testing.T, d *desk) {
	v := d.view()
	batch := make(chan harness.Result, 1)
	go func() {
		r, _ := d.agent.Try(context.Background(), "desktop_batch", harness.Args{"actions": []harness.Args{
			d.agentTypes("before "), {"action": "hold_key", "key": "shift", "ms": 45000}, d.agentTypes("after"),
		}})
		batch <- r
	}()
	harness.Eventually(t, "the batch's first step", func() bool {
		return strings.Contains(d.agent.Must(t, "browser_snapshot", nil).Text, "before")
	})
	v.take()
	if r := <-batch; r.Error != "computer_busy" {
		t.Fatalf("the batch gave %s", r.Text)
	}
	d.agent.Refused(t, "computer_busy", "desktop_action", d.agentTypes("meanwhile"))
	v.write("canary7")
	d.holds("field.value", "before canary7")

	// Another window takes over, and this one is told.
	other := d.connect()
	other.send(harness.Args{"type": "take"})
	v.Sees("You have control in another window")
	v.take()
	_ = other.Close()

	v.press("Escape", "Escape", shift)
	v.Until(`document.activeElement.innerText === "Release"`)
	v.Keys("\r")
	v.Sees("Nobody has control")
	d.agent.Must(t, "desktop_action", d.agentTypes(" again"))
	d.agent.Must(t, "control_release", nil)
	d.holds("field.value", "before canary7 again")
	if log := d.Must(t, "activity", "--json"); !strings.Contains(log, "take_control") || !strings.Contains(log, "release_control") || strings.Contains(log, "canary") {
		t.Fatalf("the log should have the takeover and no keys:\n%s", log)
	}
}

func viewOnly(t *testing.T, d *desk) {
	d.eval("field.focus()")
	s := d.connect()
	s.input(harness.Args{"kind": "text", "text": "refused"})
	if s.notice("control").Held {
		t.Fatal("input gave control")
	}
	s.send(harness.Args{"type": "take"})
	s.input(harness.Args{"kind": "keyDown", "key": "NoSuchKey"})
	s.notice("problem")
	s.input(harness.Args{"kind": "text", "text": "allowed"})
	s.send(harness.Args{"type": "release"})
	s.input(harness.Args{"kind": "text", "text": "refused"})
	s.send(harness.Args{"type": "take"})
	s.input(harness.Args{"kind": "text", "text": "!"})
	d.holds("field.value", "allowed!")
}

func stuckModifier(t *testing.T, d *desk) {
	v := d.view()
	v.spyOnSockets()
	v.take()
	v.click(d.field, "left", 0)
	v.key("keyDown", "Control", "ControlLeft", ctrl)
	d.holds("control", "true")
	v.Eval("document.activeElement.blur()", nil)
	d.holds("control", "false")

	v.Click("Type")
	v.key("keyDown", "Control", "ControlLeft", ctrl)
	d.holds("control", "true")
	v.Eval("socket.close()", nil)
	harness.Eventually(t, "control to end with the viewer", func() bool { return d.holder() == "" })
	d.agent.Must(t, "desktop_action", harness.Args{"action": "type", "text": "a"})
	d.agent.Must(t, "control_release", nil)
	d.holds("field.value", "a")
}

func layouts(_ *testing.T, d *desk) {
	v := d.view()
	v.take()
	v.click(d.field, "left", 0)
	// German, with Shift where the computer's layout has none and the other way round.
	v.press("z", "KeyY", 0)
	v.press("/", "Digit7", shift)
	v.press("#", "Backslash", 0)
	v.press("Ö", "Semicolon", shift)
	v.press("€", "KeyE", 0)
	// French digits, Caps Lock, and Russian.
	v.press("1", "Digit1", shift)
	v.press("Q", "KeyA", 0)
	v.press("ж", "Semicolon", 0)
	v.press("x", "KeyX", 0)
	v.press("Backspace", "Backspace", 0)
	compose := func(text string, steps ...string) {
		for _, step := range steps {
			v.Call("Input.imeSetComposition", tab.Params{"text": step, "selectionStart": 1, "selectionEnd": 1})
		}
		v.Call("Input.insertText", tab.Params{"text": text})
	}
	v.press("Dead", "Equal", 0)
	compose("é", "´")
	compose("测试", "c", "ce", "ceshi")
	compose("🙂")
	v.press("Enter", "Enter", 0)
	v.press(".", "Period", 0)
	d.holds("field.value", "z/#Ö€1Qжé测试🙂\n.")

	// Ctrl+A on a Russian keyboard.
	v.press("ф", "KeyA", ctrl)
	v.press("я", "KeyZ", 0)
	d.holds("field.value", "я")
}

func clipboard(t *testing.T, d *desk) {
	const text = "测试 Привет"
	v := d.view()
	v.Clipboard()
	v.Eval("navigator.clipboard.writeText("+tab.Quote(text)+")", nil)
	d.agent.Must(t, "desktop_action", harness.Args{"action": "clipboard_write", "text": "the computer's"})
	v.take()
	v.click(d.field, "left", 0)
	v.write("1 ")
	d.holds("field.value", "1 ")
	if inside := d.Sh(t, "xclip -o -selection clipboard"); inside != "the computer's" || v.Clipboard() != text {
		t.Fatalf("a clipboard crossed with no gesture: %q and %q", inside, v.Clipboard())
	}

	v.press("v", "KeyV", ctrl, "paste")
	d.holds("field.value", "1 "+text)
	v.press("a", "KeyA", ctrl)
	v.press("c", "KeyC", ctrl)
	harness.Eventually(t, "the copy to arrive", func() bool { return v.Clipboard() == "1 "+text })

	v.Click("Clipboard")
	v.Click("Get from computer")
	v.Until(`document.querySelector("dialog textarea").value === ` + tab.Quote("1 "+text))
	v.Fill("Text", "مرحبا\nline")
	v.Click("Send to computer")
	v.Click("Send keys")
	v.Click("Ctrl+V")
	d.holds("field.value", "مرحبا\nline")
}

func pointer(_ *testing.T, d *desk) {
	v := d.view()
	v.take()
	v.click(d.pad, "left", shift)
	v.click(d.pad, "right", 0)
	v.click(d.pad, "middle", 0)
	p := v.place(d.pad)
	v.Call("Input.dispatchMouseEvent", tab.Params{"type": "mouseWheel", "x": p.X, "y": p.Y, "deltaX": 0, "deltaY": -100})
	d.holds("events", "shift+mousedown0,shift+mouseup0,mousedown2,mouseup2,mousedown1,mouseup1,wheel-1")

	v.Click("Full screen")
	v.Until(`document.fullscreenElement && document.querySelector(".screen-picture").clientWidth > 1280`)
	v.Click("Leave full screen")

	v.Resize(390, 844)
	v.Call("Emulation.setTouchEmulationEnabled", tab.Params{"enabled": true, "maxTouchPoints": 2})
	v.Until("document.documentElement.scrollWidth <= 390 && innerWidth === 390")
	var clock time.Time
	touch := func(step string, at ...image.Point) {
		points := []any{}
		for _, point := range at {
			p := v.place(point)
			points = append(points, tab.Params{"x": p.X, "y": p.Y})
		}
		// The page times a press by its events, so a slow machine does not turn a tap into a long one.
		v.Call("Input.dispatchTouchEvent", tab.Params{"type": step, "touchPoints": points, "timestamp": float64(clock.UnixMilli()) / 1000})
	}
	gesture := func(want string, held time.Duration, path ...image.Point) {
		d.eval("events = []")
		clock = time.Now()
		touch("touchStart", d.pad)
		clock = clock.Add(held)
		for _, at := range path {
			touch("touchMove", at)
		}
		touch("touchEnd")
		d.holds("[...new Set(events)]", want)
	}
	gesture("mousedown0,mouseup0", 0)
	gesture("mousedown2,mouseup2", time.Second)
	gesture("wheel-1", 0, d.pad.Add(image.Pt(0, 150)), d.pad.Add(image.Pt(0, 300)))
	gesture("mousedown0,mouseup0", time.Second, d.pad.Add(image.Pt(100, 0)))
}
