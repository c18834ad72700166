package desktop

import (
	"context"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// typeStepwise sends a type action as the actions that it is made of, since each may move the keyboard to another field.
func (d *Desktop) typeStepwise(ctx context.Context, p plan, effect *wire.Effect) error {
	if p.at != nil {
		click := plan{Action: wire.Action{Action: wire.ActionClick}, at: p.at, button: buttons["left"]}
		if err := d.settled(ctx, func() error { return d.send(ctx, click, effect) }); err != nil {
			return err
		}
	}
	if p.at = nil; p.Secret != "" {
		return d.send(ctx, p, effect)
	}
	for rest := p.text; rest != ""; {
		end := len(rest)
		if i := strings.IndexAny(rest, "\n\t"); i >= 0 {
			end = max(i, 1)
		}
		piece := rest[:end]
		rest = rest[end:]
		if err := d.send(ctx, plan{Action: wire.Action{Action: wire.ActionType, Text: &piece}, text: piece}, effect); err != nil {
			return err
		}
	}
	return nil
}
