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

	"github.com/computer-mcp/computer-mcp/guestagent/browser"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/launch"
	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// handOverTime is how long a running instance has to show a new window or title before its present one is taken as the answer.
const handOverTime = 1500 * time.Millisecond

// start is one started program, and what tells its windows from others.
type start struct {
	command string
	// mark is in the environment of all that the program starts, even what leaves its session.
	mark    string
	before  []wire.Window
	browser *browser.Browser

	program        *shell.Program
	stdout, stderr tail

	exitedAt time.Time
	code     int
	signal   string
	// handedOver is whether the window belongs to an instance that ran already.
	handedOver bool
}

func (s *start) exited() bool {
	select {
	case <-s.program.Exited():
		if s.exitedAt.IsZero() {
			s.code, s.signal = s.program.Status()
			s.exitedAt = time.Now()
		}
		return true
	default:
		return false
	}
}

func (s *start) crashed() bool { return s.exited() && s.code != 0 }

// window returns the index of the window that the launch led to, or -1.
func (s *start) window(windows []wire.Window) int {
	earlier := func(w wire.Window) int {
		return slices.IndexFunc(s.before, func(old wire.Window) bool { return old.ID == w.ID })
	}
	s.handedOver = false
	if i := slices.IndexFunc(windows, func(w wire.Window) bool { return earlier(w) < 0 && s.started(w.PID) }); i >= 0 {
		return i
	}
	s.handedOver = true
	if i := slices.IndexFunc(windows, func(w wire.Window) bool { return earlier(w) < 0 && s.mayServe(w) }); i >= 0 {
		s.handedOver = s.exited() || slices.ContainsFunc(s.before, func(old wire.Window) bool { return old.PID == windows[i].PID })
		return i
	}
	if !s.exited() {
		return -1
	}
	if i := slices.IndexFunc(windows, func(w wire.Window) bool {
		old := earlier(w)
		return old >= 0 && s.mayServe(w) && (w.Title != s.before[old].Title || (w.Active && !s.before[old].Active))
	}); i >= 0 {
		return i
	}
	// A program that printed its version or its usage asked nothing of a running instance.
	if time.Since(s.exitedAt) > handOverTime && s.stdout.String() == "" {
		return slices.IndexFunc(windows, s.sameProgram)
	}
	return -1
}

// started reports whether the process descends from the program.
func (s *start) started(pid int) bool {
	if session, err := unix.Getsid(pid); pid != 0 && err == nil && session == s.program.PID() {
		return true
	}
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return bytes.Contains(environment, []byte(s.mark))
}

// mayServe reports whether the window could be showing what the program was asked for. One that opens files passes them to any other.
func (s *start) mayServe(w wire.Window) bool {
	return s.sameProgram(w) || slices.Contains([]string{"xdg-open", "gio", "gtk-launch"}, filepath.Base(s.command))
}

// sameProgram reports whether the window belongs to another instance of the program.
func (s *start) sameProgram(w wire.Window) bool {
	name := strings.ToLower(filepath.Base(s.command))
	if launch.Handles(name) && w.PID == s.browser.PID() {
		return true
	}
	// An interpreter runs many programs, so its own name says nothing; their window classes do.
	class := strings.ToLower(w.App)
	return class == name || strings.HasPrefix(class, name+"-") || strings.HasSuffix(class, "."+name)
}

// report adds what is known of the process to what the wait found.
func (s *start) report(o *wire.Opening) {
	if o.Outcome == wire.Opened {
		if s.handedOver {
			o.Note = "An instance that was already running took it over."
		}
		return
	}
	if s.exited() {
		o.ExitCode, o.Signal = &s.code, s.signal
	} else {
		o.Note += fmt.Sprintf(" It still runs, as process %d.", s.program.PID())
	}
	o.Stderr = s.stderr.String()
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
