package lease

import (
	"context"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Acquire takes or renews the lease for one piece of work, and refuses with computer_busy if another has it.
// The lease cannot expire before done is called. The returned context ends if the lease is lost.
func (t *Table) Acquire(ctx context.Context, computerID string, h Holder) (_ context.Context, done func(), _ error) {
	return t.enter(ctx, computerID, h, false)
}

// TakeOver is Acquire for the owner: it stops whoever has the lease, another of the owner's browsers included.
func (t *Table) TakeOver(ctx context.Context, computerID string, h Holder) (_ context.Context, done func(), _ error) {
	return t.enter(ctx, computerID, h, true)
}

// Keep stops h's lease, if it has one, from expiring until ctx ends. It takes none.
func (t *Table) Keep(ctx context.Context, computerID string, h Holder) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.current(computerID)
	if m == nil || m.holder.ID != h.ID {
		return
	}
	m.running++
	m.calls.Add(1)
	go func() {
		select {
		case <-ctx.Done():
		case <-m.life.Done():
		}
		t.leave(m)
	}()
}

func (t *Table) enter(ctx context.Context, computerID string, h Holder, force bool) (context.Context, func(), error) {
	m, err := t.join(ctx, computerID, h, force)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	unhook := context.AfterFunc(m.life, func() { cancel(context.Cause(m.life)) })
	done := sync.OnceFunc(func() {
		unhook()
		cancel(context.Cause(m.life))
		t.leave(m)
	})
	select {
	case <-m.ready:
		return context.WithValue(ctx, termKey{}, m), done, nil
	case <-ctx.Done():
		done()
		return nil, nil, context.Cause(ctx)
	}
}

func (t *Table) join(ctx context.Context, computerID string, h Holder, force bool) (*term, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// The next step of work that lost its lease must not take a new one.
	if outer, ok := ctx.Value(termKey{}).(*term); ok && outer.life.Err() != nil {
		return nil, context.Cause(outer.life)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	m := t.current(computerID)
	switch {
	case m == nil, h.ID == m.holder.ID, !force && h.shares(m.holder):
	case force, m.yields && m.running == 0:
		t.end(computerID, m, ErrTakenOver)
		m = nil
	default:
		return nil, m.refuse(h)
	}
	if m == nil {
		m = t.begin(computerID, h)
		m.yields = h.Owner()
	}
	if force {
		m.yields = false
	}
	m.running++
	m.calls.Add(1)
	return m, nil
}

func (t *Table) leave(m *term) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m.running--
	m.calls.Done()
	if m.life.Err() == nil {
		m.expires = time.Now().Add(limits.Lease)
		m.timer.Reset(limits.Lease)
	}
}

func (m *term) refuse(asker Holder) error {
	if m.holder.Owner() {
		return fault.New(fault.ComputerBusy, "the owner has control of this computer").Try("Wait and try again. Looking still works.")
	}
	busy := fault.New(fault.ComputerBusy, "another client, of the connection %q, has control of this computer", m.holder.Label)
	if asker.Owner() {
		return busy.Try("Add --take to stop it and take control.")
	}
	return busy.Try("Try again later: control ends when it is released, or %.0f seconds after that client's last action. Looking still works.", limits.Lease.Seconds())
}

type (
	termKey struct{}
	turnKey struct{}
)

// Turn waits until the holder's earlier input has been sent. Its ctx comes from Acquire or TakeOver.
// The steps of a call that has the turn do not wait for it again.
func Turn(ctx context.Context) (_ context.Context, done func(), _ error) {
	m := ctx.Value(termKey{}).(*term)
	if ctx.Value(turnKey{}) == m {
		return ctx, func() {}, nil
	}
	select {
	case m.turn <- struct{}{}:
	case <-m.life.Done():
		return nil, nil, context.Cause(m.life)
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
	// Input that queued before a takeover is dropped, even if its turn came at the same moment.
	if m.life.Err() != nil {
		<-m.turn
		return nil, nil, context.Cause(m.life)
	}
	return context.WithValue(ctx, turnKey{}, m), func() { <-m.turn }, nil
}
