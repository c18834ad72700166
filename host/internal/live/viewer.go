package live

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Computer is what a viewer watches.
type Computer struct {
	ID string
	// Watch calls its argument with the link to the guest.
	Watch    func(func(*link.Client) error) error
	TakeOver TakeOver
}

type viewer struct {
	Computer
	hub    *Hub
	ws     *websocket.Conn
	guest  *link.Client
	screen wire.Size
	// end closes the viewer's socket, and tells it why.
	end context.CancelCauseFunc

	writing sync.Mutex

	// The rest belongs to the goroutine that reads the socket.
	watchID   uint32
	stopWatch func()
	pixels    *pixels
	control   *control
}

// Serve runs one viewer until it leaves, its computer does, or ctx ends. It closes ws.
func (h *Hub) Serve(ctx context.Context, ws *websocket.Conn, c Computer) {
	v := &viewer{Computer: c, hub: h, ws: ws, stopWatch: func() {}}
	ctx, v.end = context.WithCancelCause(ctx)
	var keeper sync.WaitGroup
	defer keeper.Wait()
	keeper.Go(func() { v.keepAlive(ctx) })
	leave, err := h.sit(seat{computerID: c.ID})
	if err == nil {
		defer leave()
		err = c.Watch(func(guest *link.Client) error { return v.run(ctx, guest) })
	}
	v.end(err)
}

// keepAlive pings until ctx ends, and then closes the socket.
func (v *viewer) keepAlive(ctx context.Context) {
	defer v.ws.Close()
	for tick := time.Tick(limits.ViewerSilence / 3); ; {
		select {
		case <-tick:
			if err := v.ws.WriteControl(websocket.PingMessage, nil, time.Now().Add(limits.ViewerSilence)); err != nil {
				v.end(err)
			}
		case <-ctx.Done():
			// A stalled viewer gets no last word.
			overdue := time.AfterFunc(time.Second, func() { _ = v.ws.Close() })
			v.tell(notice{Type: "ended", Error: fault.From(context.Cause(ctx))})
			overdue.Stop()
			return
		}
	}
}

func (v *viewer) run(ctx context.Context, guest *link.Client) error {
	asking, cancel := context.WithTimeout(ctx, limits.DesktopReady)
	greeting, err := wire.Hello.Call(asking, guest, link.None{})
	cancel()
	if err != nil {
		return err
	}
	v.guest, v.screen = guest, greeting.Screen
	if min(v.screen.Width, v.screen.Height) < 1 || max(v.screen.Width, v.screen.Height) > limits.ScreenMaxEdge {
		return invalid("a screen size")
	}
	go func() {
		select {
		case <-guest.Done():
			v.end(fault.New(fault.Unavailable, "the connection to the computer has ended").Try("Connect again once it runs."))
		case <-ctx.Done():
		}
	}()
	v.tell(notice{Type: "screen", Screen: &v.screen})
	defer v.release()
	heard := func(string) error { return v.ws.SetReadDeadline(time.Now().Add(limits.ViewerSilence)) }
	v.ws.SetPongHandler(heard)
	for {
		var r request
		if err := heard(""); err != nil {
			return err
		}
		_, text, err := v.ws.ReadMessage()
		if err != nil {
			return err
		}
		if err := json.Unmarshal(text, &r); err != nil {
			return badRequest("a message is not a JSON request")
		}
		if err := v.handle(ctx, r); err != nil {
			return err
		}
	}
}

func badRequest(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...).Try("Reload the page; docs/screen.md describes the messages.")
}

func (v *viewer) handle(ctx context.Context, r request) error {
	switch r.Type {
	case "watch":
		return v.watch(ctx, r)
	case "shown":
		if v.pixels != nil && r.Watch == v.watchID {
			v.pixels.shown()
		}
	case "take":
		v.take(ctx)
	case "release":
		v.release()
	case "input":
		v.input(r.Event)
	default:
		return badRequest("%.40q is not a type of request", r.Type)
	}
	return nil
}

// watch replaces the viewer's streams from the guest. In the mode "off" it has none.
func (v *viewer) watch(ctx context.Context, r request) error {
	v.stopWatch()
	ctx, v.stopWatch = context.WithCancel(ctx)
	v.watchID, v.pixels = r.Watch, nil
	// The failure of a stream that is still wanted ends the viewer, which then connects again.
	relay := func(run func(context.Context) error) {
		if err := run(ctx); ctx.Err() == nil {
			v.end(err)
		}
	}
	switch r.Mode {
	case "off":
		return nil
	case "lossless":
		stream, err := wire.WatchScreen.Open(ctx, v.guest, link.None{})
		if err != nil {
			return err
		}
		stream.Limit(limits.PatchBytes + jsonBytes)
		v.pixels = &pixels{viewer: v, watch: r.Watch, stream: stream}
		go relay(v.pixels.relay)
	case "video":
		go func() {
			if err := v.relayVideo(ctx, r); ctx.Err() == nil {
				v.tell(notice{Type: "videoFailed", Watch: r.Watch, Error: fault.From(err)})
			}
		}()
	default:
		return badRequest("%.40q is not a mode", r.Mode)
	}
	go relay(v.relayPointer)
	return nil
}

func (v *viewer) tell(n notice) {
	text, _ := json.Marshal(n) // A notice has nothing that cannot be encoded.
	v.write(websocket.TextMessage, text)
}

// write waits for as long as the viewer does not read, which holds up only that viewer's own streams.
func (v *viewer) write(kind int, message []byte) {
	v.writing.Lock()
	defer v.writing.Unlock()
	if err := v.ws.WriteMessage(kind, message); err != nil {
		v.end(err)
	}
}
