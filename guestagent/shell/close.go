package shell

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// StopJobs ends the running jobs, where no container's end would.
func (s *Shell) StopJobs() {
	s.mu.Lock()
	jobs := slices.Clone(s.jobs)
	s.mu.Unlock()
	var stopping sync.WaitGroup
	for _, j := range jobs {
		if !closed(j.silent) {
			stopping.Go(func() { j.process.stop(unix.SIGTERM) })
		}
	}
	stopping.Wait()
}
