package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/computer-mcp/computer-mcp/host/internal/tools"
)

// request is one message from the client.
type request struct {
	isCall bool
	// after is closed when the calls that must go before this one have ended.
	after  <-chan struct{}
	done   func()
	images [][]byte
}

type requestKey struct{}

func requestOf(ctx context.Context) *request { return ctx.Value(requestKey{}).(*request) }

// order makes a call that changes anything wait for the actions that were sent before it.
type order struct {
	now, last chan struct{}
}

func newOrder() *order {
	now := make(chan struct{})
	close(now)
	return &order{now: now, last: now}
}

func (o *order) admit(message []byte) *request {
	var head struct {
		Method string
		Params struct{ Name string }
	}
	_ = json.Unmarshal(message, &head) // The library reports what is wrong with a message.
	r := &request{isCall: head.Method == "tools/call", after: o.now, done: func() {}}
	tool, _ := tools.Find(head.Params.Name)
	if !r.isCall || tool == nil || tool.Effect == tools.Looks {
		return r
	}
	r.after = o.last
	if tool.Effect == tools.Acts {
		ended := make(chan struct{})
		o.last = ended
		// A call that is cancelled while it waits must not let a later one overtake those before it.
		r.done = func() { <-r.after; close(ended) }
	}
	return r
}
