package shell

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Shell holds a computer's jobs and terminals, which outlive any link.
type Shell struct {
	workspace string
	logs      logs.Dir

	mu        sync.Mutex
	jobs      []*job // The oldest first.
	terminals []*terminal
}

// New returns a Shell whose programs start in workspace, with this process's user and environment.
func New(workspace string, channels logs.Dir) *Shell {
	return &Shell{workspace: workspace, logs: channels}
}

// Handle makes mux answer the methods of commands, terminals and tail_logs.
func (s *Shell) Handle(mux *link.Mux) {
	HandleExec(mux, s.workspace)
	wire.Run.Handle(mux, s.run)
	wire.LogsTail.Handle(mux, s.tail)
	s.HandleLogs(mux)
	wire.TerminalAttach.Handle(mux, s.attach)
	wire.TerminalList.Handle(mux, s.listTerminals)
	wire.TerminalClose.Handle(mux, s.closeTerminal)
}

// HandleLogs makes mux answer only the owner's reading of logs.
func (s *Shell) HandleLogs(mux *link.Mux) {
	wire.LogsFollow.Handle(mux, s.follow)
	wire.LogsList.Handle(mux, s.channels)
}

func (s *Shell) startJob(request wire.RunRequest) (*job, error) {
	// Python would otherwise keep a job's progress in its buffer until the end.
	cmd, err := command(s.workspace, request.Cwd, []string{"PYTHONUNBUFFERED=1"}, "bash", "-c", "--", request.Command)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if running := s.running(); len(running) >= limits.RunningJobs {
		return nil, fault.New(fault.TooLarge, "%d jobs are running, which is the limit, so nothing ran", len(running)).
			Try("End one with stopJob: %s.", strings.Join(running, ", "))
	}
	s.forgetOld()
	// A random id never names another job after a restart.
	j := &job{id: logs.JobPrefix + strings.ToLower(rand.Text()[:8]), exited: make(chan struct{}), silent: make(chan struct{})}
	if j.log, err = s.logs.Open(j.id); err != nil {
		return nil, err
	}
	if j.process, j.drains, err = startPiped(cmd, stream{j, &j.stdout}, stream{j, &j.stderr}); err != nil {
		_ = j.log.Close()
		s.forget(j)
		return nil, err
	}
	go j.watch()
	s.jobs = append(s.jobs, j)
	return j, nil
}

// running, forgetOld and forget need s.mu.
func (s *Shell) running() (ids []string) {
	for _, j := range s.jobs {
		if !closed(j.exited) {
			ids = append(ids, j.id)
		}
	}
	return ids
}

func (s *Shell) forgetOld() {
	// By their ends, so that a long job is not forgotten the moment that its result is ready.
	finished := slices.DeleteFunc(slices.Clone(s.jobs), func(j *job) bool { return !closed(j.silent) })
	slices.SortFunc(finished, func(a, b *job) int { return b.silentSince.Compare(a.silentSince) })
	var size int64
	for i, j := range finished {
		if size += min(j.written(), limits.JobLogBytes); i >= limits.FinishedJobs || size > limits.FinishedJobBytes {
			s.forget(j)
		}
	}
}

func (s *Shell) forget(j *job) {
	s.jobs = slices.DeleteFunc(s.jobs, func(other *job) bool { return other == j })
	_ = os.Remove(s.logs.Path(j.id))
}

// job returns nil if there is none with the id.
func (s *Shell) job(id string) *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.jobs, func(j *job) bool { return j.id == id }); at >= 0 {
		return s.jobs[at]
	}
	return nil
}
