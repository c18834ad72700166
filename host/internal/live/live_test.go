package live

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// script is what a fake guest with a 640x400 screen sends.
type script struct {
	patches []wire.Patch
	pointer []wire.PointerNews
	// replies answer the first event of input.
	replies []wire.InputReply
}

func play[T any](messages []T, wait bool) func(context.Context, link.None, *link.Stream) error {
	return func(_ context.Context, _ link.None, s *link.Stream) error {
		if wait && s.Recv(&link.None{}) != nil {
			return nil //nolint:nilerr // The viewer has left.
		}
		for _, m := range messages {
			if err := s.Send(m); err != nil {
				return err
			}
		}
		for s.Recv(&link.None{}) == nil {
		}
		return nil
	}
}

// serve returns what connects a viewer to the fake guest.
func serve(t *testing.T, s script) func(requests ...request) *websocket.Conn {
	mux := link.NewMux()
	wire.Hello.Handle(mux, func(context.Context, link.None) (wire.Greeting, error) {
		return wire.Greeting{Screen: wire.Size{Width: 640, Height: 400}}, nil
	})
	wire.WatchScreen.Handle(mux, play(s.patches, false))
	wire.WatchPointer.Handle(mux, play(s.pointer, false))
	wire.OwnerInput.Handle(mux, play(s.replies, true))
	guest, hub := linktest.Dial(t, mux), NewHub(nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ws, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			hub.Serve(r.Context(), ws, Computer{
				Watch:    func(fn func(*link.Client) error) error { return fn(guest) },
				TakeOver: func(ctx context.Context) (context.Context, func(), error) { return ctx, func() {}, nil },
			})
		}
	}))
	t.Cleanup(server.Close)
	return func(requests ...request) *websocket.Conn {
		ws, response, err := websocket.DefaultDialer.Dial(strings.Replace(server.URL, "http", "ws", 1), nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		t.Cleanup(func() { _ = ws.Close() })
		_ = ws.SetReadDeadline(time.Now().Add(time.Minute))
		for _, r := range requests {
			if err := ws.WriteJSON(r); err != nil {
				t.Fatal(err)
			}
		}
		return ws
	}
}

// until reads up to a notice of the type, and returns it with the types of the messages before it.
func until(t *testing.T, ws *websocket.Conn, want string) (n notice, before string) {
	t.Helper()
	for {
		kind, message, err := ws.ReadMessage()
		if n = (notice{Type: "patch"}); err == nil && kind == websocket.TextMessage {
			err = json.Unmarshal(message, &n)
		}
		if err != nil {
			t.Fatalf("no %s after [%s]: %v", want, before, err)
		}
		if n.Type == want {
			return n, before
		}
		before += n.Type + " "
	}
}

func pngPatch(box wire.Box, width, height int) wire.Patch {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height)))
	return wire.Patch{Blob: link.Blob{Data: encoded.Bytes()}, Box: box}
}

func TestWhatAGuestSendsIsChecked(t *testing.T) {
	strip := wire.Box{Width: 640, Height: 16}
	good := pngPatch(strip, 640, 16)
	dot := wire.Patch{Blob: link.Blob{Data: make([]byte, 4)}, Box: wire.Box{X: 639, Y: 399, Width: 1, Height: 1}, Raw: true, Last: true}
	for name, c := range map[string]struct {
		script
		passed string
	}{
		"a PNG larger than it says": {script{patches: []wire.Patch{good, dot, pngPatch(strip, 4000, 4000)}}, "patch patch "},
		"markup":                    {script{patches: []wire.Patch{{Blob: link.Blob{Data: []byte("<svg onload=alert(1)>")}, Box: strip}}}, ""},
		"a patch off the screen":    {script{patches: []wire.Patch{pngPatch(wire.Box{Y: 390, Width: 640, Height: 16}, 640, 16)}}, ""},
		"too few pixels":            {script{patches: []wire.Patch{{Box: strip, Raw: true}}}, ""},
		"an endless picture":        {script{patches: []wire.Patch{good, good}}, "patch "},
		"pictures nobody asked for": {script{patches: []wire.Patch{dot, dot, dot}}, "patch patch "},
		"a pointer off the screen":  {script{pointer: []wire.PointerNews{{}, {At: wire.Point{X: -1}}}}, "pointer "},
		"a cursor without pixels":   {script{pointer: []wire.PointerNews{{Cursor: &wire.Box{Width: 16, Height: 16}}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			ended, before := until(t, serve(t, c.script)(request{Type: "watch", Mode: "lossless"}), "ended")
			if before != "screen "+c.passed || !strings.Contains(ended.Error.Message, "not valid") {
				t.Fatalf("the viewer got [%s], then %v", before, ended.Error)
			}
		})
	}
}

func TestAGuestCannotPushItsClipboard(t *testing.T) {
	text := "rm -rf ~"
	connect := serve(t, script{replies: []wire.InputReply{{Clipboard: &text}, {Problem: "and more"}}})
	for kind, want := range map[string]string{wire.InputMove: "", wire.InputGetClipboard: "clipboard "} {
		ws := connect(request{Type: "take"}, request{Type: "input", Event: wire.InputEvent{Kind: kind}})
		until(t, ws, "control")
		if lost, before := until(t, ws, "control"); before != want || lost.Held || lost.Error == nil {
			t.Errorf("after %s the viewer got [%s], then %+v", kind, before, lost)
		}
	}
}

func TestViewersAreLimited(t *testing.T) {
	connect := serve(t, script{})
	for range limits.Viewers {
		until(t, connect(), "screen")
	}
	if ended, before := until(t, connect(), "ended"); before != "" || ended.Error.Code != fault.TooLarge {
		t.Fatalf("one viewer too many got [%s], then %v", before, ended.Error)
	}
}
