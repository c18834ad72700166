package reading

import (
	"strings"
	"testing"
	"time"
)

func TestOpenedWithItsWindow(t *testing.T) {
	d := sit(t)
	d.computer.Sh(t, "rm -rf ~/.local/share/Mousepad; cd /workspace; echo one > 'a $HOME; b.txt'; echo two > second.txt; echo three > third.txt")
	first := d.open("mousepad", "a $HOME; b.txt")
	d.find(`window "/workspace/a $HOME; b.txt - Mousepad"`)
	d.open("xterm")

	for command, file := range map[string]string{"mousepad": "second.txt", "xdg-open": "third.txt"} {
		o := d.start(command, file)
		if o.Outcome != "opened" || o.Window.PID != first.PID || !o.Window.Active || !strings.Contains(o.Window.Title, file) {
			t.Errorf("the running editor should have taken %s over: %+v", file, o)
		}
		d.has(o.Note, "already running")
	}
	if w := d.open("sh", "-c", "setsid xterm -T Detached -e sleep 600 & exit"); w.Title != "Detached" {
		t.Errorf("a launcher's window was missed: %+v", w)
	}
}

func TestOpenURL(t *testing.T) {
	d := sit(t)
	site := d.computer.Serve(t, map[string]string{"a.html": "<title>First</title>Alpha", "b.html": "<title>Second</title>Beta"})
	w := d.open(site.URL + "/a.html")
	d.find(`window "First - Chromium"`)
	if again := d.open("chromium", site.URL+"/b.html"); again.ID != w.ID {
		t.Errorf("%+v is not %+v", again, w)
	}
	d.find(`window "Second - Chromium"`)
	if again := d.open("chromium"); again.ID != w.ID {
		t.Errorf("%+v is not %+v", again, w)
	}
}

func TestAURLThatDoesNotLoadSaysSo(t *testing.T) {
	d := sit(t)
	site := d.computer.Serve(t, map[string]string{"a.html": "Alpha"})
	for url, want := range map[string]string{"http://localhost:8999/": "ERR_CONNECTION_REFUSED", site.URL + "/none.html": "status 404"} {
		d.has(d.agent.Must(t, "open_application", args{"command": url}).Text, `"opened"`, want)
	}
	d.lacks(d.agent.Must(t, "open_application", args{"command": site.URL + "/a.html"}).Text, "note")
}

func TestCrashed(t *testing.T) {
	d := sit(t)
	o := d.start("python3", "-c", "print('start' + 'ing', flush=True); import sys; sys.stderr.write('x' * 100000); import nosuchmodule")
	if o.Outcome != "crashed" || o.ExitCode == nil || *o.ExitCode != 1 || len(o.Stderr) > 5000 || o.Log != "python3" {
		t.Errorf("%.300v", o)
	}
	d.has(o.Stderr, "No module named 'nosuchmodule'")
	d.lacks(o.Stderr, "starting")
	d.has(d.agent.Must(t, "tail_logs", args{"channel": o.Log}).Text, "nosuchmodule")
	if o := d.start("sh", "-c", "kill -SEGV $$"); o.Outcome != "crashed" || o.Signal != "SIGSEGV" {
		t.Errorf("%+v", o)
	}
}

func TestNoWindow(t *testing.T) {
	d := sit(t)
	// Somebody else's window, which appears meanwhile, is not the program's.
	d.computer.Sh(t, "(sleep 1; exec xterm) >/dev/null 2>&1 &")
	began := time.Now()
	o := d.start("sh", "-c", "echo waiting >&2; exec sleep 12")
	if o.Outcome != "no_window" || o.Stderr != "waiting\n" || time.Since(began) < 8*time.Second {
		t.Errorf("after %v: %+v", time.Since(began), o)
	}
	d.find(`window "`)
}

func TestCannotStart(t *testing.T) {
	d := sit(t)
	refused := func(code string, request args) string {
		return d.agent.Refused(t, code, "open_application", request).Text
	}
	d.has(refused("not_found", args{"command": "nosuchprogram"}), "nosuchprogram", "--apt")
	d.has(refused("not_found", args{"command": "mousepad notes.txt"}), "args")
	refused("forbidden", args{"command": "/etc/passwd"})
	refused("invalid_argument", args{"command": " "})
	refused("invalid_argument", args{"command": "about:blank", "args": []string{"x"}})
	d.computer.Grant(t, "read").Connect(t).Must(t, "desktop_read", nil)
}
