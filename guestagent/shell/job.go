package shell

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// job is a command of terminal_run. Both of its streams go to the log channel that its id names.
type job struct {
	id      string
	process *process
	drains  []*drain
	stopped atomic.Bool
	// exited is closed once the shell has ended and its output is in the log, and silent once no child can add to that.
	exited, silent chan struct{}
	silentSince    time.Time

	mu             sync.Mutex
	log            *logs.Writer
	stdout, stderr capture
}

// stream is the writer of one of a job's streams.
type stream struct {
	job *job
	to  *capture
}

func (s stream) Write(p []byte) (int, error) {
	s.job.mu.Lock()
	defer s.job.mu.Unlock()
	s.to.add(p)
	return s.job.log.Write(p)
}

func (j *job) watch() {
	<-j.process.done
	catchUp(j.drains...)
	// A job whose pipes have closed must be silent by the time that it is seen to have exited.
	lingers := slices.ContainsFunc(j.drains, func(d *drain) bool { return !closed(d.ended) })
	if lingers {
		close(j.exited)
	}
	for _, d := range j.drains {
		<-d.ended
	}
	_ = j.log.Close()
	j.silentSince = time.Now()
	close(j.silent)
	if !lingers {
		close(j.exited)
	}
}

func (j *job) stop() {
	if !closed(j.exited) {
		j.stopped.Store(true)
	}
	j.process.stop(unix.SIGTERM)
}

// state is empty for a nil job.
func (j *job) state() wire.JobState {
	switch {
	case j == nil:
		return wire.JobState{}
	case !closed(j.exited):
		return wire.JobState{State: wire.JobRunning}
	case j.stopped.Load():
		return wire.JobState{State: wire.JobStopped, ExitCode: &j.process.code, Signal: j.process.signal}
	}
	return wire.JobState{State: wire.JobExited, ExitCode: &j.process.code, Signal: j.process.signal}
}

func (j *job) written() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.stdout.total + j.stderr.total
}
