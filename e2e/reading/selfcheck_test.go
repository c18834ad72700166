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
	d.Logf("%+v", health)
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
	// The guest's own programs, in its own process namespace.
	m.Sh(t, `kill -STOP $(pidof openbox at-spi2-registryd tesseract) $(pgrep -o -x chromium)`)
	result, checks := d.selfCheck()
	for _, name := range []string{"windows", "accessibility", "ocr", "browser"} {
		if c := checks[name]; c.Status != "repaired" || c.Action == "" || result != "repaired" {
			t.Errorf("%s: %+v", result, c)
		}
	}
	d.act(args{"action": "focus_window", "window": "Order form"})
	d.click(`checkbox "I agree"`)
	d.find(`checkbox "I agree" focused checked`)

	m.Sh(t, `kill -STOP $(pidof Xvfb)`)
	m.Must(t, "exec", "--root", "--", "sh", "-c", "rm /usr/share/tesseract-ocr/*/tessdata/eng.traineddata")
	m.Sh(t, `kill $(pidof tesseract)`)
	result, checks = d.selfCheck()
	d.has(checks["capture"].Action, "resumed Xvfb")
	if c := checks["ocr"]; result != "failed" || checks["capture"].Status != "repaired" || c.Status != "failed" || c.Fix == "" {
		t.Errorf("%s: %+v", result, checks)
	}
}
