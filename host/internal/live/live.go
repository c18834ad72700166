// Package live shows a guest's desktop to the owner's browsers, and passes on the input of the one that has control.
// Each viewer has its own streams from the guest and holds one message of each at a time, so a slow one delays
// nobody and costs no memory. Everything from the guest is checked before a browser gets it.
package live

import (
	"context"
	"sync"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// jsonBytes is room for what a message from the guest has besides its pixels.
const jsonBytes = 1 << 10

// Hub serves the viewers of all computers.
type Hub struct {
	port *Port

	mu    sync.Mutex
	taken map[seat]int
}

// NewHub returns a hub whose WebRTC connections arrive on port.
func NewHub(port *Port) *Hub { return &Hub{port: port, taken: map[seat]int{}} }

// seat is one kind of viewer of one computer.
type seat struct {
	computerID string
	video      bool
}

func (h *Hub) sit(s seat) (leave func(), _ error) {
	limit, what := limits.Viewers, "this computer"
	if s.video {
		limit, what = limits.VideoViewers, "this computer as video"
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.taken[s] >= limit {
		return nil, fault.New(fault.TooLarge, "%d viewers already watch %s, which is the limit", limit, what).Try("Close one of them.")
	}
	h.taken[s]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.taken[s]--; h.taken[s] == 0 {
			delete(h.taken, s)
		}
	}, nil
}

// TakeOver gives one viewer the lease until it calls release. The context ends if the lease is lost.
type TakeOver func(ctx context.Context) (held context.Context, release func(), _ error)

// request is a message from a viewer. docs/screen.md describes the protocol.
type request struct {
	Type string `json:"type"`
	// Watch numbers a viewer's watches, so that both ends can drop what belongs to an earlier one.
	Watch uint32          `json:"watch"`
	Mode  string          `json:"mode"`
	Offer string          `json:"offer"`
	Kbps  int             `json:"kbps"`
	Event wire.InputEvent `json:"event"`
}

// notice is a text message to a viewer.
type notice struct {
	Type   string       `json:"type"`
	Watch  uint32       `json:"watch,omitempty"`
	Screen *wire.Size   `json:"screen,omitempty"`
	At     *wire.Point  `json:"at,omitempty"`
	Click  *wire.Point  `json:"click,omitempty"`
	Cursor *cursor      `json:"cursor,omitempty"`
	Held   bool         `json:"held,omitempty"`
	Text   string       `json:"text,omitempty"`
	Error  *fault.Error `json:"error,omitempty"`
}

func invalid(what string) error {
	return fault.New(fault.Unavailable, "the computer sent %s that is not valid", what).Try("Run `computer-mcp restart`.")
}
