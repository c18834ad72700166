package live

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/webrtc/v4"

	"github.com/computer-mcp/computer-mcp/host/internal/video"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	leastKbps, mostKbps = 200, 6000
	// stillTime is how long the screen must rest before the viewer is told, so that it can go back to lossless.
	stillTime = 2 * time.Second
	// keyFramePause is the least time between two key frames that a browser asks for.
	keyFramePause = 2 * time.Second
)

var errNoVideo = fault.New(fault.Unavailable, "the WebRTC connection failed").Try("Use the lossless view.")

// relayVideo answers the viewer's offer, and sends video until ctx ends or something fails.
func (v *viewer) relayVideo(ctx context.Context, r request) error {
	leave, err := v.hub.sit(seat{computerID: v.ID, video: true})
	if err != nil {
		return err
	}
	defer leave()
	p, err := v.hub.port.newPeer()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Closing also frees a write that a stalled viewer holds up.
	context.AfterFunc(ctx, func() { _ = p.Close() })
	connected := make(chan struct{})
	connect := sync.OnceFunc(func() { close(connected) })
	p.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			connect()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			cancel(errNoVideo)
		}
	})
	answer, err := p.answer(ctx, r.Offer)
	if err != nil {
		return err
	}
	v.tell(notice{Type: "answer", Watch: r.Watch, Text: answer})
	select {
	case <-connected:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	var lost atomic.Bool
	go p.watchLosses(func() { lost.Store(true) })
	// A running encoder cannot be asked for a key frame, but a new one starts with one.
	for began := time.Now(); err == nil; {
		err = v.sendVideo(ctx, p, r, time.Since(began), &lost)
	}
	return err
}

// sendVideo runs one encoder, whose frames' times start at offset. It returns nil when a key frame is needed.
func (v *viewer) sendVideo(ctx context.Context, p *peer, r request, offset time.Duration, lost *atomic.Bool) error {
	source, err := video.Open(ctx, v.guest, wire.VideoRequest{Kbps: min(max(cmp.Or(r.Kbps, mostKbps), leastKbps), mostKbps)})
	if err != nil {
		return err
	}
	defer source.Close()
	for moved, told := time.Duration(0), false; ; {
		frame, err := source.Next()
		if err != nil {
			return err
		}
		if err := p.send(frame, (offset + frame.At).Milliseconds()); err != nil {
			return errNoVideo
		}
		switch {
		case frame.Key:
			lost.Store(false)
		case frame.At >= keyFramePause && lost.Load():
			return nil
		case frame.Moving:
			moved, told = frame.At, false
		case !told && frame.At-moved >= stillTime:
			told = true
			v.tell(notice{Type: "still", Watch: r.Watch})
		}
	}
}
