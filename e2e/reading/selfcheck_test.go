package reading

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

type check struct{ Name, Status, Detail, Action, Fix string }

func (d desk) selfCheck() (result string, checks map[string]check) {
	var health struct {
		Result string
		Checks []check
	}
	d.agent.Must(d, "computer_selfcheck", nil).Decode(d, &health)
	checks = map[string]check{}
	for _, c := range health.Checks {
		checks[c.Name] = c
	}
	return health.Result, checks
}

func TestSelfCheckLeavesAHealthyDesktopAlone(t *testing.T) {
	d := sit(t)
	d.openForm()
	d.act(args{"action": "type", "ref": d.find(`textbox "Full name"`).ref, "text": "Ada"})
	state := func() string {
		var info struct{ Pointer struct{ X, Y int } }
		d.agent.Must(t, "computer_info", nil).Decode(t, &info)
		return fmt.Sprint(info, d.read(nil))
	}
	before := state()
	result, checks := d.selfCheck()
	// A loaded machine can make a part so slow that it is tried again.
	if want := []string{"accessibility", "audit", "browser", "capture", "gate", "input", "ocr", "windows"}; result == "failed" || !slices.Equal(slices.Sorted(maps.Keys(checks)), want) {
		t.Errorf("%s: %+v", result, checks)
	}
	d.has(checks["accessibility"].Detail, "Order form")
	if after := state(); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestSelfCheckRestartsWhatIsBroken(t *testing.T) {
	m := harness.NewCatalog(t).Start(t, "broken")
	d := desk{t, m, m.Agent(t)}
	d.open("about:blank")
	d.openForm()
	d.find(`textbox "Full name"`)
	d.read(args{"source": "ocr"})
	// All of these are the guest's own programs. The window manager hangs on a configuration that is a pipe.
	m.Sh(t, `kill -STOP $(pidof at-spi2-registryd tesseract) $(pgrep -o -x chromium)
		mkdir -p ~/.config/openbox && cd ~/.config/openbox && mkfifo rc.xml && kill -USR2 $(pidof openbox)
		exec 3>rc.xml; rm rc.xml; sleep 600 >/dev/null 2>&1 &`)
	m.Must(t, "exec", "--", "python3", "-c", holdControl)
	result, checks := d.selfCheck()
	for _, name := range []string{"input", "windows", "accessibility", "ocr", "browser"} {
		if c := checks[name]; c.Status != "repaired" || c.Action == "" || result != "repaired" {
			t.Errorf("%s: %s: %+v", name, result, c)
		}
	}
	d.act(args{"action": "focus_window", "window": "Order form"})
	d.act(args{"action": "type", "ref": d.find(`textbox "Full name"`).ref, "text": "Ada"})
	d.find(`textbox "Full name" = "Ada"`)

	m.Sh(t, `kill -STOP $(pgrep -f 'config-file=.*[a]ccessibility')`)
	m.Must(t, "exec", "--root", "--", "sh", "-c", "rm /usr/share/tesseract-ocr/*/tessdata/ara.traineddata")
	result, checks = d.selfCheck()
	d.has(checks["accessibility"].Action, "resumed dbus-daemon")
	d.has(checks["ocr"].Fix, "--apt tesseract-ocr-ara")
	if result != "failed" || checks["accessibility"].Status != "repaired" || checks["ocr"].Status != "failed" {
		t.Errorf("%s: %+v", result, checks)
	}
}

// holdControl presses Control behind the agent's back, and leaves it down.
const holdControl = `
import ctypes
x, test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
x.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
test.XTestFakeKeyEvent(display, x.XKeysymToKeycode(display, 0xffe3), 1, 0)
x.XSync(display, 0)
`
