package desktop

import (
	"bytes"
	"encoding/json"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// noise fills the page with random colours when a key is pressed.
const noise = `<canvas id=c style="position:fixed;left:0;top:0;pointer-events:none"></canvas><script>onkeydown = () => {
	c.width = innerWidth; c.height = innerHeight
	const pen = c.getContext("2d"), image = pen.createImageData(c.width, c.height)
	image.data.forEach((_, i, all) => { all[i] = i % 4 == 3 || Math.random() < .5 ? 255 : 0 })
	for (let i = 0; i < image.data.length; i++) if (i % 4 != 3) image.data[i] ^= Math.random() * 64
	pen.putImageData(image, 0, 0)
}</script>`

func (d desk) checkNoiseFits(t *testing.T) {
	t.Helper()
	d.key(t, "n")
	var shot harness.Result
	harness.Eventually(t, "the noise", func() bool {
		shot = d.agent.Must(t, "desktop_screenshot", nil)
		return len(shot.Image) > 300_000
	})
	sent, err := json.Marshal(shot.Raw)
	if shot.Picture(t); err != nil || len(sent) >= 1_000_000 {
		t.Errorf("a screenshot of noise takes %d bytes (%v)", len(sent), err)
	}
}

func TestScreenshot(t *testing.T) {
	d := sharedDesk(t)
	d.page(t, `<div style="margin:50px;width:40px;height:30px;background:#01fe01"></div>`+noise)
	d.agent.Spot(t, 0x01fe01)
	reader := d.Grant(t, "read").Connect(t)

	var about struct {
		Width, Height int
		Scale, Zoom   float64
		Path          string
	}
	shot := reader.Must(t, "desktop_screenshot", args{"save": true})
	shot.Decode(t, &about)
	box := harness.Find(shot.Picture(t), 0x01fe01)
	if about.Width != 1280 || about.Height != 800 || about.Scale != 1 || box.Size() != image.Pt(40, 30) {
		t.Errorf("got %s with the box at %v", shot.Text, box)
	}
	if shot.Raw.StructuredContent != nil {
		t.Error("structuredContent beside an image makes some clients drop the image")
	}
	if saved, err := os.ReadFile(about.Path); err != nil || !bytes.Equal(saved, shot.Image) || !strings.HasPrefix(about.Path, d.Catalog.Home) {
		t.Errorf("%q is not the image, in the catalog: %v", about.Path, err)
	}

	zoom := reader.Must(t, "desktop_screenshot", args{"region": []int{box.Min.X - 10, box.Min.Y - 20, 320, 200}})
	zoom.Decode(t, &about)
	if found := harness.Find(zoom.Picture(t), 0x01fe01); about.Zoom != 4 || found != image.Rect(40, 80, 200, 200) {
		t.Errorf("got %s with the box at %v", zoom.Text, found)
	}
	for _, region := range [][]int{{1200, 0, 100, 100}, {-1, 0, 10, 10}, {0, 0, 0, 10}, {0, 0, 10}} {
		reader.Refused(t, "invalid_argument", "desktop_screenshot", args{"region": region})
	}
	d.checkNoiseFits(t)
}

func TestScaledScreen(t *testing.T) {
	m := harness.NewCatalog(t).Start(t, "large", "--screen", "2560x1600")
	d := desk{m, m.Agent(t)}
	site := d.page(t, `<div style="position:fixed;right:4px;bottom:4px;width:8px;height:8px;background:#01fe01" onclick="post('hit')"></div>`+noise)
	corner := d.agent.Spot(t, 0x01fe01)
	var shot effect
	d.agent.Must(t, "desktop_screenshot", nil).Decode(t, &shot)
	if shot.Width != 1568 || shot.Height != 980 || shot.Scale != 1568.0/2560 || corner.X < 1200 || corner.Y < 800 {
		t.Errorf("got %+v with the corner at %v", shot, corner)
	}
	d.click(t, corner)
	if got := d.take(t, site.Dir+"/posted", 1); got != "hit" || d.pointer(t) != corner {
		t.Errorf("a click at %v gave %q and left the pointer at %v", corner, got, d.pointer(t))
	}
	d.agent.Refused(t, "invalid_argument", "desktop_action", args{"action": "click", "x": 1568, "y": 10})
	d.checkNoiseFits(t)
}
