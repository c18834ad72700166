package shell

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (s *Shell) run(ctx context.Context, request wire.RunRequest) (wire.RunResult, error) {
	if err := check(request); err != nil {
		return wire.RunResult{}, err
	}
	if request.StopJob != "" {
		return s.stopJob(ctx, request.StopJob)
	}
	j, err := s.startJob(request)
	if err != nil {
		return wire.RunResult{}, err
	}
	if request.Background {
		return wire.RunResult{JobID: j.id, Cursor: "0", Note: "Started. " + jobAdvice}, nil
	}
	select {
	case <-j.exited:
	case <-time.After(cmp.Or(waitOf(request.TimeoutMs), limits.CommandWait)):
	case <-ctx.Done():
		j.stop()
		return wire.RunResult{}, ctx.Err()
	}
	result := s.result(j)
	if result.JobID == "" && result.Channel == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.forget(j)
	}
	return result, nil
}

const jobAdvice = "tail_logs with this jobId as channel (and cursor, waitMs) gives its output and exit code; stopJob ends it."

func waitOf(ms int) time.Duration {
	return time.Duration(min(ms, int(limits.CommandMaxWait.Milliseconds()))) * time.Millisecond
}

func check(request wire.RunRequest) error {
	switch {
	case (strings.TrimSpace(request.Command) == "") == (request.StopJob == ""):
		return fault.New(fault.InvalidArgument, "exactly one of command and stopJob is needed").Try("Give a command to run, or the id of a job to stop.")
	case len(request.Command) > limits.CommandBytes:
		return fault.New(fault.TooLarge, "the command has %d bytes, and the limit is %d", len(request.Command), limits.CommandBytes).
			Try("Write it to a script with files_write, and run that.")
	case strings.ContainsRune(request.Command, 0):
		return fault.New(fault.InvalidArgument, "a command cannot hold a NUL character").Try(`Write it as an escape, such as printf '\0'.`)
	}
	return nil
}

func (s *Shell) result(j *job) wire.RunResult {
	// The state is read first: output that is read later can only be more complete than it.
	state, silent := j.state(), closed(j.silent)
	result := wire.RunResult{ExitCode: state.ExitCode, Signal: state.Signal}
	j.mu.Lock()
	result.Stdout, result.Stderr, result.Truncated = share(&j.stdout, &j.stderr)
	written := j.stdout.total + j.stderr.total
	j.mu.Unlock()
	var notes []string
	switch {
	case state.State == wire.JobRunning:
		result.JobID, result.Cursor = j.id, strconv.FormatInt(written, 10)
		notes = append(notes, "Still running. "+jobAdvice)
	case !silent:
		result.Channel, result.Cursor = j.id, strconv.FormatInt(written, 10)
		notes = append(notes, "A child still runs. tail_logs reads its output on this channel; stopJob ends it.")
	case result.Truncated:
		result.Channel = j.id
	}
	if result.Truncated {
		kept := "all of it"
		if written > limits.JobLogBytes {
			kept = fmt.Sprintf("its last %d MB", limits.JobLogBytes>>20)
		}
		notes = append(notes, fmt.Sprintf(`The output was cut. For %s, page tail_logs from cursor "0", or search with grep -a in %s.`, kept, s.logs.Path(j.id)))
	}
	result.Note = strings.Join(notes, " ")
	return result
}

func (s *Shell) stopJob(ctx context.Context, id string) (wire.RunResult, error) {
	j := s.job(id)
	if j == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		return wire.RunResult{}, fault.New(fault.NotFound, "there is no job %.80q", id).Try("Running jobs: %s.", cmp.Or(strings.Join(s.running(), ", "), "none"))
	}
	note := "Stopped."
	// Once a job is silent, its session's number may be another's.
	if closed(j.silent) {
		note = "It had already ended."
	} else {
		j.stop()
	}
	select {
	case <-j.silent:
		<-j.exited
	case <-time.After(limits.StopGrace):
		return wire.RunResult{}, fault.New(fault.NotVerified, "a process of %s is still alive: it left the job's session, or cannot be killed", id).
			Try("Find it with `ps -ef` and end it with `kill`.")
	case <-ctx.Done():
		return wire.RunResult{}, ctx.Err()
	}
	state := j.state()
	return wire.RunResult{ExitCode: state.ExitCode, Signal: state.Signal, Channel: id, Note: note + " tail_logs has its output."}, nil
}
