// Package lease gives each computer one controller at a time. When a lease ends, its running calls
// are stopped and its held keys released before the next holder's first call begins.
package lease

import (
	"context"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Holder is one party that may have control: a bridge process, a grant over HTTP, or one of the owner's tools.
type Holder struct {
	ID    string
	Label string
	// ConnectionID is empty for the owner.
	ConnectionID string
}

// Owner reports whether the holder is the owner.
func (h Holder) Owner() bool { return h.ConnectionID == "" }

// shares reports whether h may act under the other's lease. The owner's console and shell work together.
func (h Holder) shares(other Holder) bool { return h.ID == other.ID || h.Owner() && other.Owner() }

// Why a running call was stopped.
var (
	ErrTakenOver = fault.New(fault.ComputerBusy, "the owner took control, which stopped this call; part of it may have run").
			Try("Wait until the owner releases control, then look at the screen before you go on.")
	ErrReleased = fault.New(fault.Cancelled, "control was released, which stopped this call; part of it may have run").
			Try("Look at the screen before you go on.")
)

// Table holds the leases of all computers.
type Table struct {
	events *event.Bus
	ended  func(computerID string, takeover bool)

	mu sync.Mutex
	// terms has each computer's latest term, which may have ended.
	terms map[string]*term
}

// term is one holder's unbroken time in control.
type term struct {
	holder Holder
	life   context.Context
	stop   context.CancelCauseFunc
	// yields is set when the owner acted without taking over, so an agent need not wait for the expiry.
	yields  bool
	running int
	expires time.Time
	timer   *time.Timer
	calls   sync.WaitGroup
	// ready is closed when the term before has been cleaned up, and clean when this one has.
	ready, clean chan struct{}
	// turn is held by the call whose input is being sent.
	turn chan struct{}
}

// New returns a Table that calls ended between one lease and the next, saying whether it was the owner's takeover.
func New(events *event.Bus, ended func(computerID string, takeover bool)) *Table {
	return &Table{events: events, ended: ended, terms: map[string]*term{}}
}

func (t *Table) current(computerID string) *term {
	if m := t.terms[computerID]; m != nil && m.life.Err() == nil {
		return m
	}
	return nil
}

func (t *Table) begin(computerID string, h Holder) *term {
	m := &term{holder: h, ready: make(chan struct{}), clean: make(chan struct{}), turn: make(chan struct{}, 1)}
	m.life, m.stop = context.WithCancelCause(context.Background())
	if last := t.terms[computerID]; last != nil {
		m.ready = last.clean
	} else {
		close(m.ready)
	}
	m.timer = time.AfterFunc(limits.Lease, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if m.running == 0 && !time.Now().Before(m.expires) {
			t.end(computerID, m, ErrReleased)
		}
	})
	t.terms[computerID] = m
	t.events.Publish("lease", computerID)
	return m
}

func (t *Table) end(computerID string, m *term, cause error) {
	if m.life.Err() != nil {
		return
	}
	m.stop(cause)
	m.timer.Stop()
	t.events.Publish("lease", computerID)
	takeover := m.holder.Owner() && !m.yields
	go func() {
		<-m.ready
		m.calls.Wait()
		t.ended(computerID, takeover)
		close(m.clean)
	}()
}

// Release ends the lease if h has it, and returns once its keys are up. It reports whether h had it.
// An owner's call may also release the owner's takeover.
func (t *Table) Release(computerID string, h Holder) bool {
	t.mu.Lock()
	m := t.current(computerID)
	held := m != nil && h.shares(m.holder)
	if held {
		t.end(computerID, m, ErrReleased)
	}
	t.mu.Unlock()
	if held {
		<-m.clean
	}
	return held
}

// End ends every lease that match picks, stopping its calls with the cause.
func (t *Table) End(cause error, match func(computerID string, h Holder) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for computerID, m := range t.terms {
		if match(computerID, m.holder) {
			t.end(computerID, m, cause)
		}
	}
}

// Status says who has control, and whether that keeps h from acting.
func (t *Table) Status(computerID string, h Holder) (status apitype.Lease, busy bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.current(computerID)
	if m == nil || m.yields && m.running == 0 {
		return status, false
	}
	status = apitype.Lease{Held: true, Holder: m.holder.Label, Owner: m.holder.Owner(), ConnectionID: m.holder.ConnectionID}
	if m.running == 0 {
		status.ExpiresAt = m.expires.UTC()
	}
	return status, !h.shares(m.holder)
}
