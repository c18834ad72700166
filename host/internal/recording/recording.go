// Package recording saves a guest's screen as WebM on the host. A Recording writes one file within the limits
// that its caller sets, and a Library keeps the owner's recordings of each computer.
package recording

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/video"
	"github.com/computer-mcp/computer-mcp/host/internal/webm"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	// How long a guest gets for its first frame, and for its last.
	startPatience = 30 * time.Second
	stopPatience  = 5 * time.Second
)

// Limits end a recording by themselves. Kbps is its bitrate while the screen moves.
type Limits struct {
	Time  time.Duration
	Bytes int64
	Kbps  int
}

// Recording is one file being written. However it ends, the file plays with what it has.
type Recording struct {
	source *video.Source
	cancel context.CancelCauseFunc
	done   chan struct{}
	ending string
	err    error
}

// Start returns once the first frame is in a new file at path. The recording goes on after ctx ends.
func Start(ctx context.Context, guest *link.Client, path string, limit Limits) (_ *Recording, err error) {
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			cancel(err)
		}
	}()
	ctx, started := context.WithTimeoutCause(ctx, startPatience,
		fault.New(fault.Timeout, "the computer sent no video").Try("Try again, or run `computer-mcp restart`."))
	defer started()
	defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
	source, err := video.Open(life, guest, wire.VideoRequest{Kbps: limit.Kbps, Recording: true})
	if err != nil {
		return nil, err
	}
	first, err := source.Next()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, unwritable(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, unwritable(err)
	}
	out := webm.NewWriter(file, source.Size.Width, source.Size.Height)
	if out.SizeWith(len(first.Data)) > limit.Bytes {
		err = fault.New(fault.TooLarge, "the first frame is over the recording's limit of %d bytes", limit.Bytes).Try("Use a smaller screen.")
	} else {
		err = unwritable(out.Write(first.Data, first.Key, 0))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	r := &Recording{source: source, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		defer cancel(nil)
		// A guest that falls silent must not keep the recording open.
		overdue := time.AfterFunc(limit.Time+stopPatience, func() { cancel(nil) })
		defer overdue.Stop()
		r.ending, r.err = r.copy(out, limit)
		r.err = unwritable(errors.Join(r.err, out.Close(), file.Sync(), file.Close()))
	}()
	return r, nil
}

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Unavailable, "the recording could not be written in full: %v", err).Try("Free some disk space.")
}

func (r *Recording) copy(out *webm.Writer, limit Limits) (ending string, _ error) {
	for {
		frame, err := r.source.Next()
		switch {
		case errors.Is(err, io.EOF):
			return apitype.EndedByOwner, nil
		case err != nil:
			return apitype.EndedByComputer, nil //nolint:nilerr // The file is good, and the ending says why it is short.
		case frame.At > limit.Time:
			return apitype.EndedByTime, nil
		case out.SizeWith(len(frame.Data)) > limit.Bytes:
			return apitype.EndedBySize, nil
		}
		if err := out.Write(frame.Data, frame.Key, frame.At); err != nil {
			return apitype.EndedBySize, err
		}
	}
}

// Wait returns once the file is closed, with what ended it. An error means that the disk refused part of it.
func (r *Recording) Wait() (ending string, _ error) {
	<-r.done
	return r.ending, r.err
}

// Stop adds the screen as it is now, and then waits.
func (r *Recording) Stop() (ending string, _ error) {
	overdue := time.AfterFunc(stopPatience, func() { r.cancel(nil) })
	defer overdue.Stop()
	_ = r.source.Finish() // This fails if the recording has ended already.
	return r.Wait()
}
