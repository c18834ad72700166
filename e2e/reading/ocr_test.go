package reading

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const canvasPage = `<title>Board</title><h1>Pick a word</h1><button onclick="document.title='Pressed'">Real button</button><br>
<canvas width=700 height=200></canvas><script>
const canvas = document.querySelector('canvas'), c = canvas.getContext('2d');
let words = ['amber', 'birch', 'cedar', 'delta'];
const left = i => 20 + c.measureText(words.slice(0, i).map(w => w + ' ').join('')).width;
function draw() {
  c.fillStyle = '#1e293b'; c.fillRect(0, 0, 700, 200);
  c.font = '16px sans-serif'; c.fillStyle = '#e2e8f0'; c.fillText(words.join(' '), 20, 60); c.fillText('Shuffle', 20, 150);
}
canvas.onclick = e => {
  if (e.offsetY > 120) { words = ['maple', 'olive', 'pecan', 'rowan']; return draw(); }
  const hit = words.find((w, i) => e.offsetX >= left(i) && e.offsetX < left(i + 1) && Math.abs(e.offsetY - 55) < 10);
  document.querySelector('h1').textContent = 'Picked ' + hit;
};
draw();
</script>`

func TestClickAWordOnACanvas(t *testing.T) {
	d := sit(t)
	site := d.computer.Serve(t, map[string]string{"board.html": canvasPage})
	d.open(site.URL + "/board.html")
	d.find(`heading "Pick a word"`)
	phrase := d.find(`ocr "amber birch cedar delta"`)
	outline := d.read(nil)
	if strings.Count(outline, "Real button") != 1 || strings.Count(outline, "Pick a word") != 1 {
		t.Errorf("the page's own text is not listed once:\n%s", outline)
	}
	d.has(outline, "board.html") // The address bar has no tree.
	d.lacks(d.read(args{"source": "tree"}), "amber")
	d.has(d.read(args{"source": "ocr"}), `ocr "Pick a word"`)

	cedar := d.findIn(args{"query": "cedar"}, `ocr "cedar"`).ref
	d.act(args{"action": "click", "ref": cedar, "waitFor": "Picked cedar", "ms": patience})
	if again := d.find(`ocr "amber birch`); again.ref != phrase.ref {
		t.Errorf("%s became %s", phrase.text, again.text)
	}
	d.act(args{"action": "click", "ref": d.find(`ocr "Shuffle"`).ref, "waitFor": "olive pecan", "ms": patience})
	d.refuses(cedar, "stale_ref", cedar)

	button, shuffle := d.find(`button "Real button"`).ref, d.find(`ocr "Shuffle"`).ref
	d.open("xterm", "-T", "Cover", "-maximized", "-e", "sleep 600")
	d.refuses(shuffle, "target_covered", `"Cover"`)
	d.act(args{"action": "focus_window", "window": "Board"})
	d.act(args{"action": "click", "ref": button, "waitFor": "Pressed - Chromium", "ms": patience})
}

func TestBrowsersOwnControlsAreReadByOCR(t *testing.T) {
	d := sit(t)
	site := d.computer.Serve(t, map[string]string{"ask.html": `<title>Ask</title><h1>Heading</h1>
		<button style="margin-left:400px" onclick="document.title = confirm('Really delete?')">Remove</button>`})
	d.open(site.URL + "/ask.html")
	remove := d.find(`button "Remove"`).ref
	d.act(args{"action": "key", "key": "ctrl+l"})
	d.act(args{"action": "type", "text": "some words", "waitFor": "Search", "ms": patience})
	if outline := d.read(nil); strings.Count(outline, "Heading") != 1 {
		t.Errorf("the page's own text is not listed once:\n%s", outline)
	}
	d.act(args{"action": "click", "ref": remove, "waitFor": "Really delete?", "ms": patience})
	// The dialog ignores input for a moment after it appears.
	harness.Eventually(t, "the dialog's answer", func() bool {
		for _, l := range lines(d.read(nil)) {
			if strings.HasPrefix(l.text, `ocr "Cancel"`) {
				d.agent.Call(t, "desktop_action", args{"action": "click", "ref": l.ref, "screenshot": false})
			}
		}
		return d.windows()[0].Title == "false - Chromium"
	})
}

