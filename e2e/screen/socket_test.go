package screen

import (
	"encoding/binary"
	"encoding/json"
	"image"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// socket is a viewer that is not a browser, and so does only what a test tells it to.
type socket struct {
	*websocket.Conn
	t *testing.T
}

// signIn returns a token of the owner's.
func (d *desk) signIn() string {
	page, code, _ := strings.Cut(tab.Link(d.t, d.Computer, ""), "#code=")
	origin, _, _ := strings.Cut(page, "/c/")
	response, err := http.Post(origin+"/v1/console/sign-in", "application/json", strings.NewReader(tab.Quote(harness.Args{"code": code})))
	must(d.t, err)
	defer response.Body.Close()
	var owner struct{ Token string }
	must(d.t, json.NewDecoder(response.Body).Decode(&owner))
	return owner.Token
}

func (d *desk) connect() socket {
	origin, _, _ := strings.Cut(d.ConsoleURL, "/c/")
	conn, upgraded, err := websocket.DefaultDialer.Dial("ws"+origin[len("http"):]+"/v1/computers/"+d.Name+"/screen", http.Header{"Authorization": {"Bearer " + d.signIn()}})
	must(d.t, err)
	defer upgraded.Body.Close()
	d.t.Cleanup(func() { _ = conn.Close() })
	s := socket{conn, d.t}
	s.notice("screen")
	// Pings are answered only while reading, and a viewer that is silent for long is dropped.
	go func() {
		for conn.WriteControl(websocket.PongMessage, nil, time.Now().Add(harness.Patience)) == nil {
			time.Sleep(time.Second)
		}
	}()
	return s
}

func (s socket) send(request harness.Args) { must(s.t, s.WriteJSON(request)) }

func (s socket) input(event harness.Args) { s.send(harness.Args{"type": "input", "event": event}) }

func (s socket) read(want int) []byte {
	must(s.t, s.SetReadDeadline(time.Now().Add(harness.Patience)))
	for {
		kind, message, err := s.ReadMessage()
		must(s.t, err)
		if kind == want {
			return message
		}
	}
}

type notice struct {
	Type string
	Held bool
}

// notice skips to the next message of a type.
func (s socket) notice(kind string) (n notice) {
	for n.Type != kind {
		n = notice{}
		must(s.t, json.Unmarshal(s.read(websocket.TextMessage), &n))
	}
	return n
}

type patch struct {
	box  image.Rectangle
	data []byte
}

func (s socket) picture() (patches []patch) {
	for {
		message := s.read(websocket.BinaryMessage)
		field := func(i int) int { return int(binary.BigEndian.Uint16(message[4+2*i:])) }
		patches = append(patches, patch{image.Rect(field(0), field(1), field(0)+field(2), field(1)+field(3)), message[16:]})
		if field(5)&2 != 0 {
			return patches
		}
	}
}
