package application

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// handOverTime is how long a running instance has to show a new window or title before its present one is taken as the answer.
const handOverTime = 1500 * time.Millisecond

// launch is one started program, and what tells its windows from others.
type launch struct {
	command string
	// mark is in the environment of all that the program starts, even what leaves its session.
	mark    string
	before  []wire.Window
	browser Browser

	program        *shell.Program
	stdout, stderr tail

	exitedAt time.Time
	code     int
	signal   string
	// handedOver is whether the window belongs to an instance that ran already.
	handedOver bool
}

func (l *launch) exited() bool {
	select {
	case <-l.program.Exited():
		if l.exitedAt.IsZero() {
			l.code, l.signal = l.program.Status()
			l.exitedAt = time.Now()
		}
		return true
	default:
		return false
	}
}

func (l *launch) crashed() bool { return l.exited() && l.code != 0 }

// window returns the index of the window that the launch led to, or -1.
func (l *launch) window(windows []wire.Window) int {
	earlier := func(w wire.Window) int {
		return slices.IndexFunc(l.before, func(old wire.Window) bool { return old.ID == w.ID })
	}
	l.handedOver = false
	if i := slices.IndexFunc(windows, func(w wire.Window) bool { return earlier(w) < 0 && l.started(w.PID) }); i >= 0 {
		return i
	}
	l.handedOver = true
	if i := slices.IndexFunc(windows, func(w wire.Window) bool { return earlier(w) < 0 && l.sameProgram(w) }); i >= 0 {
		l.handedOver = l.exited() || slices.ContainsFunc(l.before, func(old wire.Window) bool { return old.PID == windows[i].PID })
		return i
	}
	if !l.exited() {
		return -1
	}
	if i := slices.IndexFunc(windows, func(w wire.Window) bool {
		old := earlier(w)
		return old >= 0 && l.sameProgram(w) && (w.Title != l.before[old].Title || (w.Active && !l.before[old].Active))
	}); i >= 0 {
		return i
	}
	// A program that printed its version or its usage asked nothing of a running instance.
	if time.Since(l.exitedAt) > handOverTime && l.stdout.String() == "" {
		return slices.IndexFunc(windows, l.sameProgram)
	}
	return -1
}

// started reports whether the process descends from the program.
func (l *launch) started(pid int) bool {
	if session, err := unix.Getsid(pid); pid != 0 && err == nil && session == l.program.PID() {
		return true
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return bytes.Contains(environment, []byte(l.mark))
}

// sameProgram reports whether the window belongs to another instance of the program.
func (l *launch) sameProgram(w wire.Window) bool {
	name := strings.ToLower(filepath.Base(l.command))
	if handlesURLs(name) && w.PID == l.browser.PID() {
		return true
	}
	// An interpreter runs many programs, so its own name says nothing; their window classes do.
	class := strings.ToLower(w.App)
	return class == name || strings.HasPrefix(class, name+"-") || strings.HasSuffix(class, "."+name)
}

// report adds what is known of the process to what the wait found.
func (l *launch) report(o *wire.Opening) {
	if o.Outcome == wire.Opened {
		if l.handedOver {
			o.Note = "An instance that was already running took it over."
		}
		return
	}
	if l.exited() {
		o.ExitCode, o.Signal = &l.code, l.signal
	} else {
		o.Note += fmt.Sprintf(" It still runs, as process %d.", l.program.PID())
	}
	o.Stderr = l.stderr.String()
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p[max(0, len(p)-limits.CrashOutputBytes):]...)
	t.kept = t.kept[max(0, len(t.kept)-limits.CrashOutputBytes):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(clip.Tail(clip.Resume(t.kept), limits.CrashOutputBytes))
}
