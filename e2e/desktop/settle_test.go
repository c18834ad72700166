package desktop

import (
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const settlePage = `<style>div,input{float:left;width:100px;height:100px} @keyframes turn{to{rotate:1turn}}</style>
<div id=quick style="background:#01fe01"></div><div id=slow style="background:#02fe02"></div>
<div id=slower style="background:#03fe03"></div><div id=spinner style="background:#04fe04"></div>
<div id=lamp style="background:#fe0000"></div><input style="background:#05fe05">
<div id=from draggable=true style="background:#06fe06"></div><div id=to style="background:#07fe07"></div>
<div id=request style="background:#08fe08"></div><script>
let clicks = 0
const countAfter = ms => () => {
  for (const start = performance.now(); performance.now() - start < ms;);
  lamp.style.background = "rgb(254,0," + ++clicks + ")"
}
quick.onclick = to.ondrop = countAfter(0); slow.onclick = countAfter(150); slower.onclick = countAfter(900)
request.onclick = async () => { spinner.onclick(); await fetch("/?delay=800"); spinner.onclick(); quick.onclick() }
to.ondragover = e => e.preventDefault()
spinner.onclick = () => { spinner.style.animation = spinner.style.animation ? "" : "turn 23s linear infinite" }
</script>`

func TestActionsReturnTheSettledScreen(t *testing.T) {
	d := sharedDesk(t)
	d.page(t, settlePage)
	lamp, clicks := d.agent.Spot(t, 0xfe0000), uint32(0)
	counted := func(t *testing.T, e effect) {
		t.Helper()
		if clicks++; !e.Changed || harness.ColourAt(e.result.Picture(t), lamp) != 0xfe0000+clicks {
			t.Errorf("the image does not show click %d: %s", clicks, e.result.Text)
		}
	}
	clickFresh := func(t *testing.T, colour uint32, times int) {
		t.Helper()
		at := d.agent.Spot(t, colour)
		for range times {
			counted(t, d.click(t, at))
		}
	}
	t.Run("an instant handler", func(t *testing.T) { clickFresh(t, 0x01fe01, 10) })
	t.Run("a busy handler", func(t *testing.T) { clickFresh(t, 0x02fe02, 3) })
	t.Run("a handler that outlasts an animation", func(t *testing.T) { clickFresh(t, 0x03fe03, 1) })
	t.Run("a request behind a spinner", func(t *testing.T) { clickFresh(t, 0x08fe08, 1) })
	t.Run("drag and drop", func(t *testing.T) {
		from, to := d.agent.Spot(t, 0x06fe06), d.agent.Spot(t, 0x07fe07)
		counted(t, d.act(t, args{"action": "drag", "x": from.X, "y": from.Y, "toX": to.X, "toY": to.Y}))
	})
	t.Run("a spinner", func(t *testing.T) {
		spinner := d.agent.Spot(t, 0x04fe04)
		if e := d.click(t, spinner); e.Settled || !e.Changed || e.result.Image == nil {
			t.Errorf("got %s", e.result.Text)
		}
		d.click(t, spinner)
		d.rest(t)
	})
	t.Run("a caret", func(t *testing.T) {
		d.click(t, d.agent.Spot(t, 0x05fe05))
		d.rest(t)
		// Four waits span more than two blinks. The panel's clock may spoil one round.
		unchanged := 0
		harness.Eventually(t, "a blinking caret to count as no change", func() bool {
			unchanged++
			if e := d.act(t, args{"action": "wait", "ms": 300}); e.Changed || e.result.Image != nil {
				unchanged = 0
			}
			return unchanged == 4
		})
	})
	t.Run("a job that never ends", func(t *testing.T) {
		pid := d.Sh(t, "setsid sh -c 'while :; do :; done' >/dev/null 2>&1 </dev/null & echo $!")
		defer d.Sh(t, "kill "+pid)
		clickFresh(t, 0x01fe01, 5)
		d.rest(t)
	})
}

func TestATerminalsChildrenAreNotWaitedFor(t *testing.T) {
	d := sharedDesk(t)
	d.Launch(t, d.agent, "Build", `exec xterm -T Build -e sh -c 'while :; do :; done'`)
	d.rest(t)
	if e := d.act(t, args{"action": "type", "text": "x"}); !e.Settled || !e.Changed {
		t.Errorf("got %s", e.result.Text)
	}
}

func TestWaitShowsWhatHappenedSinceTheLastLook(t *testing.T) {
	d := sharedDesk(t)
	d.rest(t)
	d.agent.Must(t, "desktop_screenshot", nil)
	d.Launch(t, d.agent, "Late", "exec xterm -T Late -e cat")
	if e := d.act(t, args{"action": "wait", "ms": 0}); !e.Changed || e.result.Image == nil {
		t.Errorf("got %s", e.result.Text)
	}
}
