package lesson

import (
	"encoding/json"
	"image"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// Hand sends the owner's raw input, as the console's Screen does.
type Hand struct {
	*Lesson
	conn *websocket.Conn
}

func (l *Lesson) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// Hand takes control, unless the lesson has it.
func (l *Lesson) Hand() *Hand {
	if l.hand != nil {
		return l.hand
	}
	page, code, _ := strings.Cut(tab.Link(l, l.Computer, ""), "#code=")
	origin, _, _ := strings.Cut(page, "/c/")
	response, err := http.Post(origin+"/v1/console/sign-in", "application/json", strings.NewReader(tab.Quote(harness.Args{"code": code})))
	l.check(err)
	defer response.Body.Close()
	var owner struct{ Token string }
	l.check(json.NewDecoder(response.Body).Decode(&owner))
	address := "ws" + origin[len("http"):] + "/v1/computers/" + l.Computer.Name + "/screen"
	conn, upgraded, err := websocket.DefaultDialer.Dial(address, http.Header{"Authorization": {"Bearer " + owner.Token}})
	l.check(err)
	defer upgraded.Body.Close()
	l.Cleanup(func() { _ = conn.Close() })
	go func() { // A viewer that is silent for long is dropped.
		for conn.WriteControl(websocket.PongMessage, nil, time.Now().Add(harness.Patience)) == nil {
			time.Sleep(time.Second)
		}
	}()
	l.hand = &Hand{l, conn}
	l.hand.ask(harness.Args{"type": "take"}, "control")
	return l.hand
}

// LetGo gives control back.
func (l *Lesson) LetGo() {
	if h := l.hand; h != nil {
		l.hand = nil
		h.ask(harness.Args{"type": "release"}, "control")
	}
}

func (h *Hand) ask(request harness.Args, answers ...string) {
	h.check(h.conn.WriteJSON(request))
	h.check(h.conn.SetReadDeadline(time.Now().Add(harness.Patience)))
	for {
		var notice struct{ Type string }
		if h.check(h.conn.ReadJSON(&notice)); slices.Contains(answers, notice.Type) {
			return
		}
	}
}

// Send sends events, and waits until the computer has taken them.
func (h *Hand) Send(events ...harness.Args) {
	for _, event := range events {
		h.check(h.conn.WriteJSON(harness.Args{"type": "input", "event": event}))
	}
	h.ask(harness.Args{"type": "input", "event": harness.Args{"kind": "getClipboard"}}, "clipboard", "problem")
}

func pointer(kind string, at image.Point) harness.Args {
	return harness.Args{"kind": kind, "x": at.X, "y": at.Y}
}

// Click clicks what Spot finds.
func (h *Hand) Click(pattern string) { h.ClickAt(h.Spot(pattern)) }

// ClickAt clicks a point.
func (h *Hand) ClickAt(at image.Point) {
	h.Send(pointer("move", at), pointer("buttonDown", at), pointer("buttonUp", at))
}

// Drag drags from one point to another, at a pace that the page can follow.
func (h *Hand) Drag(from, to image.Point) {
	h.Send(pointer("move", from), pointer("buttonDown", from))
	for i := range 10 {
		h.Send(pointer("move", from.Add(to.Sub(from).Mul(min(i+1, 8)).Div(8))))
		h.Call("desktop_action", "action", "wait", "ms", 0, "screenshot", false)
	}
	h.Send(pointer("buttonUp", to))
}

// Keys presses keys such as Enter or ctrl+s.
func (h *Hand) Keys(chords ...string) {
	var events []harness.Args
	for _, chord := range chords {
		parts := []string{chord}
		if len(chord) > 1 {
			parts = strings.Split(chord, "+")
		}
		key, held := parts[len(parts)-1], parts[:len(parts)-1]
		events = append(events, harness.Args{"kind": "keyDown", "key": key, "modifiers": held}, harness.Args{"kind": "keyUp", "key": key})
	}
	h.Send(events...)
}

// Type presses a key for each character.
func (h *Hand) Type(text string) { h.Keys(strings.Split(text, "")...) }
