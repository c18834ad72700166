package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// reaper is the only caller of wait, for supervised programs and orphans alike.
type reaper struct {
	// mu is held across a start, so that a child is known before it can be reaped.
	mu       sync.Mutex
	children map[int]*process
}

type process struct {
	*os.Process
	done   chan struct{}
	status syscall.WaitStatus
}

func newReaper() *reaper { return &reaper{children: map[int]*process{}} }

func (r *reaper) start(path string, argv []string, attr *os.ProcAttr) (*process, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	started, err := os.StartProcess(path, argv, attr)
	if err != nil {
		return nil, err
	}
	p := &process{Process: started, done: make(chan struct{})}
	r.children[p.Pid] = p
	return p, nil
}

func (r *reaper) run() {
	changed := make(chan os.Signal, 1)
	signal.Notify(changed, syscall.SIGCHLD)
	for {
		r.reap()
		<-changed
	}
}

// reap collects every child that has ended, and reports whether any is left.
func (r *reaper) reap() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD)
		}
		p, supervised := r.children[pid]
		switch {
		case !supervised:
		case status.Stopped():
			// A stopped worker or X server would leave the owner no way in.
			_ = p.Signal(syscall.SIGCONT)
		default:
			delete(r.children, pid)
			p.status = status
			close(p.done)
		}
	}
}

// endAll asks every remaining process to end. The kernel kills those that outlast PID 1.
func (r *reaper) endAll(grace time.Duration) {
	_ = syscall.Kill(-1, syscall.SIGTERM)
	_ = syscall.Kill(-1, syscall.SIGHUP) // An interactive shell ignores SIGTERM.
	for deadline := time.Now().Add(grace); r.reap() && time.Now().Before(deadline); {
		time.Sleep(2 * time.Millisecond)
	}
}

// wait says how the process ended. Once ctx ends, it has the grace period to end by itself.
func (p *process) wait(ctx context.Context, grace time.Duration) error {
	select {
	case <-p.done:
	case <-ctx.Done():
		_ = p.Signal(syscall.SIGTERM)
		select {
		case <-p.done:
		case <-time.After(grace):
			_ = p.Kill()
			<-p.done
		}
	}
	_ = p.Release()
	if p.status.Signaled() {
		return fmt.Errorf("ended by signal %d (%v)", p.status.Signal(), p.status.Signal())
	}
	return fmt.Errorf("exited with status %d", p.status.ExitStatus())
}
