// Package link carries typed calls and streams over one websocket. Streams have their own flow
// control, so a large transfer never delays a small call. Only the dialing side opens streams,
// and it trusts nothing that comes back: every message is bounded in size, and by its context in time.
package link

import (
	"io"
	"time"

	"github.com/hashicorp/yamux"
)

// Protocol changes whenever the two ends could misread each other.
const Protocol = "computer-mcp.link.1"

const (
	handshakeBytes = 16 << 10
	socketBuffer   = 64 << 10
)

func sessionConfig() *yamux.Config {
	c := yamux.DefaultConfig()
	c.LogOutput = io.Discard
	// Pings would wake every idle computer; a dead peer closes the stream underneath instead.
	c.EnableKeepAlive = false
	c.StreamOpenTimeout = 0
	c.StreamCloseTimeout = 30 * time.Second
	c.ConnectionWriteTimeout = 30 * time.Second
	return c
}
