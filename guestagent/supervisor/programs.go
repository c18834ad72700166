package supervisor

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	firstRetry = 10 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// keep runs a program again whenever it ends, more slowly if it keeps failing at once.
func keep(ctx context.Context, name string, run func(context.Context) error) {
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		began := time.Now()
		err := run(ctx)
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > time.Second {
			delay = firstRetry
		}
		log.Printf("%s: %v; starting it again", name, err)
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay):
		}
	}
}

// start runs a program as the desktop user. An extra file becomes its descriptor 3.
func (d *desktop) start(stderr, extra *os.File, argv ...string) (*process, error) {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, err
	}
	return d.reaper.start(path, argv, &os.ProcAttr{
		Dir: "/", Env: d.env, Files: []*os.File{d.discard, d.programOutput, stderr, extra},
		Sys: &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: uint32(d.settings.UID), Gid: uint32(d.settings.GID)}},
	})
}

func (d *desktop) program(stderr *os.File, argv ...string) func(context.Context) error {
	return func(ctx context.Context) error {
		p, err := d.start(stderr, nil, argv...)
		if err != nil {
			return err
		}
		return p.wait(ctx, programGrace)
	}
}

func (d *desktop) runBus(ctx context.Context) error {
	return d.program(d.programOutput, "dbus-daemon", "--session", "--nofork", "--nopidfile", "--nosyslog", "--address="+busAddress(d.settings))(ctx)
}

// runDisplay runs the X server and, for as long as it lives, the programs that draw on it.
func (d *desktop) runDisplay(ctx context.Context) error {
	ready, announce, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	clearDisplayLocks()
	screen := fmt.Sprintf("%dx%dx24", d.settings.Screen.Width, d.settings.Screen.Height)
	// GLX would load LLVM into the server, which costs more time and memory than the rest of the desktop.
	server, err := d.start(d.programOutput, announce, "Xvfb", display, "-screen", "0", screen, "-dpi", "96", "-auth", authority,
		"-nolisten", "tcp", "-noreset", "-s", "0", "-extension", "GLX", "-displayfd", "3")
	_ = announce.Close()
	if err != nil {
		return err
	}
	session, endSession := context.WithCancel(ctx)
	defer endSession()
	var clients sync.WaitGroup
	defer context.AfterFunc(ctx, func() { _ = ready.Close() })()
	if _, err := bufio.NewReader(ready).ReadString('\n'); err == nil {
		clients.Go(func() { keep(session, "openbox", d.program(d.programOutput, "openbox", "--sm-disable")) })
		clients.Go(func() { keep(session, "the worker", d.runWorker) })
		clients.Go(func() {
			// tint2 sleeps for a second if it starts before the window manager has set this.
			const desktops = "_NET_NUMBER_OF_DESKTOPS"
			_ = d.program(d.programOutput, "xprop", "-root", "-f", desktops, "32c", "-set", desktops, "1")(session)
			// It fills standard error with chatter, so its launchers send their programs' to standard output.
			keep(session, "tint2", d.program(d.discard, "tint2", "-c", "/etc/xdg/tint2/tint2rc"))
		})
		clients.Go(func() { _ = d.program(d.programOutput, "hsetroot", "-solid", background)(session) })
	}
	select {
	case <-server.done:
	case <-ctx.Done():
	}
	endSession()
	clients.Wait()
	return server.wait(session, programGrace)
}

// runWorker starts the worker as root. It drops to the desktop user by itself, and so is never open to ptrace.
func (d *desktop) runWorker(ctx context.Context) error {
	errands, err := d.serveErrands()
	if err != nil {
		return err
	}
	defer errands.Close()
	p, err := d.reaper.start("/proc/self/exe", []string{wire.AgentPath, RoleWorker}, &os.ProcAttr{
		Dir: "/", Env: d.env, Files: []*os.File{d.discard, d.workerOutput, d.workerOutput, d.listener, errands},
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return err
	}
	return p.wait(ctx, workerGrace)
}
