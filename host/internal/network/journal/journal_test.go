package journal

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

type written struct {
	*Journal
	rows  []apitype.NetworkDetail
	lines []string
	full  error
}

func open() *written {
	w := new(written)
	w.Journal = New("dev", func(d apitype.NetworkDetail, _ error) error {
		w.rows = append(w.rows, d)
		return w.full
	}, func(line string) { w.lines = append(w.lines, line) })
	return w
}

func to(protocol, host string, port uint16) Target {
	return Target{Protocol: protocol, Host: host, Port: port}
}

func (w *written) wait() {
	time.Sleep(limits.NetworkRepeat)
	synctest.Wait()
}

func TestRepeatsShareARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := open()
		_ = w.Note(to(DNS, "unused.example", 0), Result{})
		_ = w.Note(to(DNS, "example.com", 0), Result{})
		for range 50 {
			_ = w.Note(to(TCP, "example.com", 443), Result{})
		}
		first := apitype.NetworkDetail{Host: "example.com", Port: 443, Protocol: TCP}
		if !slices.Equal(w.rows, []apitype.NetworkDetail{first}) {
			t.Fatalf("at once: %+v", w.rows)
		}
		w.wait()
		first.Count, first.Repeat = 49, true
		if len(w.rows) != 3 || !slices.Contains(w.rows, first) || !slices.Contains(w.rows, apitype.NetworkDetail{Host: "unused.example", Protocol: DNS}) {
			t.Fatalf("later: %+v", w.rows)
		}
	})
}

func TestAFloodOfRefusalsIsCountedAndHidesNoConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const flood = 20_000
		w := open()
		for i := range flood {
			_ = w.Note(to(DNS, fmt.Sprint(i, ".example"), 0), Result{Refused: policy.NotAllowed})
		}
		_ = w.Note(to(TCP, "example.com", 443), Result{})
		if last := w.rows[len(w.rows)-1]; last.Host != "example.com" {
			t.Errorf("the last row is %+v", last)
		}
		w.wait()
		if last := w.rows[len(w.rows)-1]; len(w.rows) != limits.RefusalBurst+2 || last.Host != "*" || last.Count != flood-limits.RefusalBurst {
			t.Errorf("%d rows, ending with %+v", len(w.rows), last)
		}
		if len(w.windows) != 0 || len(w.Refusals(policy.Policy{})) != limits.RecentRefusals {
			t.Errorf("%d windows and %d refusals are kept", len(w.windows), len(w.refused))
		}
	})
}

func TestNewDestinationsArePaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, start := open(), time.Now()
		for i := range limits.NewDestinationBurst + 5*limits.NewDestinationsPerSecond {
			for range 3 {
				if err := w.Pace(t.Context(), to(TCP, "example.com", uint16(i))); err != nil {
					t.Fatal(err)
				}
			}
		}
		if took := time.Since(start).Round(time.Second); took != 5*time.Second {
			t.Errorf("it took %v", took)
		}
	})
}

func TestAnUnwrittenRowIsNoRepeat(t *testing.T) {
	w := open()
	w.full = errors.New("disk full")
	for range 2 {
		if w.Note(to(TCP, "example.com", 443), Result{}) == nil {
			t.Fatal("a connection passed without its row")
		}
	}
}

func TestARefusalSaysWhatAdmitsIt(t *testing.T) {
	for _, c := range []struct {
		target      Target
		verdict     policy.Verdict
		flag, admit string
	}{
		{to(DNS, "example.com", 0), policy.NotAllowed, "--allow-host example.com", "public:example.com"},
		{to(DNS, "metadata.google.internal", 0), policy.NotAllowed, "--allow-host metadata.google.internal", ""},
		{to(TCP, "2600::1", 22), policy.NotAllowed, "--allow-host '[2600::1]:22'", "[2600::1]:22"},
		{to(TCP, "10.0.0.1", 80), policy.NotPublic, "--allow-host 10.0.0.1:80", ""},
		{to(TCP, "localhost", 3000), policy.NotPublic, "--host-port 3000", ""},
		{to(TCP, "localhost", 17670), policy.Console, "", ""},
	} {
		w := open()
		_ = w.Note(c.target, Result{Refused: c.verdict})
		got := w.Refusals(policy.Policy{})[0]
		if strings.TrimPrefix(got.Command, "computer-mcp configure --name dev ") != c.flag || got.Admit != c.admit || !strings.Contains(w.lines[0], got.Command) {
			t.Errorf("%v gave %+v and %q", c.target, got, w.lines)
		}
		if left := w.Refusals(policy.New(apitype.Config{AllowHosts: []string{c.admit}})); (len(left) == 0) != (c.admit != "") {
			t.Errorf("with %q, %+v is still listed", c.admit, left)
		}
	}
}
