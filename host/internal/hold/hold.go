// Package hold tracks work that a daemon must finish before a newer build may replace it.
package hold

import (
	"maps"
	"slices"
	"sync"
)

// Set is the work in progress. The zero value is empty.
type Set struct {
	mu   sync.Mutex
	work map[string]int
}

// Begin notes a piece of work until the returned function is called.
func (s *Set) Begin(what string) (end func()) {
	s.add(what, 1)
	return sync.OnceFunc(func() { s.add(what, -1) })
}

func (s *Set) add(what string, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.work == nil {
		s.work = map[string]int{}
	}
	if s.work[what] += n; s.work[what] == 0 {
		delete(s.work, what)
	}
}

// List names the work in progress.
func (s *Set) List() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.work))
}
