package worker

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// hello answers once the window manager runs: until then a new window would not get the keyboard.
func (w *worker) hello(ctx context.Context, _ link.None) (wire.Greeting, error) {
	membership, _ := os.ReadFile("/proc/self/cgroup") // Without it, no limit is known.
	greeting := wire.Greeting{
		Screen:         w.desktop.Screen.View.Screen,
		Limits:         readLimits(os.DirFS("/sys/fs/cgroup"), string(membership)),
		BrowserSandbox: canMakeNamespaces(),
	}
	ticker := time.NewTicker(2 * time.Millisecond)
	defer ticker.Stop()
	for window.Manager(w.desktop.X) == 0 {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return wire.Greeting{}, ctx.Err()
		}
	}
	return greeting, nil
}

// canMakeNamespaces tries what Chromium's sandbox does. The program does not exist,
// so an error that says so proves that the child got as far as running it.
var canMakeNamespaces = sync.OnceValue(func() bool {
	probe := exec.Command("/proc/self/no-such-program")
	probe.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID | syscall.CLONE_NEWNET}
	return errors.Is(probe.Run(), syscall.ENOENT)
})
