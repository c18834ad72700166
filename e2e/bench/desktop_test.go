package bench

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// desktopPage is a page of text under a row of controls. Each click on the first two is counted in the lamp's
// colour, at once or after 150 ms of work. The third rewrites the whole page, and the fourth fills it with a photograph.
const desktopPage = `<title>Bench</title>
<style>body{margin:0;font:calc(100vw * 15 / 1280)/1.4 sans-serif} div,textarea{float:left;width:120px;height:60px} p{clear:both;margin:0 12px}
canvas{position:fixed;inset:0;width:100%;height:100%;z-index:-1}</style>
<div id=quick style="background:#01fe01"></div><div id=slow style="background:#02fe02"></div>
<div id=turn style="background:#03fe03"></div><div id=photo style="background:#04fe04"></div>
<div id=lamp style="background:#fe0000"></div><textarea id=field style="background:#05fe05;width:500px" spellcheck=false></textarea>
<p id=text></p><canvas id=picture width=1280 height=800 hidden></canvas>
<script>
let clicks = 0, seed = 1
const random = n => (seed = seed * 48271 % 2147483647) % n
const words = "the of and a to in is that it was for on are as with they be at one have this from or had by word but what some we can out other were all there when up use your how said an each which do their time if will way about many then them write would like so these long make thing see two has look more day could go come did number sound most people over know water than call first who may down side been now find".split(" ")
const count = () => { lamp.style.background = "rgb(254," + (++clicks >> 8) + "," + (clicks & 255) + ")" }
quick.onclick = count
slow.onclick = () => { for (const t = performance.now(); performance.now() - t < 150;); count() }
turn.onclick = () => {
  picture.hidden = true
  text.innerText = Array.from({length: 11}, () => Array.from({length: 71}, () => words[random(words.length)]).join(" ")).join("\n\n")
}
photo.onclick = () => {
  const pen = picture.getContext("2d"), pixels = pen.createImageData(1280, 800), phase = random(1000)
  pixels.data.forEach((_, i, all) => { all[i] = i % 4 == 3 ? 255 : 128 + 60 * Math.sin((i >> 2) % 1280 / (40 + i % 4 * 9) + phase) + 50 * Math.cos(i / 300000 + phase) + random(7) })
  pen.putImageData(pixels, 0, 0); picture.hidden = false; text.innerText = ""
}
turn.onclick()
onkeydown = e => { if (e.key == "F2") { fetch("/", {method: "POST", body: field.value}); field.value = "" } }
</script>`

// desk is a computer that shows desktopPage, with the peers installed beside it.
type desk struct {
	*harness.Computer
	agent                                 *harness.Agent
	site                                  *harness.Site
	quick, slow, turn, photo, field, lamp image.Point
	clicks                                uint32
}

func openDesk(b *testing.B, screen string) *desk {
	d := &desk{Computer: harness.NewCatalog(b).Start(b, "bench", "--screen", screen, "--apt", "xdotool", "--apt", "scrot")}
	d.agent, d.site = d.Agent(b), d.Serve(b, map[string]string{"index.html": desktopPage})
	d.Launch(b, d.agent, "Bench", "xdg-open "+d.site.URL)
	for colour, p := range map[uint32]*image.Point{0x01fe01: &d.quick, 0x02fe02: &d.slow, 0x03fe03: &d.turn, 0x04fe04: &d.photo, 0x05fe05: &d.field, 0xfe0000: &d.lamp} {
		*p = d.agent.Spot(b, colour)
	}
	// A browser goes on starting for a while after its first page shows.
	d.agent.Must(b, "desktop_action", harness.Args{"action": "wait", "ms": 3000})
	return d
}

func (d *desk) click(b *testing.B, at image.Point, screenshot bool) harness.Result {
	return d.agent.Must(b, "desktop_action", harness.Args{"action": "click", "x": at.X, "y": at.Y, "screenshot": screenshot})
}

// peer times a command inside the guest, so that it pays for no transport.
func (d *desk) peer(b *testing.B, into *times, command string) {
	micros, err := strconv.Atoi(d.Sh(b, `set -e; t=${EPOCHREALTIME/./}; `+command+`; echo $((${EPOCHREALTIME/./} - t))`))
	if err != nil {
		b.Fatal(err)
	}
	*into = append(*into, time.Duration(micros)*time.Microsecond)
}

const scrot = "scrot --overwrite /tmp/peer.png"

// screenshots times a screenshot after each click on a control.
func (d *desk) screenshots(b *testing.B, name string, n int, control image.Point) row {
	r := row{name: name, peer: "scrot"}
	var last harness.Result
	for range n {
		d.click(b, control, false)
		harness.Eventually(b, "the page to be drawn", func() bool {
			return strings.Contains(d.agent.Must(b, "desktop_action", harness.Args{"action": "wait", "ms": 0, "screenshot": false}).Text, `"settled":true`)
		})
		if control == d.quick {
			d.clicks++
		}
		earlier := last
		r.ours.add(func() { last = d.agent.Must(b, "desktop_screenshot", nil) })
		if bytes.Equal(last.Image, earlier.Image) {
			b.Errorf("%s: a screenshot did not show the change", name)
		}
		d.peer(b, &r.theirs, scrot)
	}
	r.note = fmt.Sprintf("%d KB", len(last.Image)/1000)
	return r
}

