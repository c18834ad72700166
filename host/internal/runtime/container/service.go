package container

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"sync"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// service is Podman's API service, started by the first connection and again after it has died.
// Containers do not depend on it: each has a monitor process of its own.
type service struct {
	dir    string
	caller runtime.Caller

	mu      sync.Mutex
	current *serviceRun
	stopped bool
}

type serviceRun struct {
	cmd    *exec.Cmd
	socket string
	stderr tail
	done   chan struct{}
}

func findPodman(caller runtime.Caller) (string, error) {
	if path := lookPath(caller, "podman"); path != "" {
		return path, nil
	}
	return "", fault.New(fault.Unavailable, "no container engine was found: Docker does not answer, and podman is not on PATH").
		Try("Install Podman (`sudo apt-get install podman runc uidmap`, or `make deps` in the source), or start Docker.")
}

func (s *service) dial(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 6*limits.EngineAnswer)
	defer cancel()
	// A service that had been running may be dying just now, so it gets a successor once.
	for replaced := false; ; replaced = true {
		run, err := s.running()
		if err != nil {
			return nil, err
		}
		if conn, err := run.dial(ctx); err == nil || replaced || ctx.Err() != nil {
			return conn, err
		}
	}
}

func (r *serviceRun) dial(ctx context.Context) (net.Conn, error) {
	for {
		if conn, err := net.Dial("unix", r.socket); err == nil {
			return conn, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-r.done:
			reason := cmp.Or(r.stderr.String(), r.cmd.ProcessState.String())
			return nil, fault.New(fault.Unavailable, "Podman's service did not start: %s", reason).Try("%s", fixFor(reason, "Run `podman info` to see why."))
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (s *service) running() (*serviceRun, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, net.ErrClosed
	}
	if s.current != nil {
		select {
		case <-s.current.done:
		default:
			return s.current, nil
		}
	}
	podman, err := findPodman(s.caller)
	if err != nil {
		return nil, err
	}
	// A service removes its socket as it exits, even one that a successor has made under the same name.
	run := &serviceRun{socket: filepath.Join(s.dir, "podman-"+rand.Text()[:8]+".sock"), done: make(chan struct{})}
	run.cmd = exec.Command(podman, append(podmanFlags(s.caller), "system", "service", "--time=0", "unix://"+run.socket)...)
	run.cmd.Dir, run.cmd.Env, run.cmd.Stderr = "/", callerEnviron(s.caller), &run.stderr
	run.cmd.SysProcAttr, run.cmd.WaitDelay = endWithParent(), 100*time.Millisecond
	started := make(chan error)
	go func() {
		// The kernel ties the child to the thread that started it, so that thread must stay.
		goruntime.LockOSThread()
		defer close(run.done)
		err := run.cmd.Start()
		if started <- err; err == nil {
			_ = run.cmd.Wait()
			_ = os.Remove(run.socket)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	s.current = run
	return run, nil
}

func (s *service) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	if s.current == nil {
		return
	}
	_ = s.current.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-s.current.done:
	case <-time.After(2 * time.Second):
		_ = s.current.cmd.Process.Kill()
		<-s.current.done
	}
}

// podmanFlags correct two defaults that make Podman fail or crawl.
func podmanFlags(caller runtime.Caller) (flags []string) {
	// crun refuses a machine that mounts both versions of cgroups.
	if runc := lookPath(caller, "runc"); runc != "" && !exists("/sys/fs/cgroup/cgroup.controllers") {
		flags = append(flags, "--runtime", runc)
	}
	// Without root, older versions choose vfs, which copies the whole image for each container.
	// A store that exists, or that the user has configured, stays as it is.
	store := filepath.Join(cmp.Or(caller.Env["XDG_DATA_HOME"], filepath.Join(homeDir(caller), ".local/share")), "containers/storage/libpod")
	config := filepath.Join(cmp.Or(caller.Env["XDG_CONFIG_HOME"], filepath.Join(homeDir(caller), ".config")), "containers/storage.conf")
	if os.Getuid() != 0 && caller.Env["CONTAINERS_STORAGE_CONF"] == "" && !exists(config) && (!exists(store) || exists(store+"/../overlay")) {
		flags = append(flags, "--storage-driver", "overlay")
	}
	return flags
}
