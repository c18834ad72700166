// Package consent decides whether the owner lets an agent act now. Only the owner's own routes change it; no tool does.
package consent

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const topic = "consent"

// Book holds the owner's decisions for each computer.
type Book struct {
	stored store.Documents[record]
	events *event.Bus

	mu      sync.Mutex
	records map[string]record
}

type record struct {
	ComputerID string           `json:"computerId"`
	Halted     bool             `json:"halted"`
	StoppedAt  time.Time        `json:"stoppedAt,omitzero"`
	Windows    []apitype.Window `json:"windows"`
}

// Load reads the decisions that earlier daemons were told.
func Load(ctx context.Context, s *store.Store, events *event.Bus) (*Book, error) {
	b := &Book{stored: store.Documents[record]{Store: s, Table: "consents"}, events: events, records: map[string]record{}}
	all, err := b.stored.List(ctx, "")
	for _, r := range all {
		b.records[r.ComputerID] = r
	}
	return b, err
}

// Status returns what holds now.
func (b *Book) Status(c *computer.Computer) apitype.Consent {
	b.mu.Lock()
	r := b.records[c.ID]
	b.mu.Unlock()
	return apitype.Consent{Required: c.Config().NeedsConsent(), Halted: r.Halted, StoppedAt: r.StoppedAt, Windows: open(r.Windows)}
}

func open(windows []apitype.Window) []apitype.Window {
	return slices.DeleteFunc(append([]apitype.Window{}, windows...), func(w apitype.Window) bool { return !w.Until.IsZero() && !time.Now().Before(w.Until) })
}

// Check refuses an agent's action unless the owner consents. If the owner started the very work
// that the action belongs to, started says when; otherwise it is zero.
func (b *Book) Check(c *computer.Computer, connectionID string, started time.Time) error {
	s := b.Status(c)
	covers := func(w apitype.Window) bool { return w.ConnectionID == "" || w.ConnectionID == connectionID }
	switch {
	case started.After(s.StoppedAt), slices.ContainsFunc(s.Windows, covers), !s.Required && !s.Halted:
		return nil
	case s.Halted:
		return Stopped(c)
	}
	return fault.New(fault.ConsentRequired, "acting on this computer needs its owner's consent").
		Try("Ask with ask_owner (need: consent). The owner gives it with `computer-mcp allow --name %[1]s`, or for good with "+
			"`computer-mcp allow --name %[1]s --connection %[2]s --until-revoked`. Looking needs none.", c.Name, connectionID)
}

// Stopped is the error of an action that the owner's stop ended or refused.
func Stopped(c *computer.Computer) error {
	return fault.New(fault.ConsentRequired, "the owner stopped all agent input on this computer").
		Try("Do not go on until the owner runs `computer-mcp allow --name %s`. Looking still works.", c.Name)
}

// Allow opens a window for one connection, or for all if connectionID is empty, in place of its last.
// A window for all lifts a stop.
func (b *Book) Allow(ctx context.Context, c *computer.Computer, connectionID string, asked apitype.Allow) error {
	w := apitype.Window{ConnectionID: connectionID, Reason: asked.Reason}
	length := limits.ConsentWindow
	switch {
	case asked.UntilRevoked && (connectionID == "" || asked.Seconds != 0):
		return fault.New(fault.InvalidArgument, "trust until revoked is for one connection, and has no time").Try("Give --connection ID --until-revoked, without --for.")
	case asked.Seconds < 0 || asked.Seconds > limits.LongestConsentWindow.Seconds():
		return fault.New(fault.InvalidArgument, "a window lasts more than no time and at most %.0f hours", limits.LongestConsentWindow.Hours()).
			Try("Give a time such as --for 30m, or trust a connection with --connection ID --until-revoked.")
	case asked.Seconds > 0:
		length = time.Duration(asked.Seconds * float64(time.Second))
	}
	if !asked.UntilRevoked {
		w.Until = store.Now().Add(length)
		time.AfterFunc(length, func() { b.events.Publish(topic, c.ID) })
	}
	return b.change(ctx, c.ID, false, func(r *record) {
		r.Halted = r.Halted && connectionID != ""
		r.Windows = append(without(r.Windows, connectionID), w)
	})
}

// Withdraw closes one connection's own window.
func (b *Book) Withdraw(ctx context.Context, c *computer.Computer, connectionID string) error {
	if !slices.ContainsFunc(b.Status(c).Windows, func(w apitype.Window) bool { return w.ConnectionID == connectionID }) {
		return nil
	}
	return b.change(ctx, c.ID, true, func(r *record) { r.Windows = without(r.Windows, connectionID) })
}

// Halt closes every window and refuses all agents, also on a computer that needs no consent.
func (b *Book) Halt(ctx context.Context, c *computer.Computer) error {
	return b.change(ctx, c.ID, true, func(r *record) { r.Halted, r.StoppedAt, r.Windows = true, time.Now().UTC(), nil })
}

func without(windows []apitype.Window, connectionID string) []apitype.Window {
	return slices.DeleteFunc(open(windows), func(w apitype.Window) bool { return w.ConnectionID == connectionID })
}

// change stores an edit. One that narrows takes effect even if it cannot be stored.
func (b *Book) change(ctx context.Context, computerID string, narrows bool, edit func(*record)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.records[computerID]
	r.ComputerID = computerID
	edit(&r)
	err := b.stored.Put(ctx, computerID, computerID, r)
	if err == nil || narrows {
		b.records[computerID] = r
		b.events.Publish(topic, computerID)
	}
	return err
}