// clickAndSee times a click that returns the screen. An image is fresh if its lamp has counted that click.
func (d *desk) clickAndSee(b *testing.B, name string, n, peerRuns int, at image.Point) row {
	r := row{name: name, peer: "xdotool, scrot"}
	counted := func(picture image.Image) bool { return harness.ColourAt(picture, d.lamp) == 0xfe0000+d.clicks }
	fresh, peerFresh := 0, 0
	for range n {
		var seen harness.Result
		r.ours.add(func() { seen = d.click(b, at, true) })
		if d.clicks++; seen.Image != nil && counted(seen.Picture(b)) {
			fresh++
		}
	}
	for range peerRuns {
		d.peer(b, &r.theirs, fmt.Sprintf("xdotool mousemove %d %d click 1; %s", at.X, at.Y, scrot))
		picture, err := png.Decode(strings.NewReader(d.Must(b, "exec", "--", "cat", "/tmp/peer.png")))
		if d.clicks++; err == nil && counted(picture) {
			peerFresh++
		}
		d.agent.Must(b, "desktop_action", harness.Args{"action": "wait", "ms": 0, "screenshot": false})
	}
	if r.note = fmt.Sprintf("%d of %d fresh", fresh, n); peerRuns > 0 {
		r.note += fmt.Sprintf("; peer %d of %d", peerFresh, peerRuns)
	}
	if fresh < n {
		b.Errorf("%s: %s", name, r.note)
	}
	return r
}

// typing times text until it is in the page and the page has settled.
func (d *desk) typing(b *testing.B, name, text string) row {
	const n, peerRuns = 10, 3
	r := row{name: name, peer: "xdotool type"}
	d.Put(b, "/tmp/text", text)
	d.click(b, d.field, false)
	exact := func(runs int, enter func()) int {
		d.Sh(b, ": > "+d.site.Dir+"/posted")
		for range runs {
			enter()
			d.agent.Must(b, "desktop_action", harness.Args{"action": "key", "key": "F2", "screenshot": false})
		}
		harness.Eventually(b, "the field's values", func() bool { return strings.Count(d.site.Posted(b), "\n") == runs-1 })
		return strings.Count("\n"+strings.ReplaceAll(d.site.Posted(b), "\n", "\n\n")+"\n", "\n"+text+"\n")
	}
	ours := exact(n, func() {
		r.ours.add(func() {
			d.agent.Must(b, "desktop_action", harness.Args{"action": "type", "text": text, "screenshot": false})
		})
	})
	theirs := exact(peerRuns, func() { d.peer(b, &r.theirs, "xdotool type --file /tmp/text") })
	if r.note = fmt.Sprintf("%d of %d exact; peer %d of %d", ours, n, theirs, peerRuns); ours < n {
		b.Errorf("%s: %s", name, r.note)
	}
	return r
}

func BenchmarkScreenshot(b *testing.B) {
	d := openDesk(b, "1280x800")
	report(
		d.screenshots(b, "Screenshot, a wholly new page of text", 30, d.turn),
		d.screenshots(b, "Screenshot, little changed", 15, d.quick),
		d.screenshots(b, "Screenshot, a wholly new photograph", 8, d.photo),
	)
}

func BenchmarkTyping(b *testing.B) {
	d := openDesk(b, "1280x800")
	report(
		d.typing(b, "Type 200 ASCII characters", strings.Repeat("The quick brown fox, 42 (lazy) DOGS & co. ", 5)[:200]),
		d.typing(b, "Type 50 mixed-script characters", "Grüße, Привет мир, 测试中文, مرحبا, こんにちは, Ωμέγα, 한글😀é"),
	)
}

func BenchmarkClickAndSee(b *testing.B) {
	d := openDesk(b, "1280x800")
	rows := []row{
		d.clickAndSee(b, "Click and see", 100, 10, d.quick),
		d.clickAndSee(b, "Click and see, handler busy for 150 ms", 15, 5, d.slow),
	}
	// One compiler for each processor, as make -j would run.
	d.agent.Must(b, "terminal_run", harness.Args{"background": true, "command": `for i in $(seq $(nproc)); do
		while :; do PYTHONPYCACHEPREFIX=/tmp/build$i python3 -m compileall -qf /usr/lib/python3*/; done &
	done; wait`})
	report(append(rows, d.clickAndSee(b, "Click and see, a build on every processor", 30, 5, d.quick))...)
}

func BenchmarkLargeScreen(b *testing.B) {
	d := openDesk(b, "3840x2160")
	report(
		d.screenshots(b, "Screenshot at 3840x2160, wholly new", 10, d.turn),
		d.clickAndSee(b, "Click and see at 3840x2160", 30, 0, d.quick),
	)
}
