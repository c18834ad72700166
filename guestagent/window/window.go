// Package window asks the window manager about applications' windows, and brings one to the front.
// Its coordinates are screen pixels.
package window

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/text/encoding/charmap"

	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// List returns the applications' windows, frontmost first. Panels and the desktop's background are left out.
func List(x *x11.Conn) []wire.Window {
	stacking, focus := x.Property(x.Root, "_NET_CLIENT_LIST_STACKING"), x.Property(x.Root, "_NET_ACTIVE_WINDOW")
	ids, active := stacking.Words(), focus.Word()
	slices.Reverse(ids)
	var questions []question
	for _, id := range ids[:min(len(ids), limits.WindowsListed)] {
		questions = append(questions, ask(x, xproto.Window(id)))
	}
	windows := []wire.Window{}
	for _, q := range questions {
		if w, ok := q.answer(x); ok {
			w.Active = w.ID == active
			windows = append(windows, w)
		}
	}
	return windows
}

// Active returns the window that has the keyboard, if one has.
func Active(x *x11.Conn) (wire.Window, bool) {
	id := x.Property(x.Root, "_NET_ACTIVE_WINDOW").Word()
	if id == 0 {
		return wire.Window{}, false
	}
	w, ok := ask(x, xproto.Window(id)).answer(x)
	w.Active = ok
	return w, ok
}

// Manager returns the window manager's own window, or zero while none runs.
func Manager(x *x11.Conn) xproto.Window {
	const check = "_NET_SUPPORTING_WM_CHECK"
	id := x.Property(x.Root, check).Word()
	if id == 0 || x.Property(xproto.Window(id), check).Word() != id {
		return 0
	}
	return xproto.Window(id)
}

// Owner is a process id that has been asked for.
type Owner struct{ cookie res.QueryClientIdsCookie }

// OwnerOf asks the server which process made a window. Unlike _NET_WM_PID, the answer does not depend on the program.
func OwnerOf(x *x11.Conn, id xproto.Window) Owner {
	return Owner{res.QueryClientIds(x.Conn, 1, []res.ClientIdSpec{{Client: uint32(id), Mask: res.ClientIdMaskLocalClientPID}})}
}

// PID waits for the answer, which is zero if the window has closed or its program is on another machine.
func (o Owner) PID() int {
	reply, _ := o.cookie.Reply()
	if reply == nil || len(reply.Ids) != 1 || len(reply.Ids[0].Value) == 0 {
		return 0
	}
	return int(reply.Ids[0].Value[0])
}

// question is everything about one window, asked for at once.
type question struct {
	id                                  xproto.Window
	title, oldTitle, class, kind, state x11.Property
	owner                               Owner
	size                                xproto.GetGeometryCookie
	corner                              xproto.TranslateCoordinatesCookie
}

func ask(x *x11.Conn, id xproto.Window) question {
	return question{
		id:    id,
		title: x.Property(id, "_NET_WM_NAME"), oldTitle: x.Property(id, "WM_NAME"), class: x.Property(id, "WM_CLASS"),
		kind: x.Property(id, "_NET_WM_WINDOW_TYPE"), state: x.Property(id, "_NET_WM_STATE"),
		owner:  OwnerOf(x, id),
		size:   xproto.GetGeometry(x.Conn, xproto.Drawable(id)),
		corner: xproto.TranslateCoordinates(x.Conn, id, x.Root, 0, 0),
	}
}

func (q question) answer(x *x11.Conn) (wire.Window, bool) {
	size, _ := q.size.Reply()
	corner, _ := q.corner.Reply()
	kind := xproto.Atom(q.kind.Word())
	if size == nil || corner == nil || kind == x.Atom("_NET_WM_WINDOW_TYPE_DOCK") || kind == x.Atom("_NET_WM_WINDOW_TYPE_DESKTOP") {
		return wire.Window{}, false
	}
	title := q.title.Bytes()
	if len(title) == 0 {
		title = q.oldTitle.Bytes()
	}
	_, class, _ := strings.Cut(string(q.class.Bytes()), "\x00")
	return wire.Window{
		ID: uint32(q.id), Title: text(title), App: text([]byte(strings.TrimRight(class, "\x00"))), PID: q.owner.PID(),
		Box:       wire.Box{X: int(corner.DstX), Y: int(corner.DstY), Width: int(size.Width), Height: int(size.Height)},
		Minimized: slices.Contains(q.state.Words(), uint32(x.Atom("_NET_WM_STATE_HIDDEN"))),
	}, true
}

// text decodes a name, which old programs give in Latin-1, and bounds its length.
func text(name []byte) string {
	if !utf8.Valid(name) {
		name, _ = charmap.ISO8859_1.NewDecoder().Bytes(name) // Every byte is a Latin-1 character.
	}
	runes := []rune(string(name))
	return string(runes[:min(len(runes), limits.WindowTitleLength)])
}
