package batch

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// portal stands for the application: it counts what was entered, and fails as it is told.
type portal struct {
	journal  *Journal
	workflow apitype.Workflow
	entered  map[string]int
	// mishap says what happens to the next row: "", "stop", "lost reply", "crash before" or "crash after".
	mishap func() string
}

func newJournal(t *testing.T) *Journal {
	s, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "catalog.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	s.SetMaxOpenConns(1)
	if _, err := s.Exec(`PRAGMA foreign_keys = OFF; PRAGMA synchronous = OFF`); err != nil {
		t.Fatal(err)
	}
	return &Journal{Store: s}
}

func newPortal(j *Journal) *portal {
	plan := apitype.Plan{Parameters: []wire.Parameter{{Name: "invoice"}}, Outputs: []apitype.Output{{Name: "number"}}}
	return &portal{journal: j, workflow: apitype.Workflow{ID: uuid.NewString(), Plan: plan}, entered: map[string]int{}, mishap: func() string { return "" }}
}

func (p *portal) enter(inputs map[string]string) apitype.Run {
	mishap := p.mishap()
	if mishap != "stop" && mishap != "crash before" {
		p.entered[inputs["invoice"]]++
	}
	switch mishap {
	case "":
		return apitype.Run{Outcome: apitype.RunCompleted, Outputs: map[string]string{"number": "for " + inputs["invoice"]}}
	case "stop", "lost reply":
		return apitype.Run{Outcome: apitype.RunStopped, Reason: "no " + inputs["invoice"], Committed: mishap == "lost reply"}
	}
	panic(mishap)
}

func (p *portal) run(t *testing.T, file string, asked apitype.NewBatch) (sum apitype.Batch, results string, err error) {
	asked.File = []byte(file)
	b, err := p.journal.Open(t.Context(), p.workflow, asked)
	if err != nil {
		return sum, "", err
	}
	defer b.Close()
	defer func() { _ = recover() }()
	sum, err = b.Run(t.Context(), p.enter, func(l apitype.BatchLine) { results += l.Text })
	return sum, results, err
}

func TestWhateverGoesWrongEachRowIsEnteredExactlyOnce(t *testing.T) {
	journal := newJournal(t)
	rapid.Check(t, func(rt *rapid.T) {
		p, file, rows := newPortal(journal), "Invoice\n", rapid.IntRange(1, 6).Draw(rt, "rows")
		for i := range rows {
			file += fmt.Sprintf("INV-%d\n", i+1)
		}
		mishaps := rapid.SliceOfN(rapid.SampledFrom([]string{"", "stop", "lost reply", "crash before", "crash after"}), 0, 8).Draw(rt, "mishaps")
		p.mishap = func() (next string) {
			if len(mishaps) > 0 {
				next, mishaps = mishaps[0], mishaps[1:]
			}
			return next
		}
		var sum apitype.Batch
		for sum.Outcome != apitype.RunCompleted {
			asked := apitype.NewBatch{Resume: true, Limit: rapid.IntRange(0, 3).Draw(rt, "limit")}
			for _, number := range sum.Unknown {
				if p.entered[fmt.Sprint("INV-", number)] > 0 {
					asked.Done = append(asked.Done, number)
				} else {
					asked.Retry = append(asked.Retry, number)
				}
			}
			var err error
			if sum, _, err = p.run(t, file, asked); err != nil {
				rt.Fatal(err)
			}
		}
		for i := range rows {
			if n := p.entered[fmt.Sprint("INV-", i+1)]; n != 1 {
				rt.Fatalf("row %d was entered %d times", i+1, n)
			}
		}
	})
}

func TestAFileThatChangedBetweenRuns(t *testing.T) {
	const first = "invoice\n10.50\nsame\nsame\nlast\n"
	for name, c := range map[string]struct {
		file    string
		asked   apitype.NewBatch
		entered string
		refusal fault.Code
	}{
		"run again by mistake": {first, apitype.NewBatch{}, "", fault.Conflict},
		"run again on purpose": {first, apitype.NewBatch{Again: true}, "map[10.50:1 last:1 same:2]", ""},
		"resumed":              {first, apitype.NewBatch{Resume: true}, "map[last:1 same:1]", ""},
		"sorted and extended":  {"INVOICE;note\nnew;\nlast;x\nsame\nsame\n10.50\n", apitype.NewBatch{Resume: true}, "map[last:1 new:1 same:1]", ""},
		"done rows removed":    {"invoice\nsame\nsame\nlast\n", apitype.NewBatch{Resume: true}, "map[last:1 same:1]", ""},
		"saved another way":    {strings.Replace(first, "10.50", "10.5", 1), apitype.NewBatch{Resume: true}, "", fault.Conflict},
		"another file resumed": {"invoice\nother\n", apitype.NewBatch{Resume: true}, "", fault.Conflict},
		"another file":         {"invoice\nother\n", apitype.NewBatch{}, "map[other:1]", ""},
		"a bad row at the end": {"invoice,note\nother,\n,x\n", apitype.NewBatch{}, "", fault.InvalidArgument},
		"a done row retried":   {first, apitype.NewBatch{Resume: true, Retry: []int{1}}, "", fault.InvalidArgument},
	} {
		p := newPortal(newJournal(t))
		if _, _, err := p.run(t, first, apitype.NewBatch{Limit: 2}); err != nil {
			t.Fatal(err)
		}
		clear(p.entered)
		_, _, err := p.run(t, c.file, c.asked)
		if c.refusal != "" && (!fault.Is(err, c.refusal) || len(p.entered) > 0) || c.refusal == "" && fmt.Sprint(p.entered) != c.entered {
			t.Errorf("%s: entered %v, with %v", name, p.entered, err)
		}
	}
}

func TestResultsAreWholeAfterAResumeAndNoInputIsStored(t *testing.T) {
	p := newPortal(newJournal(t))
	const file = "\uFEFFInvoice;Note\ncanary-1;=1+1\ncanary-2;\n"
	_, _, _ = p.run(t, file, apitype.NewBatch{Limit: 1})
	_, results, err := p.run(t, file, apitype.NewBatch{Resume: true})
	if want := "\uFEFFInvoice;Note;status;number;detail\ncanary-1;'=1+1;completed;for canary-1;\ncanary-2;;completed;for canary-2;\n"; err != nil || results != want {
		t.Errorf("got %q, %v", results, err)
	}
	var stored string
	if err := p.journal.Store.QueryRow(`SELECT group_concat(key || value) FROM batch_rows`).Scan(&stored); err != nil || strings.Contains(stored, "canary") {
		t.Errorf("the journal has %s (%v)", stored, err)
	}
}

func TestABatchRunAgainResumesWhereItPaused(t *testing.T) {
	p := newPortal(newJournal(t))
	for _, asked := range []apitype.NewBatch{{}, {Again: true, Limit: 1}, {Resume: true}} {
		if _, _, err := p.run(t, "invoice\nA-1\nA-2\nA-3\n", asked); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprint(p.entered); got != "map[A-1:2 A-2:2 A-3:2]" {
		t.Fatalf("entered %s", got)
	}
}
