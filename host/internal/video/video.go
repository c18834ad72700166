// Package video receives a guest's screen as VP8, and checks each frame before a browser or a file gets it.
package video

import (
	"bytes"
	"context"
	"encoding/binary"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Source is one stream of frames. The first is a key frame, and their times never go back.
type Source struct {
	// Size is that of every frame. It is known once Next has returned one.
	Size wire.Size

	stream *link.Stream
	opened time.Time
	at     time.Duration
}

// Frame is a checked frame.
type Frame struct {
	wire.VideoFrame
	// Key is whether it decodes without the frames before it.
	Key bool
}

// Open starts the guest's encoder, which runs until ctx ends or the source is closed.
func Open(ctx context.Context, guest *link.Client, request wire.VideoRequest) (*Source, error) {
	opened := time.Now()
	stream, err := wire.Video.Open(ctx, guest, request)
	if err != nil {
		return nil, err
	}
	stream.Limit(limits.VideoFrameBytes)
	return &Source{stream: stream, opened: opened}, nil
}

// Finish asks for one last frame, after which Next returns io.EOF. It may be called while Next waits.
func (s *Source) Finish() error { return s.stream.CloseSend() }

// Close ends the stream at once.
func (s *Source) Close() error { return s.stream.Close() }

var errInvalid = fault.New(fault.Unavailable, "the computer sent video that is not valid").Try("Run `computer-mcp restart`.")

// Next waits for a frame.
func (s *Source) Next() (Frame, error) {
	var f Frame
	if err := s.stream.Recv(&f.VideoFrame); err != nil {
		return f, err
	}
	// A guest in a virtual machine has a clock of its own, which may run a little fast.
	latest := time.Since(s.opened)*101/100 + 5*time.Second
	if len(f.Data) < 3 || f.At < s.at || f.At > latest {
		return f, errInvalid
	}
	s.at, f.Key = f.At, f.Data[0]&1 == 0
	size := s.Size
	if f.Key {
		size = keyFrameSize(f.Data)
	}
	if s.Size == (wire.Size{}) {
		s.Size = size
	}
	if size != s.Size || min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > limits.ImageEdge {
		return f, errInvalid
	}
	return f, nil
}

// keyFrameSize reads the header of RFC 6386, section 9.1. Scaling bits, which no frame of ours has, make it too large.
func keyFrameSize(data []byte) wire.Size {
	if len(data) < 10 || !bytes.Equal(data[3:6], []byte{0x9d, 0x01, 0x2a}) {
		return wire.Size{}
	}
	return wire.Size{Width: int(binary.LittleEndian.Uint16(data[6:])), Height: int(binary.LittleEndian.Uint16(data[8:]))}
}
