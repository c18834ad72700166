package desktop

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func characters(first rune, n int) string {
	runes := make([]rune, n)
	for i := range runes {
		runes[i] = first + rune(i)
	}
	return string(runes)
}

// typeEverything types hard texts under two layouts, the second with Caps Lock on. read returns what arrived and clears it.
func (d desk) typeEverything(t *testing.T, read func() string) {
	t.Helper()
	for _, layout := range []string{"us", "de"} {
		if layout == "de" {
			d.Sh(t, "setxkbmap de")
			d.key(t, "capslock")
			t.Cleanup(func() {
				d.key(t, "capslock")
				d.Sh(t, "setxkbmap us")
			})
		}
		for _, text := range []string{
			characters(' ', 95),
			"Grüße ÄÖÜ Привет Σς مرحبا हिन्दी ไทย 한글 €İı e\u0301 😀👍🏽👨\u200d👩\u200d👧",
			strings.Repeat("测试中文", 50),
			characters('一', 120), // More than the spare keys hold at once.
		} {
			d.act(t, args{"action": "type", "text": text, "screenshot": false})
			if got := read(); got != text {
				t.Errorf("under %s, typed\n%s\nand got\n%s", layout, text, got)
			}
		}
	}
}

func TestTypingInChromium(t *testing.T) {
	d := sharedDesk(t)
	site := d.page(t, `<textarea id=field style="background:#01fe01;width:600px;height:200px"></textarea>
		<input maxlength=5 style="background:#02fe02"><div id=keys tabindex=0 style="background:#03fe03;height:100px"></div><script>
		let pressed = ""
		// Chromium names no key for a character beyond U+FFFF, and reports its halves as key presses.
		keys.onkeydown = e => { if (e.key.length == 1 && e.key != "\0") pressed += e.key }
		keys.onkeypress = e => { if (e.charCode >> 11 == 27) pressed += String.fromCharCode(e.charCode) }
		onkeydown = e => { if (e.key == "F2") { post(field.value + pressed); field.value = pressed = "" } }</script>`)
	read := func() string {
		d.key(t, "F2")
		return d.take(t, site.Dir+"/posted", 1)
	}
	field := d.agent.Spot(t, 0x01fe01)
	t.Run("a field", func(t *testing.T) {
		d.click(t, field)
		d.typeEverything(t, read)
	})
	t.Run("a page that reads keys", func(t *testing.T) {
		d.click(t, d.agent.Spot(t, 0x03fe03))
		d.typeEverything(t, read)
	})
	t.Run("lines keep their order", func(t *testing.T) {
		text := "short\n" + strings.Repeat("a long line ", 9) + "\n\nÜber\r\nend"
		typed := d.act(t, args{"action": "type", "text": text, "x": field.X, "y": field.Y})
		if got := read(); got != strings.ReplaceAll(text, "\r", "") || typed.Verified == nil || !*typed.Verified {
			t.Errorf("got %q and %s", got, typed.result.Text)
		}
	})
	t.Run("a field that cuts the text", func(t *testing.T) {
		d.click(t, d.agent.Spot(t, 0x02fe02))
		if typed := d.act(t, args{"action": "type", "text": "12345678"}); typed.Verified == nil || *typed.Verified || typed.Note == "" {
			t.Errorf("got %s", typed.result.Text)
		}
	})
}

func TestTypingInGTK(t *testing.T) {
	d := sharedDesk(t)
	d.Launch(t, d.agent, "Mousepad", "exec mousepad --disable-server")
	d.rest(t)
	d.typeEverything(t, func() (text string) {
		d.act(t, args{"action": "clipboard_write", "text": ""})
		d.key(t, "ctrl+a ctrl+x")
		harness.Eventually(t, "the cut text", func() bool {
			text = d.act(t, args{"action": "clipboard_read"}).Text
			return text != ""
		})
		return text
	})
}

func TestTypingInTerminals(t *testing.T) {
	for name, command := range map[string]string{"xterm": "xterm -T Typing -e", "lxterminal": "lxterminal --no-remote -t Typing -e"} {
		t.Run(name, func(t *testing.T) {
			d := sharedDesk(t)
			file := d.Sh(t, "mktemp")
			d.Launch(t, d.agent, "Typing", "exec "+command+" tee -a "+file)
			d.rest(t)
			d.typeEverything(t, func() string {
				d.key(t, "enter")
				return d.take(t, file, 1)
			})
		})
	}
}

func TestTypingWithNoWindow(t *testing.T) {
	d := sharedDesk(t)
	harness.Eventually(t, "an empty desktop", func() bool { return len(d.agent.Windows(t)) == 0 })
	d.agent.Refused(t, "not_found", "desktop_action", args{"action": "type", "text": "hello"})
}
