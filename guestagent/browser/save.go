package browser

import "context"

// Save returns once the logins that a running browser holds are in its profile.
func (b *Browser) Save(ctx context.Context) {
	if in := b.running(); in != nil {
		in.jar.Flush(ctx)
	}
}
