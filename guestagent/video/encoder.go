package video

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The sizes of IVF's headers: one before the stream, and one before each frame, which starts with its length.
const (
	streamHeaderBytes = 32
	frameHeaderBytes  = 12
)

// encoder is a running vpxenc, which answers each picture with one frame.
type encoder struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     io.Reader
	stderr  strings.Builder
	// skip is how much of the output comes before the next frame's header.
	skip int
}

func startEncoder(ctx context.Context, size wire.Size, request wire.VideoRequest) (e *encoder, err error) {
	keyFrames := "--disable-kf"
	if request.Recording {
		keyFrames = fmt.Sprint("--kf-max-dist=", 5*framesPerSecond)
	}
	// Without stdbuf a small frame would wait in vpxenc's buffer for the next ones.
	e = &encoder{skip: streamHeaderBytes, process: exec.CommandContext(ctx, "stdbuf", "-o0", "vpxenc",
		"--codec=vp8", "--i420", "--ivf", "--quiet", "--disable-warnings", "--passes=1", "--rt", "--cpu-used=-8", "--threads=1",
		"--lag-in-frames=0", "--drop-frame=0", "--screen-content-mode=1", "--static-thresh=100", keyFrames,
		"--end-usage=cbr", "--min-q=2", "--max-q=56", "--buf-sz=1000", "--buf-initial-sz=500", "--buf-optimal-sz=600",
		fmt.Sprint("--target-bitrate=", request.Kbps), fmt.Sprintf("--fps=%d/1", framesPerSecond),
		fmt.Sprint("--width=", size.Width), fmt.Sprint("--height=", size.Height), "--output=-", "-")}
	e.process.Stderr = &e.stderr
	if e.in, err = e.process.StdinPipe(); err != nil {
		return nil, err
	}
	if e.out, err = e.process.StdoutPipe(); err != nil {
		return nil, err
	}
	if err := e.process.Start(); err != nil {
		return nil, failed(err.Error())
	}
	return e, nil
}

func failed(why string) error {
	return fault.New(fault.Unavailable, "the computer's video encoder failed: %.300s", strings.TrimSpace(why)).
		Try("Try again. A custom image needs the packages vpx-tools and coreutils.")
}

func (e *encoder) encode(picture []byte) (frame []byte, err error) {
	header := make([]byte, e.skip+frameHeaderBytes)
	if _, err = e.in.Write(picture); err == nil {
		_, err = io.ReadFull(e.out, header)
	}
	if err == nil {
		frame, e.skip = make([]byte, binary.LittleEndian.Uint32(header[e.skip:])), 0
		_, err = io.ReadFull(e.out, frame)
	}
	if err != nil {
		e.close()
		return nil, failed(err.Error() + " " + e.stderr.String())
	}
	return frame, nil
}

func (e *encoder) close() {
	_ = e.process.Process.Kill()
	_ = e.process.Wait()
}
