package network

import (
	"context"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// callBytes is more than a call with the longest name needs.
const callBytes = 4 << 10

// serveCalls connects what arrives at the guest's host ports and proxy, and keeps its network channel.
func (out *outlet) serveCalls(ctx context.Context, guest *link.Client, s *link.Stream) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = s.Close() })
	go func() {
		for {
			select {
			case line := <-out.lines:
				_ = s.Send(wire.NetworkNote{Text: line}) // A failure ends the loop below.
			case <-ctx.Done():
				return
			}
		}
	}()
	s.Limit(callBytes)
	// A guest that does not read its refusals is not listened to either.
	for handling := make(chan struct{}, 2*limits.Connections); ; {
		var call wire.NetworkCall
		if s.Recv(&call) != nil {
			return
		}
		select {
		case handling <- struct{}{}:
		case <-ctx.Done():
			return
		}
		go func() {
			defer func() { <-handling }()
			if err := out.answer(ctx, guest, call); err != nil {
				_ = s.Send(wire.NetworkNote{ID: call.ID, Text: err.Error(), Forbidden: fault.Is(err, fault.Forbidden)})
			}
		}()
	}
}

func (out *outlet) answer(ctx context.Context, guest *link.Client, call wire.NetworkCall) (failure error) {
	// A stream that the guest never closes holds its buffer for a while after its connection has ended.
	if guest.Streams() > 2*limits.Connections {
		return fault.New(fault.Unavailable, "the computer has too many connections that are still closing")
	}
	err := out.dialer.Serve(ctx, journal.Target{Protocol: journal.TCP, Host: call.Host, Port: call.Port}, func(ctx context.Context, conn duplex.Conn) {
		var s *link.Stream
		if s, failure = wire.NetworkAnswer.Open(ctx, guest, call.ID); failure == nil {
			defer s.Close()
			s.Limit(messageBytes)
			duplex.Join(ctx, duplex.Stream{Stream: s}, conn)
		}
	})
	if err != nil {
		return err
	}
	return failure
}
