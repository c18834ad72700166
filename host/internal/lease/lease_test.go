package lease

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

var (
	first  = Holder{ID: "1", Label: "first", ConnectionID: "c1"}
	second = Holder{ID: "2", Label: "second", ConnectionID: "c1"}
	owner  = Holder{ID: "owner", Label: "owner"}
)

func act(table *Table, h Holder) error {
	_, done, err := table.Acquire(context.Background(), "pc", h)
	if err == nil {
		done()
	}
	return err
}

func wantBusy(t *testing.T, table *Table, h Holder, busy bool) {
	t.Helper()
	if err := act(table, h); fault.Is(err, fault.ComputerBusy) != busy {
		t.Fatalf("%s: got %v, want busy=%t", h.Label, err, busy)
	}
}

func TestExpiryCountsFromTheLastCallsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var released atomic.Int32
		table := New(new(event.Bus), func(string, bool) { released.Add(1) })
		_, done, _ := table.Acquire(t.Context(), "pc", first)
		time.Sleep(3 * limits.Lease)
		wantBusy(t, table, second, true)
		done()
		time.Sleep(limits.Lease - time.Second)
		wantBusy(t, table, first, false)
		time.Sleep(limits.Lease - time.Second)
		wantBusy(t, table, second, true)
		time.Sleep(2 * time.Second)
		if released.Load() != 1 {
			t.Fatalf("keys were released %d times", released.Load())
		}
		wantBusy(t, table, second, false)
	})
}

func TestAWaitingQuestionKeepsTheLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := New(new(event.Bus), func(string, bool) {})
		question, settle := context.WithCancel(t.Context())
		table.Keep(question, "pc", second)
		wantBusy(t, table, first, false)
		table.Keep(question, "pc", first)
		time.Sleep(10 * limits.Lease)
		wantBusy(t, table, second, true)
		settle()
		time.Sleep(limits.Lease + time.Second)
		wantBusy(t, table, second, false)
	})
}

func TestTakeoverStopsTheCallDropsTheQueueAndReleasesKeysFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		steps := make(chan string, 10)
		table := New(new(event.Bus), func(string, bool) { steps <- "keys up" })
		for range 3 {
			go func() {
				ctx, done, _ := table.Acquire(t.Context(), "pc", first)
				defer done()
				ctx, finish, err := Turn(ctx)
				if err != nil {
					return
				}
				defer finish()
				<-ctx.Done()
				if _, _, err := table.Acquire(context.WithoutCancel(ctx), "pc", first); errors.Is(err, ErrTakenOver) {
					time.Sleep(time.Second)
					steps <- "stopped"
				}
			}()
		}
		synctest.Wait()
		_, done, err := table.TakeOver(t.Context(), "pc", owner)
		if err != nil {
			t.Fatal(err)
		}
		steps <- "owner"
		if got := []string{<-steps, <-steps, <-steps}; !slices.Equal(got, []string{"stopped", "keys up", "owner"}) {
			t.Fatalf("got %v", got)
		}
		done()
		wantBusy(t, table, first, true)
		table.Release("pc", owner)
		wantBusy(t, table, first, false)
	})
}

func TestTheOwnersPlainCallKeepsNobodyOut(t *testing.T) {
	table := New(new(event.Bus), func(string, bool) {})
	wantBusy(t, table, owner, false)
	wantBusy(t, table, first, false)
	wantBusy(t, table, owner, true)
	if table.Release("pc", second) || !table.Release("pc", first) {
		t.Fatal("only the holder can release")
	}
}

func TestInputOfTwoHoldersNeverOverlaps(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		var inside, overlaps atomic.Int32
		use := func() {
			if inside.Add(1) > 1 {
				overlaps.Add(1)
			}
			time.Sleep(20 * time.Microsecond)
			inside.Add(-1)
		}
		table := New(new(event.Bus), func(string, bool) { use() })
		var all sync.WaitGroup
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 8), 5, 40).Draw(rt, "steps") {
			h, enter := []Holder{first, second, owner}[step%3], table.Acquire
			if step == 5 {
				enter = table.TakeOver
			}
			all.Go(func() {
				if step > 5 {
					table.Release("pc", h)
				} else if ctx, done, err := enter(context.Background(), "pc", h); err == nil {
					defer done()
					if _, finish, err := Turn(ctx); err == nil {
						use()
						finish()
					}
				}
			})
		}
		all.Wait()
		if overlaps.Load() > 0 {
			rt.Fatal("two sent input at once")
		}
	})
}
