// Package event tells watchers what changed, so that the console needs no polling.
// An event carries no data and repeats are merged, so a slow watcher costs nothing and misses nothing.
package event

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Bus passes events to watchers. The zero value is ready.
type Bus struct {
	mu       sync.Mutex
	watchers map[*watcher]bool
}

type watcher struct {
	pending []apitype.Event
	wake    chan struct{}
}

// Publish says that something under the topic changed. It never blocks.
func (b *Bus) Publish(topic, computerID string) {
	e := apitype.Event{Topic: topic, ComputerID: computerID}
	b.mu.Lock()
	defer b.mu.Unlock()
	for w := range b.watchers {
		if !slices.Contains(w.pending, e) {
			w.pending = append(w.pending, e)
		}
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
}

// Watch yields what has changed since the last yield, until ctx ends. The first yield is empty and
// comes at once: state read from then on is never older than an event that is missed.
func (b *Bus) Watch(ctx context.Context) iter.Seq[[]apitype.Event] {
	return func(yield func([]apitype.Event) bool) {
		w := &watcher{wake: make(chan struct{}, 1)}
		b.mu.Lock()
		if b.watchers == nil {
			b.watchers = map[*watcher]bool{}
		}
		b.watchers[w] = true
		b.mu.Unlock()
		defer func() {
			b.mu.Lock()
			defer b.mu.Unlock()
			delete(b.watchers, w)
		}()
		for events := []apitype.Event{}; yield(events); {
			select {
			case <-ctx.Done():
				return
			case <-w.wake:
			}
			b.mu.Lock()
			events, w.pending = w.pending, []apitype.Event{}
			b.mu.Unlock()
		}
	}
}
