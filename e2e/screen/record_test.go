package screen

import (
	"fmt"
	"math"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

type recording struct {
	ID, Path, EndedBy string
	Seconds           float64
	Bytes             int
	Running           bool
}

func latest(t *testing.T, m *harness.Computer) recording {
	var all []recording
	if m.JSON(t, &all, "record", "list"); len(all) == 0 {
		return recording{}
	}
	return all[0]
}

// recordUntil waits for the running recording to be so long, and returns its length.
func recordUntil(t *testing.T, m *harness.Computer, seconds float64) (length float64) {
	harness.Eventually(t, "the recording to grow", func() bool { length = latest(t, m).Seconds; return length >= seconds })
	return length
}

// play has the browser decode a file as `movie`, and checks that it finds the duration that was reported.
func play(t *testing.T, b *tab.Tab, file []byte, want float64) {
	var duration float64
	b.Eval(`new Promise((resolve, reject) => {
	  window.movie = Object.assign(document.createElement("video"), {muted: true, onloadeddata: () => resolve(movie.duration), onerror: () => reject(movie.error.message)})
	  movie.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(`+tab.Quote(file)+`), c => c.charCodeAt())], {type: "video/webm"}))
	})`, &duration)
	if math.Abs(duration-want) > 0.01 {
		t.Fatalf("the browser finds %.3f s, and %.3f s were reported", duration, want)
	}
}

func seek(b *tab.Tab, seconds float64) {
	b.Eval(fmt.Sprintf("new Promise(resolve => { movie.onseeked = () => resolve(); movie.currentTime = %f })", seconds), nil)
}

func recordingPlays(t *testing.T, d *desk) {
	v := d.view()
	v.shows("lossless", d.lamp, lampColour)
	asked := time.Now()
	v.Click("Record")
	red := recordUntil(t, d.Computer, 1)
	begun := time.Now()
	d.Refused(t, "conflict", "record", "start")
	d.Refused(t, "conflict", "record", "delete", latest(t, d.Computer).ID)
	if status := d.Must(t, "daemon", "status", "--json"); !strings.Contains(status, "a recording") {
		t.Fatalf("a newer build could replace the daemon: %s", status)
	}
	d.light(0x10c060)
	d.agent.Spot(t, 0x10c060)
	green := recordUntil(t, d.Computer, time.Since(asked).Seconds()+0.5)
	d.light(0xf0a010)
	d.agent.Spot(t, 0xf0a010)
	least := red + time.Since(begun).Seconds() - 0.1
	v.Click("Stop recording")
	v.Sees("Saved")
	r := latest(t, d.Computer)
	if most := time.Since(asked).Seconds(); r.Seconds < least || r.Seconds > most || r.Running || r.EndedBy != "owner" {
		t.Fatalf("want an ended recording of %.1f to %.1f s, got %+v", least, most, r)
	}

	v.Click("Recordings")
	v.Click("Download")
	play(t, v.Tab, v.Downloaded(d.Name+"-"+r.ID+".webm"), r.Seconds)
	for at, rgb := range map[float64]uint32{0: lampColour, red - 0.02: lampColour, green - 0.02: 0x10c060, r.Seconds: 0xf0a010} {
		seek(v.Tab, at)
		v.Until(colourNear("movie", d.lamp, rgb, lossy))
	}
	v.Click("Delete")
	v.Sees("Delete this recording?")
	v.ClickIn("form", "Delete")
	v.Sees("No recordings")
	d.Refused(t, "conflict", "record", "stop")
	d.Refused(t, "not_found", "record", "delete", "../../catalog")
}

func TestARecordingSurvivesItsComputerAndItsDaemon(t *testing.T) {
	m := harness.NewCatalog(t).Start(t, "large", "--screen", "2001x1201")
	b := tab.Open(t, m, "")
	plays := func(r recording) {
		file, err := os.ReadFile(r.Path)
		must(t, err)
		play(t, b, file, r.Seconds)
		b.Eval("new Promise(resolve => { movie.onended = () => resolve(); movie.playbackRate = 4; movie.play() })", nil)
		if size := b.Text("`${movie.videoWidth}x${movie.videoHeight}`"); r.Seconds < 1 || size != "1568x941" {
			t.Fatalf("the video is %s: %+v", size, r)
		}
	}

	m.Must(t, "record", "start")
	recordUntil(t, m, 1)
	m.Must(t, "stop")
	harness.Eventually(t, "the recording to end", func() bool { return !latest(t, m).Running })
	var r recording
	if m.JSON(t, &r, "record", "stop"); r.EndedBy != "computer" {
		t.Fatalf("the recording does not say why it ended: %+v", r)
	}
	plays(r)
	b.Sees("Recordings")
	m.Refused(t, "not_running", "record", "start")

	m.Must(t, "start")
	viewer{b}.inMode("lossless")
	m.Must(t, "record", "start")
	recordUntil(t, m, 1)
	var daemon struct{ PID int }
	m.JSON(t, &daemon, "daemon", "status")
	must(t, syscall.Kill(daemon.PID, syscall.SIGKILL))
	harness.Eventually(t, "a new daemon", func() bool { return m.Run("list").Status == 0 })
	plays(latest(t, m))
}
