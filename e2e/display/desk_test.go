package display

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// The screen is two monitors side by side, and twice as wide as a screenshot may be.
const monitorWidth, height = 1568, 800

// desk is a person's desktop. Its X connection is that person's hands and their other programs.
type desk struct {
	t       *testing.T
	name    string
	env     []string
	x       *xgb.Conn
	root    xproto.Window
	catalog *harness.Catalog
	// home is the agent's HOME. The test's own programs have another.
	home string

	mu      sync.Mutex
	presses map[xproto.Window]int
	offered map[xproto.Atom]string
	pasted  chan xproto.Atom
	hidden  xproto.Window
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run starts a program that ends, with its children, when the test does.
func (d *desk) run(argv ...string) *bufio.Reader {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.SysProcAttr = d.env, &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.StdoutPipe()
	must(d.t, err)
	must(d.t, cmd.Start())
	d.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
	return bufio.NewReader(out)
}

func (d *desk) firstLine(argv ...string) string {
	line, err := d.run(argv...).ReadString('\n')
	must(d.t, err)
	return strings.TrimSpace(line)
}

// newServer starts an X server with a cookie of its own, and no window manager.
func newServer(t *testing.T, flags ...string) *desk {
	scratch, err := os.MkdirTemp("", "desk-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) }) // Programs of the session may still be writing.
	d := &desk{t: t, home: filepath.Join(scratch, "home"), presses: map[xproto.Window]int{}, pasted: make(chan xproto.Atom, 1)}
	authority := filepath.Join(scratch, "authority")
	must(t, os.Mkdir(d.home, 0o700))
	must(t, os.WriteFile(authority, []byte("\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x10"+rand.Text()[:16]), 0o600))
	t.Setenv("XAUTHORITY", authority)
	d.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "XDG_RUNTIME_DIR=" + scratch, "XAUTHORITY=" + authority, "LANG=C.UTF-8"}
	d.name = ":" + d.firstLine(append([]string{"Xvfb", "-displayfd", "1", "-auth", authority, "-nolisten", "tcp", "-noreset", "-extension", "GLX",
		"-screen", "0", fmt.Sprintf("%dx%dx24", 2*monitorWidth, height)}, flags...)...)
	d.env = append(d.env, "DISPLAY="+d.name)
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+d.firstLine("dbus-daemon", "--session", "--nofork", "--print-address", "--address=unix:dir="+scratch))
	d.catalog = harness.NewCatalog(t, append(slices.Clone(d.env), "HOME="+d.home, "ANTHROPIC_API_KEY=canary")...)
	return d
}

func newDesk(t *testing.T) *desk {
	d := newServer(t)
	var err error
	d.x, err = xgb.NewConnDisplay(d.name)
	must(t, err)
	t.Cleanup(d.x.Close)
	d.root = xproto.Setup(d.x).DefaultScreen(d.x).Root
	must(t, xtest.Init(d.x))
	must(t, randr.Init(d.x))
	resources, err := randr.GetScreenResources(d.x, d.root).Reply()
	must(t, err)
	// The first takes the server's one output, whose own monitor would otherwise remain.
	for i, outputs := range [][]randr.Output{resources.Outputs, nil} {
		must(t, randr.SetMonitorChecked(d.x, d.root, randr.MonitorInfo{
			Name: d.atom(fmt.Sprint("monitor", i)), X: int16(i * monitorWidth), Width: monitorWidth, Height: height, NOutput: uint16(len(outputs)), Outputs: outputs,
		}).Check())
	}
	d.hidden = d.create(0, 0)
	go d.listen()
	d.run("openbox", "--sm-disable")
	harness.Eventually(t, "the window manager", func() bool { return d.property(d.root, "_NET_CLIENT_LIST_STACKING") != nil })
	return d
}

// start makes the desk a running computer, and returns an agent that has the owner's consent.
func (d *desk) start(flags ...string) (*harness.Computer, *harness.Agent) {
	m := d.catalog.Start(d.t, "desk", append([]string{"--runtime", "display"}, flags...)...)
	m.Must(d.t, "allow")
	return m, m.Agent(d.t)
}

func (d *desk) atom(name string) xproto.Atom {
	reply, err := xproto.InternAtom(d.x, false, uint16(len(name)), name).Reply()
	must(d.t, err)
	return reply.Atom
}

// property is nil if the window has none of that name.
func (d *desk) property(w xproto.Window, name string) []byte {
	reply, err := xproto.GetProperty(d.x, false, w, d.atom(name), xproto.GetPropertyTypeAny, 0, 1<<20).Reply()
	must(d.t, err)
	if reply.Type == xproto.AtomNone {
		return nil
	}
	return append([]byte{}, reply.Value...)
}

func (d *desk) set(w xproto.Window, name, kind, value string) {
	must(d.t, xproto.ChangePropertyChecked(d.x, xproto.PropModeReplace, w, d.atom(name), d.atom(kind), 8, uint32(len(value)), []byte(value)).Check())
}

