package audit

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func check[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newStore(t testing.TB) *store.Store {
	s := check(store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db")))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func open(t testing.TB, s *store.Store) *Log {
	l := check(Open(t.Context(), s, new(event.Bus)))
	l.Close()
	t.Cleanup(l.Close)
	return l
}

func fill(l *Log, n int, at time.Time) {
	for i := range n {
		check(l.Begin(apitype.Activity{At: at, ComputerID: "pc", Actor: "agent", Tool: "click", Detail: fmt.Appendf(nil, `{"x":%d}`, i), Acting: true}))(nil)
	}
}

func TestVerifyFindsAnyEditedOrMissingRow(t *testing.T) {
	s := newStore(t)
	rapid.Check(t, func(rt *rapid.T) {
		check(s.Log.Exec(`DELETE FROM activity; DELETE FROM sqlite_sequence WHERE name = 'activity'`))
		l, rows := open(t, s), rapid.IntRange(1, 8).Draw(rt, "rows")
		fill(l, rows, time.Now())
		if v := check(l.Verify(t.Context(), nil)); !v.Intact || v.Rows != int64(rows) {
			rt.Fatalf("before the edit: %+v", v)
		}
		id := rapid.IntRange(1, rows).Draw(rt, "id")
		edit := rapid.SampledFrom([]string{"", "at = at + 1", "computer_id = 'x'", "actor = 'owner'", "connection_id = 'x'", "task_id = 'x'", "tool = 'x'",
			"detail = '{'", "acting = 0", "outcome = 'forbidden'", "outcome = 'running'", "microseconds = -1", "effects = '[]'", "hash = x'00'", "seal = x'00'"}).Draw(rt, "edit")
		if edit == "" {
			check(s.Log.Exec(`DELETE FROM activity WHERE id = ?`, id))
		} else {
			check(s.Log.Exec(`UPDATE activity SET `+edit+` WHERE id = ?`, id))
		}
		if rapid.Bool().Draw(rt, "restart") {
			l = open(t, s)
		}
		fill(l, rapid.IntRange(0, 2).Draw(rt, "more"), time.Now())
		if v := check(l.Verify(t.Context(), nil)); v.Intact || !strings.HasPrefix(v.Problems[0], fmt.Sprintf("row %d ", id)) {
			rt.Fatalf("after the edit: %+v", v)
		}
	})
}

func TestAKeptHashFindsALogThatWasWrittenAnew(t *testing.T) {
	s := newStore(t)
	l := open(t, s)
	fill(l, 3, time.Now())
	kept := check(hex.DecodeString(check(l.Verify(t.Context(), nil)).Head))
	fill(l, 3, time.Now())
	if v := check(l.Verify(t.Context(), kept)); !v.Intact {
		t.Fatalf("a log that only grew: %+v", v)
	}
	check(s.Log.Exec(`DELETE FROM activity; DELETE FROM sqlite_sequence WHERE name = 'activity'`))
	l = open(t, s)
	fill(l, 6, time.Now().Add(time.Hour))
	if !check(l.Verify(t.Context(), nil)).Intact || check(l.Verify(t.Context(), kept)).Intact {
		t.Fatal("a new chain is whole in itself, and only the kept hash should tell it from the old one")
	}
}

func TestAnActionCutOffByACrashBecomesUnknown(t *testing.T) {
	s := newStore(t)
	check(open(t, s).Begin(apitype.Activity{At: time.Now(), ComputerID: "pc", Tool: "click"}))
	l := open(t, s)
	if rows := check(l.Latest(t.Context(), "pc", apitype.ActivityFilter{}, 10)); rows[0].Outcome != "outcome_unknown" || !check(l.Verify(t.Context(), nil)).Intact {
		t.Fatalf("got %+v", rows)
	}
}

func TestRetentionKeepsTheChainWhole(t *testing.T) {
	l := open(t, newStore(t))
	fill(l, 30, time.Now().AddDate(0, 0, -10))
	fill(l, 150, time.Now())
	for _, step := range []struct {
		keep apitype.Retention
		rows int64
	}{{apitype.Retention{Days: 11}, 180}, {apitype.Retention{Days: 9}, 150}, {apitype.Retention{Rows: 100}, 100}} {
		check(l.Retain(t.Context(), step.keep))
		if v := check(l.Verify(t.Context(), nil)); !v.Intact || v.Rows != step.rows {
			t.Fatalf("keeping %+v: %+v", step.keep, v)
		}
	}
	fill(l, tidyRows-180, time.Now())
	l.Close()
	if v := check(l.Verify(t.Context(), nil)); !v.Intact || v.Rows != 100 {
		t.Fatalf("the log did not prune itself: %+v", v)
	}
}

func TestFiltersAndExport(t *testing.T) {
	l := open(t, newStore(t))
	fill(l, pageRows+5, time.Now())
	if err := errors.Join(
		l.Record(apitype.Activity{At: time.Now(), ComputerID: "pc", Actor: "=cmd()", Tool: "read", TaskID: "t1", Detail: []byte(`{"path":"100%"}`)}, fault.New(fault.NotFound, "quotes a secret")),
		l.Record(apitype.Activity{At: time.Now(), ComputerID: "other", Tool: "read"}, nil),
	); err != nil {
		t.Fatal(err)
	}
	for _, f := range []apitype.ActivityFilter{{Search: "0%"}, {Outcome: "failed"}, {Outcome: "not_found"}, {Tool: "read"}, {Task: "t1"}, {Actor: "=cmd()"}, {After: pageRows + 5}} {
		if rows := check(l.Latest(t.Context(), "pc", f, 10)); len(rows) != 1 || rows[0].TaskID != "t1" {
			t.Errorf("%+v gave %d rows", f, len(rows))
		}
	}
	var out strings.Builder
	if err := l.WriteCSV(t.Context(), "pc", apitype.ActivityFilter{}, &out); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Count(text, "\n") != pageRows+7 || !strings.Contains(text, ",'=cmd(),") || strings.Contains(text, "secret") {
		t.Errorf("the export has %d lines, and ends %s", strings.Count(text, "\n"), text[len(text)-200:])
	}
}
