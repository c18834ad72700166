package recording

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/webm"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// frame is VP8 as far as its header goes. With a width it is a key frame.
func frame(at time.Duration, width, length int) wire.VideoFrame {
	data := make([]byte, length)
	if data[0] = 1; width > 0 {
		copy(data, []byte{0, 0, 0, 0x9d, 0x01, 0x2a, byte(width), byte(width >> 8), 100, 0})
	}
	return wire.VideoFrame{Blob: link.Blob{Data: data}, At: at}
}

// guest sends the frames and finishes.
func guest(t *testing.T, frames []wire.VideoFrame) *link.Client {
	mux := link.NewMux()
	wire.Video.Handle(mux, func(_ context.Context, _ wire.VideoRequest, s *link.Stream) error {
		for _, f := range frames {
			if err := s.Send(f); err != nil {
				return err
			}
		}
		return nil
	})
	return linktest.Dial(t, mux)
}

func TestARecordingKeepsWithinItsLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.webm")
	rapid.Check(t, func(r *rapid.T) {
		limit := Limits{Time: time.Duration(rapid.IntRange(0, 5000).Draw(r, "ms")) * time.Millisecond, Bytes: rapid.Int64Range(2000, 30000).Draw(r, "bytes")}
		frames, at, total := []wire.VideoFrame{frame(0, 160, 100)}, time.Duration(0), 0
		for range rapid.IntRange(0, 12).Draw(r, "frames") {
			at += time.Duration(rapid.IntRange(0, 400).Draw(r, "gap")) * time.Millisecond
			length := rapid.IntRange(10, 5000).Draw(r, "length")
			frames, total = append(frames, frame(at, 160*rapid.IntRange(0, 1).Draw(r, "key"), length)), total+length
		}
		recording, err := Start(t.Context(), guest(t, frames), path, limit)
		if err != nil {
			r.Fatal(err)
		}
		ending, err := recording.Wait()
		if err != nil {
			r.Fatal(err)
		}
		file, _ := os.Open(path)
		defer os.Remove(path)
		defer file.Close()
		info, _ := file.Stat()
		duration, err := webm.Duration(file)
		last := duration - 33*time.Millisecond
		switch {
		case err != nil, info.Size() > limit.Bytes, last > limit.Time,
			ending == apitype.EndedByOwner && (last != at || info.Size() < int64(total)),
			ending == apitype.EndedByTime && at <= limit.Time,
			ending == apitype.EndedBySize && int64(total) < limit.Bytes-2000,
			ending == apitype.EndedByComputer:
			r.Fatalf("ended by %s with %v and %d bytes (%v), of %v and %d", ending, duration, info.Size(), err, at, total)
		}
	})
}

func TestInvalidVideoIsNotSaved(t *testing.T) {
	first, limit := frame(time.Second, 160, 100), Limits{Time: 2 * time.Hour, Bytes: 1 << 30}
	for name, frames := range map[string][]wire.VideoFrame{
		"no key frame":        {frame(0, 0, 100)},
		"a huge picture":      {frame(0, 16000, 100)},
		"a change of size":    {first, frame(time.Second, 320, 5000)},
		"time going back":     {first, frame(time.Second, 0, 10), frame(0, 0, 5000)},
		"a frame from later":  {first, frame(time.Hour, 0, 5000)},
		"a frame over 8 MiB":  {first, frame(time.Second, 0, 9<<20)},
		"a frame of one byte": {first, frame(time.Second, 0, 1)},
	} {
		path := filepath.Join(t.TempDir(), "a.webm")
		recording, err := Start(t.Context(), guest(t, frames), path, limit)
		if len(frames) == 1 {
			if _, absent := os.Stat(path); err == nil || absent == nil {
				t.Errorf("%s: a recording began", name)
			}
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		ending, err := recording.Wait()
		if info, _ := os.Stat(path); err != nil || ending != apitype.EndedByComputer || info.Size() > 2000 {
			t.Errorf("%s: ended by %s with %d bytes: %v", name, ending, info.Size(), err)
		}
	}
}
