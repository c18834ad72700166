package workflow

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/recording"
	"github.com/computer-mcp/computer-mcp/host/internal/secret"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// videoKbps fits the longest video into the largest file even if the screen never rests.
const videoKbps = 500

type demonstration struct {
	wire.Demonstration
	video   *recording.Recording
	release func()
}

func (l *Library) newDemonstration(id string) *demonstration {
	return &demonstration{Demonstration: wire.Demonstration{ID: id}, release: l.holds.Begin("a demonstration")}
}

// Recording reports whether the owner is demonstrating on the computer.
func (l *Library) Recording(computerID string) bool {
	_, ok := l.demonstrations.Load(computerID)
	return ok
}

func (l *Library) demonstration(computerID string) (*demonstration, error) {
	if d, ok := l.demonstrations.Load(computerID); ok {
		return d.(*demonstration), nil
	}
	return nil, fault.New(fault.Conflict, "no demonstration is being recorded").Try("Start one with `computer-mcp teach start --title T --goal G`.")
}

// Begin starts a demonstration. It calls prepare once agents are shut out, and before the first step is recorded.
func (l *Library) Begin(ctx context.Context, c *computer.Computer, guest *link.Client, asked apitype.NewDemonstration, prepare func() error) (w apitype.Workflow, err error) {
	r := newRecord(c, apitype.WorkflowRecording, "demonstration", apitype.Plan{Title: strings.TrimSpace(asked.Title), Goal: strings.TrimSpace(asked.Goal)})
	if err := Validate(r.Demonstrated); err != nil {
		return w, err
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if l.Recording(c.ID) {
		return w, fault.New(fault.Conflict, "a demonstration is already being recorded").Try("End it with `computer-mcp teach finish` or `computer-mcp teach cancel`.")
	}
	d := l.newDemonstration(r.Workflow.ID)
	l.demonstrations.Store(c.ID, d)
	defer func() {
		if err != nil {
			err = errors.Join(err, l.abandon(ctx, guest, d, r.Workflow))
		}
	}()
	if err := prepare(); err != nil {
		return w, err
	}
	if r.Workflow.Video = asked.Video; asked.Video {
		path := l.VideoFile(r.Workflow)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return w, err
		}
		if d.video, err = recording.Start(ctx, guest, path, recording.Limits{Time: limits.DemonstrationVideo, Bytes: limits.DemonstrationVideoBytes, Kbps: videoKbps}); err != nil {
			return w, err
		}
	}
	if _, err := wire.TeachStart.Call(ctx, guest, d.Demonstration); err != nil {
		return w, err
	}
	return l.put(ctx, r)
}

// SoFar returns the demonstration with the steps recorded up to now.
func (l *Library) SoFar(ctx context.Context, computerID string, guest *link.Client) (w apitype.Workflow, _ error) {
	d, err := l.demonstration(computerID)
	if err != nil {
		return w, err
	}
	r, err := l.trace(ctx, computerID, guest, d, wire.TeachTrace)
	return r.present(), err
}

func (l *Library) trace(ctx context.Context, computerID string, guest *link.Client, d *demonstration, method link.Method[wire.Demonstration, wire.Trace]) (record, error) {
	r, err := l.stored.Get(ctx, computerID, d.ID)
	if err != nil {
		return r, err
	}
	ctx, cancel := context.WithTimeout(ctx, limits.Call)
	defer cancel()
	trace, err := method.Call(ctx, guest, d.Demonstration)
	if fault.Is(err, fault.NotFound) {
		err = fault.New(fault.Conflict, "the desktop restarted during the demonstration, and its steps were lost").Try("Run `computer-mcp teach cancel`, and demonstrate again.")
	}
	trace = secret.Hide(l.Secrets.Mask(computerID), trace)
	plan := &r.Workflow.Plan
	plan.StartURL, plan.Parameters, plan.Steps, plan.Uncertainties = trace.StartURL, trace.Parameters, trace.Steps, trace.Notes
	return r, cmp.Or(err, checkSize(*plan))
}

// Finish ends the demonstration and returns its draft.
func (l *Library) Finish(ctx context.Context, computerID string, guest *link.Client) (w apitype.Workflow, _ error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	d, err := l.demonstration(computerID)
	if err != nil {
		return w, err
	}
	r, err := l.trace(ctx, computerID, guest, d, wire.TeachFinish)
	if err != nil {
		return w, err
	}
	plan := r.Workflow.Plan
	plan.Uncertainties = append(plan.Uncertainties, unproven(plan.Steps)...)
	if err := d.stopVideo(); err != nil {
		plan.Uncertainties = append(plan.Uncertainties, "The video is incomplete: "+err.Error())
	}
	// A demonstration that cannot run as it is, say for too many parameters, is still kept for the owner to mend.
	if err := Validate(plan); err != nil {
		plan.Uncertainties = append(plan.Uncertainties, "Mend this before confirming: "+err.Error())
	}
	r.Demonstrated = plan
	r.draft(r.Origin, plan)
	if w, err = l.put(ctx, r); err == nil {
		l.Forget(computerID)
	}
	return w, err
}

// unproven tells the reviewer when the last step's success rests on little, since a run would then call a refusal completed.
func unproven(steps []wire.TaughtStep) []string {
	if len(steps) == 0 {
		return nil
	}
	const remedy = " Add a check or an output for what shows that it worked."
	switch last := steps[len(steps)-1]; {
	case last.Action != "click" && last.Action != "key":
	case last.Expect == "":
		return []string{"The last step had no visible effect, so a run cannot verify it." + remedy}
	case last.Expect == "change":
		return []string{"A run sees only that the last step changes the screen, as a refusal would too." + remedy}
	}
	return nil
}

// Cancel ends the demonstration and keeps nothing of it. The guest is nil if the computer does not run.
func (l *Library) Cancel(ctx context.Context, computerID string, guest *link.Client) (w apitype.Workflow, _ error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	d, err := l.demonstration(computerID)
	if err == nil {
		w, err = l.Get(ctx, computerID, d.ID)
	}
	if err != nil {
		return w, err
	}
	return w, l.abandon(ctx, guest, d, w)
}

func (l *Library) abandon(ctx context.Context, guest *link.Client, d *demonstration, w apitype.Workflow) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.StepPatience)
	defer cancel()
	if guest != nil {
		_, _ = wire.TeachFinish.Call(ctx, guest, d.Demonstration) // A guest that fails has nothing to forget.
	}
	_ = d.stopVideo() // Its file goes next.
	l.Forget(w.ComputerID)
	return l.remove(context.WithoutCancel(ctx), w)
}

func (d *demonstration) stopVideo() (err error) {
	if d.video != nil {
		_, err = d.video.Stop()
	}
	return err
}

// Forget lets agents back in after a demonstration, or after its computer was deleted.
func (l *Library) Forget(computerID string) {
	if d, ok := l.demonstrations.LoadAndDelete(computerID); ok {
		d.(*demonstration).release()
	}
}
