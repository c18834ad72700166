package screen

import (
	"encoding/json"
	"fmt"
	"image"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The colours by which the parts of deskPage are found.
const (
	lampColour  = 0xe02040
	padColour   = 0x2040e0
	fieldColour = 0xfefef0
)

// deskPage has a lamp that tests recolour, a pad that notes the pointer's events, a field, and a film of noise.
const deskPage = `<title>Desk</title>
<style>body{margin:0} div,textarea{float:left;width:300px;height:160px;border:0;padding:0} canvas{width:100%;height:400px}</style>
<div id=lamp style="background:#e02040"></div><div id=pad style="background:#2040e0;cursor:crosshair"></div>
<textarea id=field style="background:#fefef0;font-size:20px" spellcheck=false></textarea><canvas id=film width=800 height=300></canvas>
<script>
var events = [], playing = false, control = false
for (const type of ["mousedown", "mouseup", "wheel"])
  pad.addEventListener(type, e => { e.preventDefault(); events.push((e.shiftKey ? "shift+" : "") + type + (e.deltaY ? Math.sign(e.deltaY) : e.button)) })
pad.oncontextmenu = () => false
onkeydown = onkeyup = e => { control = e.ctrlKey }
const pen = film.getContext("2d"), noise = pen.createImageData(900, 400)
noise.data.forEach((_, i, all) => { all[i] = i % 4 == 3 ? 255 : 256 * Math.random() })
setInterval(() => playing && pen.putImageData(noise, -100 * Math.random(), -100 * Math.random()), 50)
</script>`

// desk is a computer that shows deskPage, and an agent that has no lease yet.
type desk struct {
	*harness.Computer
	t                *testing.T
	agent            *harness.Agent
	lamp, pad, field image.Point
}

func openDesk(t *testing.T) *desk {
	d := &desk{Computer: harness.Shared(t), t: t}
	d.agent = d.Agent(t)
	d.Launch(t, d.agent, "Desk", "xdg-open "+d.Serve(t, map[string]string{"index.html": deskPage}).URL)
	d.lamp, d.pad, d.field = d.agent.Spot(t, lampColour), d.agent.Spot(t, padColour), d.agent.Spot(t, fieldColour)
	return d
}

// run is a subtest that starts with the page as it was at first, and the lease free.
func (d desk) run(name string, test func(*testing.T, *desk)) {
	d.t.Run(name, func(t *testing.T) {
		d.t = t
		harness.Eventually(t, "control to be free", func() bool { return d.holder() == "" })
		d.eval(`field.value = "", events = [], playing = false, pen.reset(), lamp.style.background = "#e02040"`)
		test(t, &d)
	})
}

// eval runs a script in the computer's page, as the owner, and returns its value as text.
func (d *desk) eval(script string) string {
	d.t.Helper()
	var result struct{ Content []struct{ Text string } }
	d.JSON(d.t, &result, "call", "browser_action", tab.Quote(harness.Args{"action": "evaluate", "script": "String((" + script + "))"}))
	var answer struct{ Value string }
	must(d.t, json.Unmarshal([]byte(result.Content[0].Text), &answer))
	return answer.Value
}

// holds waits until a script in the computer's page gives the text.
func (d *desk) holds(script, want string) {
	d.t.Helper()
	var got string
	defer func() {
		if got != want {
			d.t.Logf("it is %q", got)
		}
	}()
	harness.Eventually(d.t, fmt.Sprintf("%s to be %q", script, want), func() bool { got = d.eval(script); return got == want })
}

func (d *desk) light(rgb uint32) { d.eval(fmt.Sprintf(`lamp.style.background = "#%06x"`, rgb)) }

func (d *desk) holder() string {
	var status struct{ Lease struct{ Holder string } }
	d.JSON(d.t, &status, "status")
	return status.Lease.Holder
}

func (d *desk) encoders() string { return d.Sh(d.t, "pgrep -c vpxenc || true") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// viewer is the console's Screen page.
type viewer struct{ *tab.Tab }

func (d *desk) view() viewer {
	v := viewer{tab.Open(d.t, d.Computer, "")}
	v.inMode("lossless")
	return v
}

func (v viewer) inMode(mode string) {
	v.Until(`document.querySelector(".screen-picture[data-live=true]")?.dataset.mode === ` + tab.Quote(mode))
}

// colourNear is a script that compares a pixel of a canvas or a video with a colour.
func colourNear(source string, at image.Point, rgb uint32, tolerance int) string {
	return fmt.Sprintf(`(source => {
	  const pen = new OffscreenCanvas(1, 1).getContext("2d")
	  pen.drawImage(source, %d, %d, 1, 1, 0, 0, 1, 1)
	  const pixel = pen.getImageData(0, 0, 1, 1).data
	  return [16, 8, 0].every((shift, i) => Math.abs(pixel[i] - (0x%06x >> shift & 255)) <= %d)
	})(%s)`, at.X, at.Y, rgb, tolerance, source)
}

// lossy is how far a flat colour may be off after VP8.
const lossy = 8

func (v viewer) shows(mode string, at image.Point, rgb uint32) {
	v.inMode(mode)
	if mode == "video" {
		v.Until(colourNear(`document.querySelector(".screen-picture video")`, at, rgb, lossy))
	} else {
		v.Until(colourNear(`document.querySelector(".screen-picture canvas")`, at, rgb, 0))
	}
}

// place returns where the page shows a pixel of the computer.
func (v viewer) place(at image.Point) (p struct{ X, Y float64 }) {
	v.Eval(fmt.Sprintf(`(c => (b => ({x: b.x + %d.5 * b.width / c.width, y: b.y + %d.5 * b.height / c.height}))(c.getBoundingClientRect()))(
	  document.querySelector(".screen-picture canvas"))`, at.X, at.Y), &p)
	return p
}

func (v viewer) take() {
	v.Click("Take control")
	v.Sees("Agents wait until you release it")
}

// The bits of DevTools' modifiers.
const (
	alt = 1 << iota
	ctrl
	_
	shift
)

func (v viewer) click(at image.Point, button string, modifiers int) {
	p := v.place(at)
	for _, step := range []string{"mousePressed", "mouseReleased"} {
		v.Call("Input.dispatchMouseEvent", tab.Params{"type": step, "x": p.X, "y": p.Y, "button": button, "clickCount": 1, "modifiers": modifiers})
	}
}

// key sends half a keystroke, as a keyboard does whose key at code means key.
func (v viewer) key(step, key, code string, modifiers int, commands ...string) {
	event := tab.Params{"type": step, "key": key, "code": code, "modifiers": modifiers}
	if step == "keyDown" && len([]rune(key)) == 1 && modifiers&ctrl == 0 {
		event["text"] = key
	}
	if commands != nil {
		event["commands"] = commands
	}
	v.Call("Input.dispatchKeyEvent", event)
}

func (v viewer) press(key, code string, modifiers int, commands ...string) {
	v.key("keyDown", key, code, modifiers, commands...)
	v.key("keyUp", key, code, modifiers)
}

func (v viewer) write(text string) {
	for _, r := range text {
		v.press(string(r), "KeyA", 0)
	}
}

// spyOnSockets keeps the page's latest screen socket as `socket`, and counts the pictures on it.
func (v viewer) spyOnSockets() {
	v.Call("Page.addScriptToEvaluateOnNewDocument", tab.Params{"source": `
	  window.patches = 0
	  WebSocket = class extends WebSocket {
	    constructor(url, protocols) {
	      super(url, protocols)
	      if (!url.endsWith("/screen")) return
	      window.socket = this
	      this.addEventListener("message", e => { patches += typeof e.data != "string" })
	    }
	  }`})
	v.Reload()
	v.inMode("lossless")
}
