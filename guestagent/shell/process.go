// Package shell runs programs: an agent's commands and jobs, the owner's `exec`, and the console's terminals.
// Each runs in a session of its own, so that stopping it reaches everything that it started.
package shell

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// process is a program that leads a session.
type process struct {
	pid  int
	done chan struct{}
	// code and signal are set before done is closed.
	code   int
	signal string
}

// command prepares a program that starts in dir, which is relative to the workspace.
func command(workspace, dir string, env []string, argv ...string) (*exec.Cmd, error) {
	if !filepath.IsAbs(dir) {
		if rest, ok := strings.CutPrefix(dir+"/", "~/"); ok {
			dir = filepath.Join(os.Getenv("HOME"), rest)
		} else {
			dir = filepath.Join(workspace, dir)
		}
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.New(fault.NotFound, "the working directory %.300q is not a folder, so nothing ran", dir).
			Try("Name a folder that exists; a relative one starts at %s.", workspace)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd, nil
}

// start runs cmd and closes this side's copies of its standard files.
func start(cmd *exec.Cmd) (*process, error) {
	err := cmd.Start()
	for _, stream := range []any{cmd.Stdin, cmd.Stdout, cmd.Stderr} {
		if f, ok := stream.(*os.File); ok {
			_ = f.Close()
		}
	}
	switch {
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return nil, fault.New(fault.NotFound, "the computer has no program %.300q", cmd.Args[0]).
			Try("Check the name. For pipes and other shell syntax, run `bash -c '…'`.")
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.ENOMEM):
		return nil, fault.New(fault.Unavailable, "the computer is at its limit of processes or memory, so nothing ran").
			Try("Stop a job or close an application, or run `computer-mcp restart`.")
	case err != nil:
		return nil, fault.New(fault.Forbidden, "cannot run the program: %v", err).Try("Check that it is executable and that its folder may be entered.")
	}
	p := &process{pid: cmd.Process.Pid, done: make(chan struct{})}
	// When memory runs out, the kernel should take a command before the desktop or the agent.
	_ = os.WriteFile("/proc/"+strconv.Itoa(p.pid)+"/oom_score_adj", []byte("600"), 0)
	go func() {
		defer close(p.done)
		_ = cmd.Wait() // The status says it all.
		p.code = cmd.ProcessState.ExitCode()
		if cmd.ProcessState == nil {
			return
		}
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
			p.code, p.signal = 128+int(status.Signal()), unix.SignalName(status.Signal())
		}
	}()
	return p, nil
}

// stop ends the whole session, first with the given signal and then by force.
func (p *process) stop(first unix.Signal) {
	p.signalSession(first)
	begun := time.Now()
	for next := unix.Signal(0); p.signalSession(next) && time.Since(begun) < 3*limits.StopGrace; time.Sleep(10 * time.Millisecond) {
		if time.Since(begun) > limits.StopGrace {
			next = unix.SIGKILL
		}
	}
}

// signalSession reports whether any process of the session was alive. A process group would
// miss the children of `timeout`, `make` and interactive shells, which make groups of their own.
func (p *process) signalSession(signal unix.Signal) (alive bool) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if session, err := unix.Getsid(pid); err != nil || session != p.pid {
			continue
		}
		stat, err := os.ReadFile("/proc/" + entry.Name() + "/stat")
		if err == nil && !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z")) {
			alive = unix.Kill(pid, signal) == nil || alive
		}
	}
	return alive
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
