// Package supervisor is the guest's PID 1. It prepares the system, keeps the desktop and the worker
// running, and reaps orphans. It is root, so it reads nothing that the desktop user can write while that user runs.
package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// Socket is where the worker takes links. Only root can connect.
	Socket = runDir + "/agent.sock"
	// RoleWorker is the first argument of the worker, which must call BecomeWorker before all else.
	RoleWorker = "worker"

	runDir = "/run/computer"
	// authorityDir is the desktop user's, because xauth waits 20 seconds for a lock that it cannot make.
	authorityDir = runDir + "/x11"
	authority    = authorityDir + "/Xauthority"
	display      = ":0"
	background   = "#51657f"

	// workerGrace lets the worker close the browser, which saves its cookies then.
	workerGrace  = 4 * time.Second
	programGrace = 300 * time.Millisecond
)

// desktop is what every supervised program shares.
type desktop struct {
	settings wire.Settings
	env      []string
	reaper   *reaper
	listener *os.File
	// programOutput leads to desktop.log, and workerOutput to the engine's log as well.
	programOutput, workerOutput *os.File
	discard                     *os.File
}

// Run supervises until ctx ends, and then stops every process.
func Run(ctx context.Context) error {
	if os.Getpid() != 1 {
		return errors.New("the supervisor rewrites system files, so it runs only as a container's first process")
	}
	runtime.GOMAXPROCS(1)
	reserveThreads()
	d, err := prepare()
	if err != nil {
		return err
	}
	go d.reaper.run()
	// The bus outlives the display, so that the browser can still use it while it closes.
	busCtx, stopBus := context.WithCancel(context.Background())
	var bus sync.WaitGroup
	bus.Go(func() { keep(busCtx, "dbus-daemon", d.runBus) })
	keep(ctx, "Xvfb", d.runDisplay)
	stopBus()
	bus.Wait()
	d.reaper.endAll(programGrace)
	return nil
}

func prepare() (*desktop, error) {
	for _, name := range []string{"Xvfb", "openbox", "tint2", "dbus-daemon"} {
		if _, err := exec.LookPath(name); err != nil {
			return nil, fmt.Errorf("the image has no %s: build it FROM the computer-mcp image, or leave out --image", name)
		}
	}
	settings, err := readSettings()
	if err != nil {
		return nil, err
	}
	if err := guardMounts(settings); err != nil {
		return nil, err
	}
	d := &desktop{settings: settings, reaper: newReaper()}
	if err := resetRunFiles(settings); err != nil {
		return nil, err
	}
	if d.listener, err = listen(); err != nil {
		return nil, err
	}
	err = errors.Join(writeAccount(settings), prepareHome(settings), writeHosts(), prepareNetwork(), setTimezone(settings.Timezone), ensureLocale(settings.Locale))
	if err != nil {
		return nil, err
	}
	d.env = sessionEnv(settings)
	desktopLog, err := logs.Default.Open(wire.DesktopLog)
	if err != nil {
		return nil, err
	}
	both := io.MultiWriter(desktopLog, os.Stderr)
	log.SetOutput(both)
	log.Printf("starting the desktop at %dx%d", settings.Screen.Width, settings.Screen.Height)
	if d.discard, err = os.OpenFile(os.DevNull, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	if d.programOutput, err = pipeTo(desktopLog); err != nil {
		return nil, err
	}
	d.workerOutput, err = pipeTo(both)
	return d, err
}

func readSettings() (settings wire.Settings, err error) {
	data, err := os.ReadFile(wire.SettingsPath)
	if err == nil {
		err = json.Unmarshal(data, &settings)
	}
	if err == nil && settings.UID <= 0 {
		err = errors.New("the desktop user is never root")
	}
	if err != nil {
		return settings, fmt.Errorf("read %s: %w", wire.SettingsPath, err)
	}
	return settings, nil
}

// listen makes the socket once, so that a link that comes while the worker starts waits in its backlog.
func listen() (*os.File, error) {
	defer syscall.Umask(syscall.Umask(0o177))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: Socket})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	return listener.File()
}

// pipeTo returns a file, for children to inherit, whose bytes go to w.
func pipeTo(w io.Writer) (*os.File, error) {
	r, file, err := os.Pipe()
	if err == nil {
		go func() { _, _ = io.Copy(w, r) }()
	}
	return file, err
}
