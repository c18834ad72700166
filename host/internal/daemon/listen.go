package daemon

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/launch"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// claim takes the catalog's lock, waiting for a daemon that is leaving. It returns nil if another daemon answers.
func claim(ctx context.Context, dir catalog.Dir) (*flock.Flock, error) {
	if err := dir.Create(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, launch.Patience)
	defer cancel()
	lock := flock.New(dir.Lock())
	for ; ctx.Err() == nil; time.Sleep(launch.Poll) {
		if mine, err := lock.TryLock(); mine || err != nil {
			return lock, err
		}
		if conn, err := launch.Running(ctx, dir); err == nil {
			return nil, conn.Close()
		}
	}
	return nil, fault.New(fault.Unavailable, "another daemon holds %s but does not answer", dir.Lock()).Try("End that process, then try again.")
}

// waitWhileKept returns when ctx ends, or when the catalog was deleted and nobody could ask the daemon to stop.
func waitWhileKept(ctx context.Context, lock *flock.Flock, socket string) {
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		for _, path := range []string{lock.Path(), socket} {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				log.Printf("%s is gone; stopping", path)
				return
			}
		}
	}
}

func listenSocket(dir catalog.Dir) (net.Listener, error) {
	// The lock is held, so a socket here was left by a daemon that died.
	if info, err := os.Lstat(dir.Socket()); err == nil && info.Mode()&fs.ModeSocket != 0 {
		if err := os.Remove(dir.Socket()); err != nil {
			return nil, err
		}
	}
	l, err := net.Listen("unix", dir.Socket())
	if err != nil {
		return nil, err
	}
	return l, os.Chmod(dir.Socket(), 0o600)
}

// listenConsole takes the first free port, but prefers the catalog's last one: open pages and their sign-in belong to it.
func listenConsole(dir catalog.Dir) (l net.Listener, err error) {
	note := dir.Path("console.port")
	last, _ := os.ReadFile(note)
	var ports []string
	for port := limits.FirstConsolePort; port <= limits.LastConsolePort; port++ {
		ports = append(ports, strconv.Itoa(port))
	}
	if slices.Contains(ports, string(last)) {
		ports = slices.Insert(ports, 0, string(last))
	}
	for _, port := range ports {
		if l, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			_ = os.WriteFile(note, []byte(port), 0o600) // It is only a preference.
			return l, nil
		}
	}
	return nil, fault.New(fault.Unavailable, "no port from %d to %d is free for the console: %v", limits.FirstConsolePort, limits.LastConsolePort, err).Try("Check that the loopback interface is up.")
}
