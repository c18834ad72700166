package desktop

import (
	"context"
	"slices"

	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Guard stands between an agent and a desktop that is also a person's.
type Guard interface {
	// Begin is asked before anything that acts. Call end once the desktop has answered.
	Begin(action string) (end func(), err error)
	// Check is asked just before an action's input, with its points in screen pixels.
	Check(action string, at, to *wire.Point, chords []input.Chord) error
	// Rest is called when the agent's turn is over.
	Rest() error
}

// Admit asks the guard, if there is one, whether anything may act now.
func (d *Desktop) Admit(action string) (end func(), err error) {
	if d.Guard == nil {
		return func() {}, nil
	}
	return d.Guard.Begin(action)
}

func (d *Desktop) checkGuard(p plan) error {
	if d.Guard == nil || p.Looks() {
		return nil
	}
	chords := []input.Chord{p.modifiers}
	for _, chord := range p.chords {
		chords = append(chords, slices.Concat(p.modifiers, chord))
	}
	return d.Guard.Check(p.Action.Action, p.at, p.to, chords)
}

// pressGuarded lets each chord of a sequence take effect, so that the guard sees the window that the next would reach.
func (d *Desktop) pressGuarded(ctx context.Context, p plan) error {
	one := p
	one.Steps = 1
	for _, chord := range slices.Repeat(p.chords, max(1, p.Steps)) {
		one.chords = []input.Chord{chord}
		if err := d.settled(ctx, func() error { return d.pressKeys(ctx, one) }); err != nil {
			return err
		}
	}
	return nil
}

// endTurn releases what is held, and has the guard give back what was borrowed.
func (d *Desktop) endTurn() error {
	if err := d.Release(); err != nil || d.Guard == nil {
		return err
	}
	return d.Guard.Rest()
}
