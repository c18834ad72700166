package container

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// find inspects the computer's container, and refuses one that merely has its name.
func (d *driver) find(ctx context.Context, id string) (container.InspectResponse, error) {
	found, err := d.api.ContainerInspect(ctx, objectName(id))
	if err == nil && (found.ContainerJSONBase == nil || found.State == nil || found.Config == nil || found.Config.Labels[labelID] != id) {
		err = foreign("container", id)
	}
	return found, err
}

func foreign(kind, id string) error {
	return fault.New(fault.Conflict, "the %s %s was not made by computer-mcp", kind, objectName(id)).Try("Rename or remove it with the engine's own command.")
}

func unlessGone(err error) error {
	if errdefs.IsNotFound(err) {
		return nil
	}
	return err
}

func (d *driver) Stop(ctx context.Context, id string) error {
	err := d.api.ContainerStop(ctx, objectName(id), container.StopOptions{Timeout: new(stopSeconds)})
	return d.explain("stop the computer", unlessGone(err))
}

func (d *driver) Remove(ctx context.Context, id string, keepVolume bool) error {
	found, err := d.find(ctx, id)
	if err == nil {
		err = d.api.ContainerRemove(ctx, found.ID, container.RemoveOptions{Force: true})
	}
	if err = unlessGone(err); err != nil || keepVolume {
		return d.explain("remove the container", err)
	}
	home, err := d.api.VolumeInspect(ctx, objectName(id))
	if err == nil && home.Labels[labelID] != id {
		err = foreign("volume", id)
	}
	if err == nil {
		err = d.api.VolumeRemove(ctx, home.Name, false)
	}
	return d.explain("remove the volume", unlessGone(err))
}

func (d *driver) Inspect(ctx context.Context, spec runtime.Spec) (runtime.State, error) {
	found, err := d.find(ctx, spec.ID)
	if err != nil {
		return runtime.State{}, d.explain("inspect the computer", unlessGone(err))
	}
	state := runtime.State{Exists: true, Running: found.State.Running, Outdated: found.Config.Labels[labelRecipe] != recipeHash(spec)}
	const killed = 128 + 9
	switch code := found.State.ExitCode; {
	case state.Running:
	case found.State.Error != "":
		state.Reason = found.State.Error
	case code != 0 && found.State.OOMKilled:
		state.Reason = "it ran out of memory"
	case code == killed:
		state.Reason = "it was killed"
	case code != 0:
		state.Reason = fmt.Sprintf("its agent exited with status %d", code)
	}
	return state, nil
}

func (d *driver) Logs(ctx context.Context, id string, lines int, w io.Writer) error {
	frames, err := d.api.ContainerLogs(ctx, objectName(id), container.LogsOptions{ShowStdout: true, ShowStderr: true, Tail: strconv.Itoa(lines)})
	if err == nil {
		defer frames.Close()
		_, err = stdcopy.StdCopy(w, w, frames)
	}
	return d.explain("read the computer's log", unlessGone(err))
}
