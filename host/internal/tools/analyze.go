package tools

import (
	"context"
	"os"
	"slices"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/workflow"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type analysis struct {
	ID             string       `json:"id"`
	SourceRevision string       `json:"sourceRevision"`
	Trace          apitype.Plan `json:"trace"`
	// Frames are the times of the images that follow.
	Frames []float64 `json:"frames"`
	Note   string    `json:"note,omitempty"`
}

func workflowAnalyze() *Tool {
	type args struct {
		ID        string    `json:"id" log:"keep"`
		AtSeconds []float64 `json:"atSeconds,omitempty" max:"3" doc:"Video frames to see. Default: first, middle and last step"`
	}
	return define(Spec{
		Name: "workflow_analyze", Access: apitype.Work, Effect: Looks,
		Description: "Read a demonstration that the owner shared: its trace, sourceRevision and up to 3 frames of its video. Follow with workflow_propose.",
	}, func(ctx context.Context, c *Call, in args) (Result, error) {
		shared := func() (apitype.Workflow, error) {
			w, err := c.Workflows.Get(ctx, c.Computer.ID, in.ID)
			if err != nil {
				return w, err
			}
			return w, workflow.Shared(w)
		}
		w, err := shared()
		if err != nil {
			return Result{}, err
		}
		if slices.ContainsFunc(in.AtSeconds, func(at float64) bool { return at < 0 }) {
			return Result{}, fault.New(fault.InvalidArgument, "a frame's time cannot be negative").Try("Use the atSeconds of steps in the trace.")
		}
		a := analysis{ID: w.ID, SourceRevision: w.Revision, Trace: w.Plan, Frames: []float64{}}
		if !w.Video {
			a.Note = "There is no video."
			return Result{Value: a}, nil
		}
		if a.Frames = in.AtSeconds; len(a.Frames) == 0 {
			a.Frames = defaultFrames(w.Steps)
		}
		images, err := c.sampleFrames(ctx, w, a.Frames)
		if err != nil {
			a.Frames, a.Note = []float64{}, "No frames could be had: "+err.Error()
		}
		// The owner may have taken it back meanwhile.
		if _, err := shared(); err != nil {
			return Result{}, err
		}
		return Result{Value: a, Images: images}, nil
	})
}

func defaultFrames(steps []wire.TaughtStep) []float64 {
	if len(steps) == 0 {
		return []float64{0}
	}
	// The last is taken a moment later, to show what the step caused.
	return slices.Compact([]float64{steps[0].AtSeconds, steps[len(steps)/2].AtSeconds, steps[len(steps)-1].AtSeconds + 1})
}

// sampleFrames has the guest decode the video, so that no decoder runs on the host.
func (c *Call) sampleFrames(ctx context.Context, w apitype.Workflow, at []float64) (images []Image, _ error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Analysis)
	defer cancel()
	request := wire.FramesRequest{AtSeconds: at}
	admin, err := c.Computer.Admin(ctx)
	if err != nil {
		return nil, err
	}
	defer admin.Close()
	if request.Data, err = os.ReadFile(c.Workflows.VideoFile(w)); err != nil {
		return nil, err
	}
	frames, err := wire.SampleFrames.Call(ctx, admin, request)
	if err != nil {
		return nil, err
	}
	malformed := fault.New(fault.Unavailable, "the computer sent other frames than were asked for")
	if len(frames.Bytes) != len(at) {
		return nil, malformed
	}
	for _, size := range frames.Bytes {
		if size <= 0 || size > min(len(frames.Data), limits.AnalysisFrameBytes) {
			return nil, malformed
		}
		frame := wire.Image{Type: wire.PNG, Size: wire.Size{Width: 640, Height: 400}}
		frame.Data, frames.Data = frames.Data[:size], frames.Data[size:]
		checked, err := new(shown).show(frame)
		if err != nil {
			return nil, err
		}
		images = append(images, checked...)
	}
	return images, nil
}