func TestXtermIsReadByOCR(t *testing.T) {
	d := sit(t)
	d.open("xterm", "-T", "Plain", "-e", `echo "Build finished with 3 warnings"; read -r; echo "Deployed release 2048"; sleep 600`)
	first := d.find(`ocr "Build finished with 3 warnings"`)
	d.act(args{"action": "key", "key": "enter", "waitFor": "deployed release 2048", "ms": patience})
	if again := d.find(`ocr "Build finished`); again.ref != first.ref {
		t.Errorf("%s became %s", first.text, again.text)
	}
	d.has(d.read(args{"source": "tree"}), "has no tree")
	d.has(d.read(args{"languages": []string{"eng"}}), "Deployed release 2048")
	d.has(d.agent.Refused(t, "not_found", "desktop_read", args{"languages": []string{"chi_sim"}}).Hint, "--apt tesseract-ocr-chi-sim")

	d.open("xterm", "-T", "Cover", "-maximized", "-e", "sleep 600")
	outline := d.findIn(args{"window": "Plain"}, `# the window "Plain"`).text + d.read(args{"window": "Plain"})
	d.has(outline, `covered by the window "Cover"`)
	d.lacks(outline, "Build finished")
}

func TestCoordinatesAreScreenshotPixels(t *testing.T) {
	m := harness.NewCatalog(t).Start(t, "large", "--screen", "2560x1600")
	d := desk{t, m, m.Agent(t)}
	d.openForm()
	agree := d.find(`checkbox "I agree"`)
	d.act(args{"action": "click", "x": agree.x, "y": agree.y})
	d.find(`checkbox "I agree" focused checked`)
	d.act(args{"action": "click", "ref": d.findIn(args{"source": "ocr"}, `ocr "Option 3"`).ref})
	d.find(`checkbox "Option 3" focused checked`)
}

// The words, colours and seeds here were not used to tune the OCR. Keep it so: tune on others.
var (
	english = strings.Fields(`Orders Customers Reports Calendar Messages Projects Warehouse Shipping Refund Discount Subtotal Overview
		Analytics Permissions Notifications Appearance Storage Backup Schedule Duplicate Rename Move Publish Revert Compare Merge Assign
		Comment Attach Insert Format Table Chart Margin Opacity Rotate Crop Volume Timeline Weekly Monthly Overdue Paid Failed Queued
		Running Done New Add Run Stop Logout Username Company Postcode Due Tax Items Filter Sort Tools`)
	arabic = strings.Fields(`الطلبات العملاء التقارير التقويم الرسائل المشاريع المستودع الشحن استرداد خصم الصلاحيات الإشعارات المظهر التخزين
		جدولة تكرار نقل نشر مقارنة دمج تعليق إرفاق إدراج تنسيق جدول تدوير الصوت أسبوعي شهري مدفوع إضافة تشغيل إيقاف خروج الشركة الضريبة أدوات`)
	colours = [][2]string{
		{"#ffffff", "#202124"}, {"#eceff1", "#546e7a"}, {"#fff8e1", "#6d4c41"}, {"#e3f2fd", "#0d47a1"},
		{"#000000", "#ffffff"}, {"#263238", "#b0bec5"}, {"#6200ee", "#ffffff"}, {"#00695c", "#e0f2f1"}, {"#2d2d30", "#4ec9b0"},
	}
)

const labelColumns, labelRows, labelWidth, labelHeight = 5, 12, 230, 44

