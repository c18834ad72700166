package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// BenchmarkNetwork dials only the host's loopback: by the tunnel as host.docker.internal, and as a host port.
func BenchmarkNetwork(b *testing.B) {
	const megabytes = 500
	block := make([]byte, 1e6)
	_, _ = rand.NewChaCha8([32]byte{}).Read(block)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/large" {
			w.Header().Set("Content-Length", strconv.Itoa(megabytes*len(block)))
			for range megabytes {
				_, _ = w.Write(block)
			}
		} else if n, _ := io.Copy(io.Discard, r.Body); n != r.ContentLength {
			w.WriteHeader(http.StatusBadRequest)
		}
	}))
	defer server.Close()
	port := strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port)
	m := harness.NewCatalog(b).Start(b, "bench", "--consent", "never")
	a := m.Agent(b)
	m.Launch(b, a, "Bench", "xdg-open "+m.Serve(b, map[string]string{"index.html": desktopPage}).URL)
	button := a.Spot(b, 0x01fe01)
	a.Must(b, "desktop_action", harness.Args{"action": "wait", "ms": 3000})
	click := func() {
		if a.Must(b, "desktop_action", harness.Args{"action": "click", "x": button.X, "y": button.Y}).Image == nil {
			b.Error("a click's effect was not seen")
		}
	}
	rows := []row{{name: "Click and see, offline", ours: sample(30, click), note: "peak memory: " + peaks(b, m)}}
	m.Must(b, "configure", "--host-port", port, "--allow-host", "host.docker.internal:"+port)
	m.Sh(b, fmt.Sprintf("truncate -s %dMB large", megabytes))

	// curl gives its own time for each URL, and fails on an answer that is cut short.
	curl := func(arguments string) (t times) {
		out := m.Run("exec", "--", "bash", "-c", `curl -sSf -H 'Connection: close' -w '%{stderr}%{time_total}s\n' `+arguments+" >/dev/null")
		for line := range strings.FieldsSeq(out.Stderr) {
			took, err := time.ParseDuration(line)
			if err != nil || out.Status != 0 {
				b.Error(out)
			}
			t = append(t, took)
		}
		return t
	}
	transfer := func(name, arguments string) row {
		t := curl(arguments)
		return row{name: fmt.Sprintf(name, megabytes), ours: t, note: fmt.Sprintf("length; %.0f MB/s", megabytes*1000/t.percentile(50))}
	}
	for _, way := range [][2]string{{"the tunnel", "host.docker.internal"}, {"a host port", "localhost"}} {
		url := "http://" + way[1] + ":" + port
		rows = append(rows,
			row{name: "A request on a new connection, by " + way[0], ours: curl("'" + url + "/[1-200]'"), note: "status"},
			transfer("Download %d MB by "+way[0], url+"/large"), transfer("Upload %d MB by "+way[0], "-T large "+url+"/up"))
		done, during := make(chan row, 1), row{name: "Click and see during that download"}
		go func() { done <- transfer("Download %d MB by "+way[0]+", while clicking", url+"/large") }()
		for len(done) == 0 {
			during.ours.add(click)
		}
		during.note = "each seen; peak memory: " + peaks(b, m)
		rows = append(rows, <-done, during)
	}
	report(rows...)
}
