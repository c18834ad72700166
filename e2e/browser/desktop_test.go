package browser

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestPointsAreWhereThingsAreDrawn(t *testing.T) {
	const button = `<button style="background:#01fe01;border:0;width:14px;height:14px;padding:0" aria-label=Dot></button>`
	v := open(t, crossOrigin, "inner.html", `<p style="margin:70px">`+button)
	check := func() {
		harness.Eventually(t, "the outline's point to be on the button", func() bool {
			_, at := v.line(`button "Dot"`)
			off := at.Sub(v.Spot(t, 0x01fe01))
			return max(off.X, -off.X, off.Y, -off.Y) <= 2
		})
	}
	check()
	v.Must(t, "desktop_action", args{"action": "key", "key": "ctrl+plus ctrl+plus"})
	defer v.Must(t, "desktop_action", args{"action": "key", "key": "ctrl+0"})
	harness.Eventually(t, "the zoom", func() bool { return v.do("evaluate", args{"script": "devicePixelRatio"}).Value == 1.25 })
	check()
	v.has(v.do("click", args{"ref": v.ref(`button "Dot"`)}).changed(), "focused")
}

func TestADesktopClickWaitsForThePagesRequestAndTimer(t *testing.T) {
	v := open(t, `<button onclick="fetch('/?delay=300').then(() => setTimeout(() => document.body.style.background = '#02fe02', 200))">Load</button>`)
	harness.Eventually(t, "a settled click", func() bool {
		v.do("reload", args{"screenshot": true})
		r := v.Must(t, "desktop_action", args{"action": "click", "ref": v.ref(`button "Load"`)})
		var result struct{ Settled bool }
		if r.Decode(t, &result); result.Settled && harness.Find(r.Picture(t), 0x02fe02).Empty() {
			t.Fatal("the click settled before its effect showed")
		}
		return result.Settled
	})
}

func TestAClickByRefIsNotSpentOnTheFindBar(t *testing.T) {
	v := open(t, `<button style="position:fixed;top:8px;right:300px" onclick="this.textContent = 'Clicked'">Under</button>`)
	click := args{"action": "click", "ref": v.ref(`button "Under"`)}
	v.Must(t, "desktop_action", args{"action": "key", "key": "ctrl+f"})
	v.Must(t, "desktop_action", args{"action": "type", "text": "absent", "waitFor": "absent"}) // OCR reads it beside a caret.
	v.has(v.Refused(t, "target_covered", "desktop_action", click).Message, "find bar")
	v.Must(t, "desktop_action", args{"action": "key", "key": "escape"})
	click["waitFor"] = "Clicked"
	v.Must(t, "desktop_action", click)
}

func TestAForgottenTextEmptiesNoField(t *testing.T) {
	v := open(t, `<input id=field value=kept>`)
	v.refused("invalid_argument", "fill", args{"selector": "#field"})
	v.equal(v.do("evaluate", args{"script": "field.value"}).Value, "kept")
	v.equal(v.do("fill", args{"selector": "#field", "text": ""}).Value, "")
}

func TestLaunchersUseTheOneBrowser(t *testing.T) {
	v := open(t, "", "linked.html", "<title>Linked</title>", "a file.html", "<title>Filed</title>")
	for title, command := range map[string]string{
		"Linked": "xdg-open " + v.site.URL + "/linked.html", "Filed": "cd " + v.site.Dir + " && chromium --new-window 'a file.html'",
	} {
		v.computer.Sh(t, command)
		harness.Eventually(t, title, func() bool { return strings.Contains(v.outline(nil), `title: "`+title) })
		v.do("close_tab", args{})
	}
	v.has(v.computer.Sh(t, "chromium --headless --dump-dom "+v.site.URL+"/linked.html 2>/dev/null"), "<title>Linked")
	v.equal(len(v.Windows(t)), 1)
}

func TestRenderersAreSandboxedAndHoldLargeCanvases(t *testing.T) {
	v := open(t, `<canvas id=c width=4000 height=4000></canvas><script>const pen = c.getContext("2d"); pen.fillStyle = "#03fe03"; pen.fillRect(0, 0, 4000, 4000)</script>`)
	for range 3 {
		v.do("new_tab", args{"url": v.site.URL})
	}
	for range 3 {
		v.Spot(t, 0x03fe03)
		v.do("close_tab", args{})
		v.equal(v.do("evaluate", args{"script": "pen.getImageData(3999, 3999, 1, 1).data[1]"}).Value, 254.0)
	}
	v.has(v.do("navigate", args{"url": "chrome://sandbox"}).Outline, "You are adequately sandboxed")
}

func TestTheBrowserComesBackWithItsLogins(t *testing.T) {
	v := open(t, `<button onclick="document.cookie = 'session=' + location.hash.slice(1); localStorage.token = 'kept'">Log in</button>`)
	logIn := func(name string) string {
		v.do("navigate", args{"url": v.site.URL + "/#" + name})
		ref := v.ref(`button "Log in"`)
		v.do("click", args{"ref": ref})
		return ref
	}
	who := func() any {
		v.do("navigate", args{"url": v.site.URL})
		return v.do("evaluate", args{"script": "document.cookie + ' ' + localStorage.token"}).Value
	}
	ref := logIn("ada")
	v.computer.Must(t, "restart")
	v.site.Listen(t)
	v.equal(who(), "session=ada kept")
	v.outline(nil)
	v.refused("stale_ref", "click", args{"ref": ref})

	logIn("bo")
	harness.Eventually(t, "the login to be saved", func() bool {
		return v.computer.Run("exec", "--", "grep", "-q", `"bo"`, "/home/user/.config/chromium/computer-cookies.json").Status == 0
	})
	v.Must(t, "desktop_action", args{"action": "key", "key": "ctrl+shift+w"})
	harness.Eventually(t, "the browser to close", func() bool { return strings.Contains(v.outline(nil), "not running") })
	v.equal(who(), "session=bo kept")
}
