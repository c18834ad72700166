// Package fleet decides which computers a connection to several reaches, which one a call means,
// and whether it may start another. A nil grant is the owner, who reaches all and has no cap.
package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/event"
	"github.com/computer-mcp/computer-mcp/host/internal/grant"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Fleets serves every fleet connection of a catalog.
type Fleets struct {
	Computers *computer.Registry
	Grants    *grant.Registry
	Events    *event.Bus

	mu    sync.Mutex
	focus apitype.Focus
	// starting counts, by grant, the starts that have been admitted and are not over.
	starting map[string][]*start
}

// start is one admitted start. Its computer is nil if it makes a new one.
type start struct{ computer *computer.Computer }

// Focus returns what the owner is looking at.
func (f *Fleets) Focus() apitype.Focus {
	f.mu.Lock()
	defer f.mu.Unlock()
	return apitype.Focus{Active: f.focus.Active, Selected: append([]string{}, f.focus.Selected...)}
}

// SetFocus notes what the owner is looking at, until the daemon ends.
func (f *Fleets) SetFocus(focus apitype.Focus) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.focus = focus
	f.Events.Publish("focus", "")
}

// Members returns the computers in the grant's scope, oldest first.
func (f *Fleets) Members(g *grant.Grant) []*computer.Computer {
	return slices.DeleteFunc(f.Computers.List(), func(c *computer.Computer) bool { return g != nil && !g.Reaches(c) })
}

// Active returns the member that the console has in focus, or nil.
func (f *Fleets) Active(g *grant.Grant) *computer.Computer {
	if c, err := f.Computers.Find(f.Focus().Active); err == nil && (g == nil || g.Reaches(c)) {
		return c
	}
	return nil
}

// Default returns the member that a look means when it names none: the one in focus, or else the oldest that runs. It may be nil.
func (f *Fleets) Default(g *grant.Grant) *computer.Computer {
	members := f.Members(g)
	if len(members) == 0 {
		return nil
	}
	return cmp.Or(f.Active(g), members[max(0, slices.IndexFunc(members, (*computer.Computer).Wanted))])
}

// Pick returns the member that a call means. One that changes anything must name it if there are several,
// since the owner's focus can move between a look and an action.
func (f *Fleets) Pick(g *grant.Grant, instance string, changes bool) (*computer.Computer, error) {
	members := f.Members(g)
	names := make([]string, len(members))
	for i, c := range members {
		if names[i] = c.Name; c.Is(instance) {
			return c, nil
		}
	}
	switch list := strings.Join(names, ", "); {
	case instance != "":
		// It is not told whether such a computer exists.
		return nil, fault.New(fault.Forbidden, "there is no instance %.200q in this connection's scope", instance).Try("Give one of: %s.", cmp.Or(list, "none yet; see start_instance"))
	case len(members) == 0:
		return nil, fault.New(fault.NotFound, "this connection has no instance yet").Try("Start one with start_instance, or ask the owner to run `computer-mcp up` in a worktree.")
	case len(members) > 1 && changes:
		return nil, fault.New(fault.Ambiguous, "%d instances are in scope, and this call names none", len(members)).Try("Add instance, one of: %s.", list)
	}
	return f.Default(g), nil
}

// Start runs launch within the grant's cap. c is the member to start, or nil if launch makes a computer,
// which then joins the scope even if it fails to start.
func (f *Fleets) Start(ctx context.Context, g *grant.Grant, c *computer.Computer, launch func() (*computer.Computer, error)) (*computer.Computer, error) {
	if g == nil {
		return launch()
	}
	s := &start{c}
	if err := f.admit(g, s); err != nil {
		return nil, err
	}
	defer func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.starting[g.ID] = slices.DeleteFunc(f.starting[g.ID], func(other *start) bool { return other == s })
	}()
	started, err := launch()
	if c == nil && started != nil {
		err = cmp.Or(f.Grants.Adopt(ctx, g, started.ID), err)
	}
	return started, err
}

func (f *Fleets) admit(g *grant.Grant, s *start) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	scope, starts := g.Fleet(), append(slices.Clone(f.starting[g.ID]), s)
	running, made := 0, 0
	for _, other := range starts {
		if other.computer == nil {
			running, made = running+1, made+1
		}
	}
	for _, c := range f.Members(g) {
		if c.Wanted() || slices.ContainsFunc(starts, func(other *start) bool { return other.computer == c }) {
			running++
		}
		if slices.Contains(scope.Made, c.ID) {
			made++
		}
	}
	switch {
	case s.computer != nil && s.computer.Wanted():
	case running > scope.Max:
		return fault.New(fault.Forbidden, "this connection may have at most %d instances running", scope.Max).Try("Stop one with stop_instance first.")
	case s.computer == nil && made > scope.Max:
		return fault.New(fault.Forbidden, "this connection has made %d instances, which is its cap", scope.Max).Try("Use one of them, or ask the owner to delete some.")
	}
	if f.starting == nil {
		f.starting = map[string][]*start{}
	}
	f.starting[g.ID] = starts
	return nil
}
