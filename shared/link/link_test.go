package link_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type message struct {
	Text string
	link.Blob
}

const (
	echo   link.Method[message, message] = "echo"
	upload link.Channel[link.None]       = "upload"
)

func echoing() *link.Mux {
	mux := link.NewMux()
	echo.Handle(mux, func(_ context.Context, m message) (message, error) { return m, nil })
	return mux
}

func TestMessagesArriveWhole(t *testing.T) {
	c := linktest.Dial(t, echoing())
	rapid.Check(t, func(rt *rapid.T) {
		sent := message{Text: rapid.String().Draw(rt, "text")}
		sent.Data = bytes.Repeat(rapid.SliceOf(rapid.Byte()).Draw(rt, "bytes"), rapid.IntRange(0, 50_000).Draw(rt, "times"))
		got, err := echo.Call(t.Context(), c, sent)
		if err != nil || got.Text != sent.Text || !bytes.Equal(got.Data, sent.Data) {
			rt.Fatalf("got %q and %d bytes (%v), sent %q and %d", got.Text, len(got.Data), err, sent.Text, len(sent.Data))
		}
	})
}

func TestAStalledStreamDelaysNoCall(t *testing.T) {
	mux := echoing()
	upload.Handle(mux, func(ctx context.Context, _ link.None, _ *link.Stream) error { <-ctx.Done(); return nil })
	c := linktest.Dial(t, mux)
	ctx, cancel := context.WithCancel(t.Context())
	s, err := upload.Open(ctx, c, link.None{})
	if err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	go func() { _, err := s.Write(make([]byte, 32<<20)); written <- err }()
	for range 100 {
		if _, err := echo.Call(t.Context(), c, message{}); err != nil {
			t.Fatal(err)
		}
	}
	cancel()
	if err := <-written; !errors.Is(err, context.Canceled) {
		t.Fatalf("a write that nobody reads should wait until it is cancelled, got %v", err)
	}
}

func TestCancellingReachesTheHandler(t *testing.T) {
	mux, began, ended := link.NewMux(), make(chan bool), make(chan bool)
	echo.Handle(mux, func(ctx context.Context, m message) (message, error) {
		close(began)
		<-ctx.Done()
		close(ended)
		return m, ctx.Err()
	})
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("taken over")
	go func() { <-began; cancel(cause) }()
	if _, err := echo.Call(ctx, linktest.Dial(t, mux), message{}); !errors.Is(err, cause) {
		t.Fatalf("got %v, want the cause", err)
	}
	<-ended
}

func TestALostReplyIsUnknownAndAnUnsentCallIsNot(t *testing.T) {
	mux, began := link.NewMux(), make(chan bool)
	echo.Handle(mux, func(ctx context.Context, m message) (message, error) { close(began); <-ctx.Done(); return m, ctx.Err() })
	c := linktest.Dial(t, mux)
	go func() { <-began; _ = c.Close() }()
	if _, err := echo.Call(t.Context(), c, message{}); !fault.Is(err, fault.OutcomeUnknown) {
		t.Errorf("a call cut off midway gave %v", err)
	}
	if _, err := echo.Call(t.Context(), c, message{}); !errors.Is(err, link.ErrNotSent) {
		t.Errorf("a call on a closed link gave %v", err)
	}
}

func TestFailures(t *testing.T) {
	mux := link.NewMux()
	echo.Handle(mux, func(_ context.Context, m message) (message, error) {
		switch m.Text {
		case "panic":
			panic("boom")
		case "huge":
			return message{Blob: link.Blob{Data: make([]byte, limits.MessageBytes+1)}}, nil
		}
		return m, fault.New(fault.Code(m.Text), "%s", strings.Repeat("x", 1<<20))
	})
	c := linktest.Dial(t, mux)
	for text, want := range map[string]fault.Code{"panic": fault.OutcomeUnknown, "huge": fault.TooLarge, "stale_ref": fault.StaleRef, "=cmd|typed text": fault.OutcomeUnknown} {
		if _, err := echo.Call(t.Context(), c, message{Text: text}); !fault.Is(err, want) || len(err.Error()) > 5000 {
			t.Errorf("%s: got %.100v, want a short %s", text, err, want)
		}
	}
	if _, err := link.Method[link.None, link.None]("absent").Call(t.Context(), c, link.None{}); !fault.Is(err, fault.Unavailable) {
		t.Errorf("an unknown method gave %v", err)
	}
}

func TestAPeerThatSendsAnythingCannotHangACall(t *testing.T) {
	noise := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := (&websocket.Upgrader{Subprotocols: []string{link.Protocol}}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		bytes := <-noise
		_, _, _ = ws.ReadMessage()
		_ = ws.WriteMessage(websocket.BinaryMessage, bytes)
	}))
	defer server.Close()
	rapid.Check(t, func(rt *rapid.T) {
		// A well-formed header for the call's stream gets the noise as far as the frame decoder.
		body := rapid.SliceOfN(rapid.Byte(), 0, 40).Draw(rt, "body")
		noise <- append([]byte{0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, byte(len(body))}[:rapid.SampledFrom([]int{0, 12}).Draw(rt, "header")], body...)
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			rt.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		c, err := link.Dial(ctx, conn, "/", nil)
		if err != nil {
			rt.Fatal(err)
		}
		defer c.Close()
		if _, err := echo.Call(ctx, c, message{}); err == nil || ctx.Err() != nil {
			rt.Fatalf("got %v, want a prompt error", err)
		}
	})
}

func TestAnEndlessHandshakeIsCutOff(t *testing.T) {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	go func() {
		_, err := io.WriteString(far, "HTTP/1.1 101 Switching Protocols\r\nX: ")
		for err == nil {
			_, err = far.Write(bytes.Repeat([]byte("x"), 4096))
		}
	}()
	if _, err := link.Dial(t.Context(), near, "/", nil); err == nil {
		t.Fatal("the link opened")
	}
}
