package display

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestADisplayThatCannotBeUsedSaysWhy(t *testing.T) {
	for _, c := range []struct {
		flags, env []string
		cause, fix string
	}{
		{cause: "no window manager", fix: "openbox"},
		{env: []string{"DISPLAY="}, cause: "DISPLAY is not set", fix: "--display"},
		{env: []string{"XDG_SESSION_TYPE=wayland"}, cause: "Wayland", fix: "X11 session"},
		{env: []string{"XAUTHORITY=" + os.DevNull}, cause: "does not answer", fix: "XAUTHORITY"},
		{flags: []string{"-extension", "XTEST"}, cause: "XTEST", fix: "extensions"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			catalog := newServer(t, c.flags...).catalog
			catalog.Env = append(catalog.Env, c.env...)
			f := catalog.Refused(t, "unavailable", "init", "--name", "desk", "--runtime", "display")
			contains(t, f.Message+f.Hint, c.cause, c.fix)
			contains(t, catalog.Run("doctor", "--runtime", "display").Stdout, `"blocked"`, c.cause, c.fix)
		})
	}
}

func TestSettingsOfAContainerAreRefused(t *testing.T) {
	d := newDesk(t)
	contains(t, d.catalog.Must(t, "doctor", "--runtime", "display"), "3136x800; monitors: 2")
	m := d.catalog.Init(t, "desk", "--runtime", "display", "--display", d.name, "--consent", "always")
	for flag, why := range map[string]string{
		"--consent=never": "always required", "--consent=auto": "always required", "--network=offline": "filter", "--host-port=3000": "filter",
		"--screen=800x600": "monitors", "--apt=jq": "programs", "--cpus=1": "container", "--memory=1g": "container", "--locale=de_DE": "machine",
		"--tools=shell": "no group", "--guard=[": "no windows",
	} {
		contains(t, d.catalog.Refused(t, "invalid_argument", "init", "--name", "other", "--runtime", "display", flag).Message, why)
		contains(t, m.Refused(t, "invalid_argument", "configure", flag).Message, why)
	}
	m.Refused(t, "invalid_argument", "configure", "--runtime", "container")
	d.catalog.Refused(t, "invalid_argument", "init", "--name", "other", "--tools", "terminal")
}

func TestItsLifeLeavesNothingBehind(t *testing.T) {
	d := newDesk(t)
	m := d.catalog.Start(t, "desk", "--runtime", "display")
	contains(t, m.Must(t, "status"), "your own, on "+d.name+", 3136x800", "corner", "only look")
	a := m.Agent(t)
	notes := d.open(a, "Notes", "notes")
	contains(t, a.Must(t, "computer_info", nil).Text, `"screen":{"width":1568,"height":400,"scale":0.5}`, `{"x":784,"y":0,"width":784,"height":400}`, `"network":"host"`)
	if shot := a.Must(t, "desktop_screenshot", nil).Picture(t); shot.Bounds().Dx() != 1568 || harness.ColourAt(shot, notes.Centre()) != 0x336699 {
		t.Errorf("the screenshot is %v, or lacks the window", shot.Bounds())
	}
	a.Refused(t, "consent_required", "desktop_action", click(notes))
	m.Must(t, "allow")
	a.Must(t, "desktop_action", click(notes))
	a.Must(t, "desktop_read", nil)
	if checks := a.Must(t, "computer_selfcheck", nil).Text; strings.Contains(checks, `"browser"`) || !strings.Contains(checks, "tapped Shift") {
		t.Errorf("the self-check gave %s", checks)
	}

	agent := fmt.Sprintf("/proc/%d/", d.process("display"))
	env, err := os.ReadFile(agent + "environ")
	if must(t, err); strings.Contains(string(env), "canary") {
		t.Errorf("the agent has a key: %q", env)
	}
	files, _ := filepath.Glob(agent + "fd/*")
	for _, file := range files {
		target, _ := os.Readlink(file)
		if inode, ok := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:["); ok && !isConnectedUnixSocket(t, inode) {
			t.Errorf("the agent has %s, which is no connected Unix socket", target)
		}
	}

	// A new daemon starts a new agent by itself.
	d.catalog.Must(t, "daemon", "stop")
	harness.Eventually(t, "the agent to end with the daemon", func() bool { return d.process("display") == 0 })
	a.Must(t, "desktop_screenshot", nil)
	m.Must(t, "stop")
	if d.process("display") != 0 {
		t.Error("the agent outlives a stop")
	}
	harness.Eventually(t, "the keeper to end", func() bool { return d.process("display-keeper") == 0 })
	if left, _ := os.ReadDir(d.home); len(left) > 0 {
		t.Errorf("the home folder has gained %v", left)
	}

	own, folder := filepath.Join(d.home, "own"), filepath.Join(d.catalog.Home, "displays", m.ComputerID)
	must(t, os.WriteFile(own, nil, 0o600))
	must(t, os.Symlink(d.home, filepath.Join(folder, "workspace", "home")))
	m.Must(t, "delete", "--yes")
	if _, err := os.Stat(folder); err == nil {
		t.Error("the computer's folder remains")
	}
	_, err = os.Stat(own)
	must(t, err)
}

func isConnectedUnixSocket(t *testing.T, inode string) bool {
	table, err := os.ReadFile("/proc/net/unix")
	must(t, err)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); fields[6] == inode {
			return fields[5] == "03"
		}
	}
	return false
}

func TestToolsAreOffUnlessAskedFor(t *testing.T) {
	d := newDesk(t)
	m, a := d.start()
	for tool, group := range map[string]string{
		"terminal_run": "terminal", "tail_logs": "terminal", "files_list": "files", "files_read": "files", "files_write": "files",
		"browser_snapshot": "browser", "browser_action": "browser",
	} {
		contains(t, a.Refused(t, "forbidden", tool, nil).Hint, "computer-mcp configure --name desk --tools "+group)
	}
	contains(t, a.Must(t, "computer_info", nil).Text, `"availableTools":["desktop","applications"]`)
	// The owner's commands pass no tool, so these refusals are the agent's own.
	source := filepath.Join(t.TempDir(), "note")
	must(t, os.WriteFile(source, []byte("copied"), 0o600))
	contains(t, m.Run("exec", "--", "true").String(), "--tools terminal")
	contains(t, m.Run("cp", source, "desk:note").String(), "--tools files")
	m.Must(t, "logs")

	m.Must(t, "configure", "--tools", "terminal,files")
	m.Must(t, "cp", source, "desk:note")
	contains(t, a.Must(t, "files_read", harness.Args{"path": "/workspace/note"}).Text, "copied")
	contains(t, a.Must(t, "terminal_run", harness.Args{"command": "cat note"}).Text, "copied")
	a.Must(t, "tail_logs", nil)
	a.Refused(t, "forbidden", "browser_snapshot", nil)
	contains(t, m.Run("exec", "--root", "--", "true").String(), "nothing runs as root")

	job := strings.TrimSpace(m.Must(t, "exec", "--", "pwd")) + "/job"
	a.Must(t, "terminal_run", harness.Args{"command": "echo $$ > job.new; mv job.new job; exec sleep 600", "background": true})
	var pid []byte
	harness.Eventually(t, "the job", func() bool { pid, _ = os.ReadFile(job); return pid != nil })
	m.Must(t, "configure", "--remove-tools", "terminal")
	a.Refused(t, "forbidden", "terminal_run", nil)
	if arguments, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline"); len(arguments) > 0 {
		t.Errorf("the job %q outlives its agent", arguments)
	}
}