// labelScreen draws a grid of 13 px labels on a canvas, each in a cell of its own colours.
func labelScreen(seed uint64, words, fonts []string) (page string, labels []string) {
	r := rand.New(rand.NewPCG(seed, seed))
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	var script strings.Builder
	for i := range labelColumns * labelRows {
		label := pick(words)
		if n := r.IntN(10); n < 4 {
			label += " " + strings.ToLower(pick(words))
		} else if n == 4 && label[0] < 0x80 {
			label += fmt.Sprint(" ", r.IntN(10_000))
		}
		labels = append(labels, label)
		colour := colours[r.IntN(len(colours))]
		fmt.Fprintf(&script, "cell(%d, %d, %d, %d, %q, %q, %q, %q, %t);\n", i%labelColumns*labelWidth, i/labelColumns*labelHeight, 12+r.IntN(20), 22+r.IntN(8),
			colour[0], colour[1], pick([]string{"", "", "bold "})+"13px "+pick(fonts), label, r.IntN(4) == 0)
	}
	return fmt.Sprintf(`<title>Labels %d</title><body style="margin:0"><canvas role=img aria-label=labels width=%d height=%d></canvas><script>
const c = document.querySelector('canvas').getContext('2d');
function cell(x, y, dx, dy, paper, ink, font, label, boxed) {
  c.fillStyle = paper; c.fillRect(x, y, %d, %d);
  c.fillStyle = c.strokeStyle = ink; c.font = font; c.fillText(label, x + dx, y + dy);
  if (boxed) { c.beginPath(); c.roundRect(x + dx - 8.5, y + dy - 17.5, Math.round(c.measureText(label).width) + 17, 26, 4); c.stroke(); }
}
%s</script>`, seed, labelColumns*labelWidth, labelRows*labelHeight, labelWidth, labelHeight, &script), labels
}

func TestOCRFindsSmallLabels(t *testing.T) {
	d := sit(t)
	site := d.computer.Serve(t, nil)
	for _, c := range []struct {
		name         string
		words, fonts []string
		seeds        []uint64
		percent      int
	}{
		{"English", english, []string{"'Liberation Sans'", "'DejaVu Sans'", "'Noto Sans'", "'Liberation Serif'", "'Liberation Mono'"}, []uint64{101, 102, 103, 104}, 95},
		{"Arabic", arabic, []string{"'Noto Sans Arabic'", "'Noto Naskh Arabic'", "'DejaVu Sans'"}, []uint64{201, 202}, 75},
	} {
		found, total := 0, 0
		for _, seed := range c.seeds {
			page, labels := labelScreen(seed, c.words, c.fonts)
			d.computer.Put(t, fmt.Sprintf("%s/%d.html", site.Dir, seed), page)
			d.agent.Must(t, "browser_action", args{"action": "navigate", "url": fmt.Sprintf("%s/%d.html", site.URL, seed)})
			canvas := d.findIn(args{"source": "tree", "window": fmt.Sprint("Labels ", seed)}, `img "labels"`)
			d.act(args{"action": "wait", "ms": 0})
			// A label counts only if it is read exactly, as one element, in its own cell.
			left, top := canvas.x-labelColumns*labelWidth/2, canvas.y-labelRows*labelHeight/2
			read := map[int]string{}
			for _, l := range lines(d.read(nil)) {
				if text, ok := strings.CutPrefix(l.text, `ocr "`); ok && l.y >= top {
					text, _, _ = strings.Cut(text, `" [ref`)
					read[(l.y-top)/labelHeight*labelColumns+(l.x-left)/labelWidth] += "|" + text
				}
			}
			for i, label := range labels {
				if total++; read[i] == "|"+label {
					found++
				} else {
					t.Logf("%q was read as %q", label, read[i])
				}
			}
		}
		t.Logf("%s: %d of %d labels, %.1f%%", c.name, found, total, 100*float64(found)/float64(total))
		if found*100 < total*c.percent {
			t.Errorf("%s: fewer than %d%%", c.name, c.percent)
		}
	}
}
