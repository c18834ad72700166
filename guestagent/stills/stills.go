// Package stills takes a few pictures from a demonstration's video. A process of a user apart from the desktop's
// does it, so that no program of an agent's can read the video, and a flaw in the decoder reaches nothing.
package stills

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Role is the argument that makes the agent's binary run Main.
const Role = "stills"

// user owns no file and runs nothing else.
const user = 65533

// Handle makes mux sample frames. The process must be root.
func Handle(mux *link.Mux) { wire.SampleFrames.Handle(mux, sample) }

func sample(ctx context.Context, request wire.FramesRequest) (frames wire.Frames, err error) {
	if len(request.AtSeconds) > limits.AnalysisFrames || len(request.Data) > limits.DemonstrationVideoBytes {
		return frames, fault.New(fault.TooLarge, "at most %d frames are taken from at most %d MiB of video", limits.AnalysisFrames, limits.DemonstrationVideoBytes>>20).
			Try("Ask for fewer frames.")
	}
	ctx, cancel := context.WithTimeout(ctx, limits.Analysis)
	defer cancel()
	var in, out bytes.Buffer
	var said strings.Builder
	if err := gob.NewEncoder(&in).Encode(request); err != nil {
		return frames, err
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe", Role)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Dir, cmd.Env = &in, &out, &said, "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}, Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); ctx.Err() != nil {
		return frames, fault.New(fault.Timeout, "sampling the video took more than %v", limits.Analysis).Try("Try again when the computer is less busy.")
	} else if err != nil {
		return frames, fault.New(fault.Unavailable, "the video cannot be decoded: %v %.300s", err, strings.TrimSpace(said.String())).
			Try("Analyse the trace alone. A custom image needs the package vpx-tools.")
	}
	return frames, gob.NewDecoder(&out).Decode(&frames)
}

// Main answers one request on standard input.
func Main() error {
	var request wire.FramesRequest
	if err := gob.NewDecoder(os.Stdin).Decode(&request); err != nil {
		return err
	}
	frames, err := Take(request.Data, request.AtSeconds)
	if err != nil {
		return err
	}
	return gob.NewEncoder(os.Stdout).Encode(frames)
}

// Take returns the picture that shows at each time.
func Take(webm []byte, atSeconds []float64) (frames wire.Frames, err error) {
	blocks := readBlocks(webm)
	pictures := make([][]byte, len(atSeconds))
	var decoders errgroup.Group
	for i, seconds := range atSeconds {
		decoders.Go(func() error {
			picture, err := decode(leadingTo(blocks, time.Duration(min(seconds, 1e6)*float64(time.Second))))
			if err == nil {
				pictures[i], err = encode(picture)
			}
			return err
		})
	}
	if err := decoders.Wait(); err != nil {
		return frames, fmt.Errorf("take a frame: %w", err)
	}
	for _, picture := range pictures {
		frames.Data, frames.Bytes = append(frames.Data, picture...), append(frames.Bytes, len(picture))
	}
	return frames, nil
}