func (d *desk) create(x, y int16) xproto.Window {
	id, err := xproto.NewWindowId(d.x)
	must(d.t, err)
	xproto.CreateWindow(d.x, 0, id, d.root, x, y, 300, 200, 0, xproto.WindowClassInputOutput, 0,
		xproto.CwBackPixel|xproto.CwEventMask, []uint32{0x336699, xproto.EventMaskKeyPress | xproto.EventMaskButtonPress})
	return id
}

// open shows a window that counts the keys and buttons pressed in it.
func (d *desk) open(a *harness.Agent, class, title string) harness.Window {
	id := d.create(0, 0)
	d.set(id, "WM_CLASS", "STRING", class+"\x00"+class+"\x00")
	d.set(id, "_NET_WM_NAME", "UTF8_STRING", title)
	xproto.MapWindow(d.x, id)
	return d.await(a, title)
}

func (d *desk) await(a *harness.Agent, title string) (found harness.Window) {
	d.t.Helper()
	harness.Eventually(d.t, "the window "+title, func() bool {
		return slices.ContainsFunc(a.Windows(d.t), func(w harness.Window) bool { found = w; return w.Active && strings.Contains(w.Title, title) })
	})
	return found
}

// focus is the owner's own switch of windows.
func (d *desk) focus(w harness.Window) {
	must(d.t, xproto.SetInputFocusChecked(d.x, xproto.InputFocusParent, xproto.Window(w.ID), xproto.TimeCurrentTime).Check())
}

// push is the owner's hand on the mouse.
func (d *desk) push(x, y int16) {
	must(d.t, xtest.FakeInputChecked(d.x, xproto.MotionNotify, 0, 0, d.root, x, y, 0).Check())
}

func (d *desk) pressed(w harness.Window) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.presses[xproto.Window(w.ID)]
}

func (d *desk) listen() {
	for event, err := d.x.WaitForEvent(); event != nil || err != nil; event, err = d.x.WaitForEvent() {
		d.mu.Lock()
		switch e := event.(type) {
		case xproto.KeyPressEvent:
			d.presses[e.Event]++
		case xproto.ButtonPressEvent:
			d.presses[e.Event]++
		case xproto.SelectionNotifyEvent:
			d.pasted <- e.Property
		case xproto.SelectionRequestEvent:
			value, kind, bits := d.offered[e.Target], e.Target, byte(8)
			if strings.HasPrefix(value, targetsMark) {
				value, kind, bits = value[len(targetsMark):], xproto.AtomAtom, 32
			}
			xproto.ChangeProperty(d.x, xproto.PropModeReplace, e.Requestor, e.Property, kind, bits, uint32(len(value)*8/int(bits)), []byte(value))
			reply := xproto.SelectionNotifyEvent{Time: e.Time, Requestor: e.Requestor, Selection: e.Selection, Target: e.Target, Property: e.Property}
			xproto.SendEvent(d.x, false, e.Requestor, 0, string(reply.Bytes()))
		}
		d.mu.Unlock()
	}
}

const targetsMark = "targets:"

// copy is the owner's own copying, as pairs of a format and its content.
func (d *desk) copy(pairs ...string) {
	offered, targets := map[xproto.Atom]string{}, targetsMark
	for pair := range slices.Chunk(pairs, 2) {
		word := make([]byte, 4)
		xgb.Put32(word, uint32(d.atom(pair[0])))
		offered[d.atom(pair[0])], targets = pair[1], targets+string(word)
	}
	offered[d.atom("TARGETS")] = targets
	d.mu.Lock()
	d.offered = offered
	d.mu.Unlock()
	must(d.t, xproto.SetSelectionOwnerChecked(d.x, d.hidden, d.atom("CLIPBOARD"), xproto.TimeCurrentTime).Check())
}

// paste gives nothing if the clipboard lacks the format, or its owner dies before it answers.
func (d *desk) paste(format string) string {
	xproto.ConvertSelection(d.x, d.hidden, d.atom("CLIPBOARD"), d.atom(format), d.atom("PASTED"), xproto.TimeCurrentTime)
	select {
	case where := <-d.pasted:
		if where != xproto.AtomNone {
			return string(d.property(d.hidden, "PASTED"))
		}
	case <-time.After(2 * time.Second):
	}
	return ""
}

func (d *desk) keymap() string {
	setup := xproto.Setup(d.x)
	reply, err := xproto.GetKeyboardMapping(d.x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	must(d.t, err)
	return fmt.Sprint(reply.Keysyms)
}

// process returns the id of the agent in this role on the desk's display, or zero.
func (d *desk) process(role string) (pid int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		arguments, _ := os.ReadFile(file)
		if string(arguments) != filepath.Join(filepath.Dir(harness.Binary), "computer-guestagent")+"\x00"+role+"\x00" {
			continue
		}
		if env, _ := os.ReadFile(filepath.Dir(file) + "/environ"); strings.Contains(string(env), "HOME="+d.home+"\x00") {
			_, _ = fmt.Sscanf(file, "/proc/%d/", &pid)
		}
	}
	return pid
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.2000s", part, text)
		}
	}
}
