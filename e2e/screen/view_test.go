package screen

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func bothModes(t *testing.T, d *desk) {
	v := d.view()
	d.eval(`field.value = "Lossless means every pixel"`)
	d.light(0x10c060)
	v.shows("lossless", d.lamp, 0x10c060)
	harness.Eventually(t, "the canvas to equal a screenshot", func() bool {
		_, encoded, _ := strings.Cut(v.Text(`document.querySelector(".screen-picture canvas").toDataURL()`), ",")
		shown, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
		must(t, err)
		return samePixels(shown, d.agent.Must(t, "desktop_screenshot", nil).Picture(t))
	})

	v.Eval(`fetch("/v1/computers/-/thumbnail?width=320", {headers: {Authorization: "Bearer " + `+tab.Quote(d.signIn())+`}})
	  .then(r => r.blob()).then(createImageBitmap).then(picture => { window.thumbnail = picture })`, nil)
	v.Until("thumbnail.width === 320 && thumbnail.height === 200 && " + colourNear("thumbnail", d.lamp.Div(4), 0x10c060, 0))

	v.Click("Video")
	v.shows("video", d.lamp, 0x10c060)
	v.shows("video", d.pad, padColour)
	d.light(0xf0a010)
	v.shows("video", d.lamp, 0xf0a010)

	v.Click("Lossless")
	d.light(0x123456)
	v.shows("lossless", d.lamp, 0x123456)
	harness.Eventually(t, "the encoder to end", func() bool { return d.encoders() == "0" })
}

func samePixels(a, b image.Image) bool {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if harness.ColourAt(a, image.Pt(x, y)) != harness.ColourAt(b, image.Pt(x, y)) {
				return false
			}
		}
	}
	return a.Bounds() == b.Bounds()
}

func fallsBack(_ *testing.T, d *desk) {
	v := d.view()
	// Without the daemon's address the connection never comes up, as behind a proxy that passes only HTTP.
	v.Eval(`(set => { RTCPeerConnection.prototype.setRemoteDescription = function (answer) {
	  return set.call(this, {type: answer.type, sdp: answer.sdp.replace(/^a=candidate.*\r\n/gm, "")})
	} })(RTCPeerConnection.prototype.setRemoteDescription)`, nil)
	v.Click("Video")
	v.Sees("Showing lossless")
	d.light(0x654321)
	v.shows("lossless", d.lamp, 0x654321)
}

func slowLink(_ *testing.T, d *desk) {
	v := d.view()
	v.Call("Network.enable", nil)
	v.Call("Network.emulateNetworkConditions", tab.Params{"offline": false, "latency": 20, "downloadThroughput": 2 << 20, "uploadThroughput": 2 << 20})
	v.Reload()
	v.inMode("lossless")
	d.eval("playing = true")
	v.shows("video", d.pad, padColour)
	d.eval("playing = false")
	v.shows("lossless", d.pad, padColour)
}

func hiddenAndDropped(t *testing.T, d *desk) {
	v := d.view()
	v.spyOnSockets()
	hide := func(hidden bool) {
		v.Eval(fmt.Sprintf(`(Object.defineProperty(document, "hidden", {value: %t, configurable: true}), document.dispatchEvent(new Event("visibilitychange")))`, hidden), nil)
	}
	v.Click("Video")
	v.inMode("video")
	hide(true)
	harness.Eventually(t, "the encoder to end", func() bool { return d.encoders() == "0" })
	v.Click("Lossless")
	v.Eval("patches = 0", nil)
	d.light(0x00a0a0)
	d.agent.Spot(t, 0x00a0a0)
	if sent := v.Text("String(patches)"); sent != "0" {
		t.Fatalf("a hidden tab got %s patches", sent)
	}
	hide(false)
	v.shows("lossless", d.lamp, 0x00a0a0)

	v.Eval("socket.close()", nil)
	d.light(0xa000a0)
	v.shows("lossless", d.lamp, 0xa000a0)
}

func stalledViewer(t *testing.T, d *desk) {
	stalled, lively := d.connect(), d.view()
	lively.Click("Lossless")
	stalled.send(harness.Args{"type": "watch", "watch": 1, "mode": "lossless"})
	d.eval("playing = true")
	for rgb := uint32(0x400000); rgb < 0x400008; rgb++ {
		d.light(rgb)
		lively.shows("lossless", d.lamp, rgb)
	}
	d.eval("playing = false")

	// Two pictures were on their way to the stalled one, and the next that it gets is the newest.
	stalled.picture()
	stalled.picture()
	stalled.send(harness.Args{"type": "shown", "watch": 1})
	for _, patch := range stalled.picture() {
		if d.lamp.In(patch.box) {
			strips, err := png.Decode(bytes.NewReader(patch.data))
			must(t, err)
			if got := harness.ColourAt(strips, d.lamp.Sub(patch.box.Min)); got != 0x400007 {
				t.Fatalf("the stalled viewer's next picture has the lamp at #%06x, not the newest", got)
			}
			return
		}
	}
	t.Fatal("the stalled viewer's next picture lacks the lamp")
}

func marks(t *testing.T, d *desk) {
	v := d.view()
	covers := func(selector string, at image.Point) {
		p := v.place(at)
		v.Until(fmt.Sprintf(`(b => b && b.left <= %[2]f + 2 && %[2]f - 2 <= b.right && b.top <= %[3]f + 2 && %[3]f - 2 <= b.bottom)(
		  document.querySelector(%[1]q)?.getBoundingClientRect())`, selector, p.X, p.Y))
	}
	const shape = `document.querySelector(".screen-cursor").src`
	d.agent.Must(t, "desktop_action", harness.Args{"action": "click", "x": d.lamp.X, "y": d.lamp.Y})
	covers(".screen-click", d.lamp)
	covers(".screen-cursor", d.lamp)
	v.Sees("work-agent has control")
	arrow := v.Text(shape)
	d.agent.Must(t, "desktop_action", harness.Args{"action": "move", "x": d.pad.X, "y": d.pad.Y})
	covers(".screen-cursor", d.pad)
	v.Until(shape + " !== " + tab.Quote(arrow))
	d.agent.Must(t, "browser_action", harness.Args{"action": "click", "selector": "#field"})
	covers(".screen-click", d.field)
	d.agent.Must(t, "control_release", nil)
	v.Sees("Nobody has control")
}
