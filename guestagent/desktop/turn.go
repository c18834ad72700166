package desktop

import "context"

// InTurn runs send while no action is sending input.
func (d *Desktop) InTurn(ctx context.Context, send func() error) error {
	select {
	case d.turn <- struct{}{}:
		defer func() { <-d.turn }()
		return send()
	case <-ctx.Done():
		return ctx.Err()
	}
}
