package guard

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// holdsTerminal is a name of every window whose process runs a pseudo-terminal, so that an unlisted terminal is known too.
const holdsTerminal = "pty"

// identity is what patterns are matched against. Its names are in lower case.
type identity struct {
	title string
	names []string
}

func (w identity) String() string { return fmt.Sprintf("the window %.80q", w.title) }

// match returns the first of the windows that a pattern names.
func match(windows []identity, patterns []string) (identity, string, bool) {
	for _, w := range windows {
		for _, pattern := range patterns {
			if part, ok := strings.CutPrefix(pattern, wire.TitlePrefix); ok && strings.Contains(strings.ToLower(w.title), part) ||
				slices.ContainsFunc(w.names, func(name string) bool { found, _ := path.Match(pattern, name); return found }) {
				return w, pattern, true
			}
		}
	}
	return identity{}, "", false
}

// windows finds out who would get input, from the X server itself: the window manager's word may lag.
type windows struct {
	x *x11.Conn

	// The names of processes are read once a second, not for each key.
	mu        sync.Mutex
	processes map[int][]string
	readAt    time.Time
}

func (ws *windows) identify(id xproto.Window) identity {
	title, oldTitle, class, owner := ws.x.Property(id, "_NET_WM_NAME"), ws.x.Property(id, "WM_NAME"), ws.x.Property(id, "WM_CLASS"), window.OwnerOf(ws.x, id)
	w := identity{title: string(title.Bytes())}
	if old := oldTitle.Bytes(); w.title == "" {
		w.title = string(old)
	}
	w.names = strings.FieldsFunc(strings.ToLower(string(class.Bytes())), func(r rune) bool { return r == 0 })
	w.names = append(w.names, ws.process(owner.PID())...)
	return w
}

func (ws *windows) process(pid int) []string {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if time.Since(ws.readAt) > time.Second {
		ws.processes, ws.readAt = map[int][]string{0: nil}, time.Now()
	}
	if names, ok := ws.processes[pid]; ok {
		return names
	}
	dir := fmt.Sprintf("/proc/%d/", pid)
	arguments, _ := os.ReadFile(dir + "cmdline")
	program, _, _ := strings.Cut(string(arguments), "\x00")
	names := []string{strings.ToLower(path.Base(program))}
	files, _ := os.ReadDir(dir + "fd")
	if slices.ContainsFunc(files, func(f os.DirEntry) bool {
		target, _ := os.Readlink(dir + "fd/" + f.Name())
		return target == "/dev/ptmx" || target == "/dev/pts/ptmx"
	}) {
		names = append(names, holdsTerminal)
	}
	ws.processes[pid] = names
	return names
}

// focused returns the window that keys go to, and the one that the window manager calls active.
func (ws *windows) focused() (found []identity) {
	active := xproto.Window(ws.x.Property(ws.x.Root, "_NET_ACTIVE_WINDOW").Word())
	if active != 0 {
		found = append(found, ws.identify(active))
	}
	focus, _ := xproto.GetInputFocus(ws.x.Conn).Reply()
	if focus == nil || focus.Focus == xproto.InputFocusNone {
		return found
	}
	if focus.Focus == xproto.InputFocusPointerRoot || focus.Focus == ws.x.Root {
		if pointer, _ := xproto.QueryPointer(ws.x.Conn, ws.x.Root).Reply(); pointer != nil {
			found = append(found, ws.within(pointer.Child)...)
		}
		return found
	}
	// Toolkits give the focus to a child of their window.
	for id := focus.Focus; id != active && id != ws.x.Root; {
		found = append(found, ws.identify(id))
		tree, _ := xproto.QueryTree(ws.x.Conn, id).Reply()
		if tree == nil || ws.managed(id) {
			break
		}
		id = tree.Parent
	}
	return found
}

func (ws *windows) managed(id xproto.Window) bool {
	return len(ws.x.Property(id, "WM_STATE").Bytes()) > 0
}

// at returns the window at a point, counting its frame.
func (ws *windows) at(p wire.Point) []identity {
	hit, _ := xproto.TranslateCoordinates(ws.x.Conn, ws.x.Root, ws.x.Root, int16(p.X), int16(p.Y)).Reply()
	if hit == nil {
		return nil
	}
	return ws.within(hit.Child)
}

// within returns the applications' windows that a child of the root frames, or else that child, as for a menu.
func (ws *windows) within(top xproto.Window) (found []identity) {
	if top == 0 {
		return nil
	}
	for level := []xproto.Window{top}; len(level) > 0 && found == nil; {
		var next []xproto.Window
		for _, id := range level {
			if ws.managed(id) {
				found = append(found, ws.identify(id))
			} else if tree, _ := xproto.QueryTree(ws.x.Conn, id).Reply(); tree != nil && found == nil {
				next = append(next, tree.Children...)
			}
		}
		level = next
	}
	if found == nil {
		return []identity{ws.identify(top)}
	}
	return found
}

// popups returns the open menus and launchers that are large enough to be seen.
func (ws *windows) popups() (found []identity) {
	for _, layer := range window.Stack(ws.x) {
		if layer.Popup && layer.Box.Width > 1 && layer.Box.Height > 1 {
			found = append(found, ws.identify(xproto.Window(layer.ID)))
		}
	}
	return found
}
