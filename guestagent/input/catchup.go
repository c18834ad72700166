package input

import (
	"context"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/settle"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// hangTime is how long a program may leave its input unread before it counts as hung.
const hangTime = 10 * time.Second

// catchUp waits until the program that has the keyboard has read the input sent so far. Most answer a ping,
// which queues behind that input. The others, such as xterm, have read it all once they sleep,
// which they are given `patience` to do.
func (d *Device) catchUp(ctx context.Context, patience time.Duration) error {
	active := d.active()
	if active == 0 {
		return nil
	}
	if slices.Contains(d.x.Property(active, "WM_PROTOCOLS").Words(), uint32(d.x.Atom("_NET_WM_PING"))) {
		return d.ping(ctx, active)
	}
	// The server must sleep too: it may still hold events for the program, or owe it a reply.
	pid, server := window.OwnerOf(d.x, active).PID(), window.OwnerOf(d.x, d.x.Root).PID()
	for start := time.Now(); time.Since(start) < patience && !settle.Asleep(pid, server); {
		if err := Pause(ctx, time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (d *Device) active() xproto.Window {
	return xproto.Window(d.x.Property(d.x.Root, "_NET_ACTIVE_WINDOW").Word())
}

func (d *Device) ping(ctx context.Context, target xproto.Window) error {
	ping, serial := uint32(d.x.Atom("_NET_WM_PING")), d.pings.Add(1)
	answered := make(chan struct{}, 1)
	defer d.x.Listen(func(event xgb.Event) {
		if m, ok := event.(xproto.ClientMessageEvent); ok && m.Data.Data32[0] == ping && m.Data.Data32[1] == serial && len(answered) == 0 {
			answered <- struct{}{}
		}
	})()
	d.x.Tell(target, xproto.EventMaskNoEvent, target, "WM_PROTOCOLS", [5]uint32{ping, serial, uint32(target)})
	for start := time.Now(); time.Since(start) < hangTime; {
		select {
		case <-answered:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
			if reply, _ := xproto.GetWindowAttributes(d.x.Conn, target).Reply(); reply == nil || reply.MapState != xproto.MapStateViewable {
				return nil // The input closed the window.
			}
		}
	}
	return fault.New(fault.Timeout, "the active window has not read its input for %v", hangTime).Try("Take a screenshot: the program may be hung.")
}
