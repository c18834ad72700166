package recorder

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/guestagent/scene"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// followShell records what comes of using the panel or the desktop's menu: a program opens, or a window comes forward.
func (t *take) followShell(before *scene.Scene) {
	t.toolbar = nil
	t.pending = func(_ context.Context, now *scene.Scene) {
		if w := scene.NewWindow(before, now); w != nil {
			t.add(nil, wire.TaughtStep{Action: "open", Value: t.command(*w)})
		} else if w := now.Window; w.ID != 0 && w.ID != before.Window.ID {
			t.add(nil, wire.TaughtStep{Action: "focus_window", Value: w.Title, Target: &wire.Target{App: w.App, Window: w.Title}})
		}
	}
}

func (t *take) followTitleBar(before, s *scene.Scene) {
	target, _ := t.describe(s, -1)
	target.Role, target.Name = "titlebar", "Close"
	t.toolbar = nil
	t.pending = func(_ context.Context, now *scene.Scene) {
		// A program that has unsaved work asks before it closes.
		asked := scene.NewWindow(before, now)
		if scene.Caused(scene.Closed, s, now) || asked != nil && asked.PID == s.Window.PID {
			t.add(nil, wire.TaughtStep{Action: "click", Target: &target, Expect: scene.Effect(s, now)})
		}
	}
}

// command is the program that owns a window and its arguments, one a line.
func (t *take) command(w wire.Window) string {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", w.PID))
	if err != nil || len(line) == 0 || w.PID == t.Browser.PID() {
		return strings.ToLower(w.App)
	}
	words := strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
	words[0] = filepath.Base(words[0])
	return strings.Join(words, "\n")
}
