package supervisor

import (
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// BecomeWorker turns this process into the desktop user, closed to that user's debuggers,
// and returns the listener that PID 1 handed down.
func BecomeWorker() (net.Listener, error) {
	settings, err := readSettings()
	if err != nil {
		return nil, err
	}
	// Started from /proc/self/exe, the process would be listed as "exe".
	_ = os.WriteFile("/proc/self/comm", []byte("computer-worker"), 0)
	err = errors.Join(syscall.Setgroups(nil), syscall.Setgid(settings.GID), syscall.Setuid(settings.UID),
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
	if err != nil {
		return nil, fmt.Errorf("become the desktop user: %w", err)
	}
	reserveThreads()
	awaitPanel()
	// FileListener's copy closes on exec, so the worker's children cannot take links.
	inherited := os.NewFile(3, Socket)
	defer inherited.Close()
	return net.FileListener(inherited)
}

// BecomeAdmin gives this root process the environment that the owner's commands inherit.
func BecomeAdmin() {
	for name, value := range map[string]string{
		"HOME": "/root", "USER": "root", "LOGNAME": "root", "LANG": "C.UTF-8", "DISPLAY": display, "XAUTHORITY": authority,
	} {
		_ = os.Setenv(name, value)
	}
	for _, entry := range networkEnv() {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value)
	}
}

// reserveThreads makes idle threads ahead of need. Once a runaway program has used up the computer's
// processes no thread can be made, and Go would end this process for want of one.
func reserveThreads() {
	var held sync.WaitGroup
	spare := runtime.GOMAXPROCS(0) + 12
	held.Add(spare)
	for range spare {
		go func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			held.Done()
			held.Wait()
		}()
	}
}
