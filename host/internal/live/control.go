package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// drainTime is how long the guest gets to finish the owner's last input before control passes on.
const drainTime = 3 * time.Second

// control is one viewer's time with the lease. Its stream is the only way for that viewer's input to reach the guest.
type control struct {
	held   context.Context
	stream *link.Stream
	// ended is closed once the lease has been given back.
	ended chan struct{}
	// The guest may say one thing for each event, and send its clipboard once each time it is asked.
	replies        atomic.Int64
	wantsClipboard atomic.Bool
}

func (v *viewer) take(ctx context.Context) {
	v.release()
	// The keys of a viewer that has left are still released in order, so its context does not end the stream.
	stream, err := wire.OwnerInput.Open(context.WithoutCancel(ctx), v.guest, link.None{})
	if err != nil {
		v.tell(notice{Type: "control", Error: fault.From(err)})
		return
	}
	held, release, err := v.TakeOver(ctx)
	if err != nil {
		_ = stream.Close()
		v.tell(notice{Type: "control", Error: fault.From(err)})
		return
	}
	c := &control{held: held, stream: stream, ended: make(chan struct{})}
	v.control = c
	v.tell(notice{Type: "control", Held: true})
	unhook := context.AfterFunc(held, c.finish)
	go func() {
		defer close(c.ended)
		err := v.relayReplies(c)
		unhook()
		lost := held.Err() != nil
		_ = stream.Close()
		release()
		n := notice{Type: "control"}
		if lost {
			n.Error = fault.New(fault.ComputerBusy, "control was taken or released somewhere else").Try("Take control again to go on.")
		} else if !errors.Is(err, io.EOF) {
			n.Error = fault.From(err)
		}
		v.tell(n)
	}()
}

// finish tells the guest that no more input follows. It answers by ending the stream, with every key up.
func (c *control) finish() {
	time.AfterFunc(drainTime, func() { _ = c.stream.Close() })
	_ = c.stream.CloseSend() // If this fails, the stream has ended already.
}

func (v *viewer) release() {
	if c := v.control; c != nil {
		v.control = nil
		c.finish()
		<-c.ended
	}
}

func (v *viewer) input(event wire.InputEvent) {
	c := v.control
	switch {
	case c == nil || c.held.Err() != nil:
		v.tell(notice{Type: "control"})
	case len(event.Text) > limits.ViewerTextBytes:
		v.tell(notice{Type: "problem", Text: fmt.Sprintf("the text is over the limit of %d KiB; upload it as a file", limits.ViewerTextBytes>>10)})
	default:
		c.replies.Add(1)
		if event.Kind == wire.InputGetClipboard || event.Kind == wire.InputAwaitCopy {
			c.wantsClipboard.Store(true)
		}
		_ = c.stream.Send(event) // If this fails, so does relayReplies.
	}
}

func (v *viewer) relayReplies(c *control) error {
	for {
		var reply wire.InputReply
		if err := c.stream.Recv(&reply); err != nil {
			return err
		}
		switch {
		case c.replies.Add(-1) < 0, reply.Clipboard != nil && len(*reply.Clipboard) > limits.ViewerTextBytes:
			return invalid("a reply")
		case reply.Clipboard == nil:
			v.tell(notice{Type: "problem", Text: fmt.Sprintf("%.300s", reply.Problem)})
		case c.wantsClipboard.Swap(false):
			v.tell(notice{Type: "clipboard", Text: *reply.Clipboard})
		}
	}
}
