package container

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/volume"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The keys of runtime.Applied. With them, a start that changes nothing is one request.
const (
	appliedContainer  = "container"
	appliedArch       = "arch"
	appliedAgent      = "agent"
	appliedAgentStamp = "agentStamp"
	appliedSettings   = "settings"
	appliedMounts     = "mounts"
	// appliedLimits are those that the engine will give the container at each start.
	appliedLimits = "limits"
)

func (d *driver) Start(ctx context.Context, spec runtime.Spec, last runtime.Applied, progress io.Writer) (runtime.Applied, error) {
	if last[appliedContainer] != "" && last[appliedMounts] == mountsHash(spec) {
		applied := maps.Clone(last)
		if err := d.startContainer(ctx, spec, applied); !errdefs.IsNotFound(err) {
			return applied, d.explain("start the computer", err)
		}
	}
	applied, err := d.startUnknown(ctx, spec, progress)
	return applied, d.explain("start the computer", err)
}

// startUnknown starts a computer of which there is no note, or whose container has gone.
func (d *driver) startUnknown(ctx context.Context, spec runtime.Spec, progress io.Writer) (runtime.Applied, error) {
	f, err := d.facts(ctx)
	if err != nil {
		return nil, err
	}
	found, err := d.find(ctx, spec.ID)
	exists := err == nil
	if exists && found.Config.Labels[labelMounts] == mountsHash(spec) {
		applied := runtime.Applied{appliedContainer: found.ID, appliedArch: f.arch}
		return applied, d.startContainer(ctx, spec, applied)
	}
	if err := cmp.Or(unlessGone(err), checkMounts(spec, f)); err != nil {
		return nil, err
	}
	if exists && spec.Customised {
		return nil, fault.New(fault.ConfirmRequired, "%s needs other mounts, which replaces its system files and loses what was changed with `exec --root`; the home folder is kept", spec.Name).
			Try("The owner agrees with `computer-mcp configure --name %s --yes`, and then starts it.", spec.Name)
	}
	built, err := d.image(ctx, spec, progress)
	if err == nil && exists {
		fmt.Fprintf(progress, "Replacing the system files of %s, since its mounts have changed; the home folder is kept\n", spec.Name)
		err = d.Remove(ctx, spec.ID, true)
	}
	if err != nil {
		return nil, err
	}
	if _, err := d.api.VolumeCreate(ctx, volume.CreateOptions{Name: objectName(spec.ID), Labels: map[string]string{labelID: spec.ID}}); err != nil {
		return nil, err
	}
	for l := (launch{spec: spec, image: built.name, recipe: recipeHash(spec), facts: f, ulimits: ownUlimits(), tun: true}); ; l.tun = false {
		config, host := configure(l)
		created, err := d.create(ctx, spec.ID, config, host, progress)
		applied := runtime.Applied{appliedContainer: created.ID, appliedArch: f.arch, appliedAgent: built.agent, appliedLimits: fmt.Sprint(spec.Resources)}
		if err == nil {
			err = d.startContainer(ctx, spec, applied)
		}
		// Only the engine knows whether its machine has the device.
		if err == nil || !l.tun || !strings.Contains(err.Error(), tunDevice) {
			return applied, err
		}
		if err := d.Remove(ctx, spec.ID, true); err != nil {
			return nil, err
		}
	}
}

// create explains the wait where rootless Podman must first make a copy of the image with other owners.
func (d *driver) create(ctx context.Context, id string, config *container.Config, host *container.HostConfig, progress io.Writer) (created container.CreateResponse, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		created, err = d.api.ContainerCreate(ctx, config, host, nil, nil, objectName(id))
	}()
	select {
	case <-done:
	case <-time.After(3 * time.Second):
		if host.UsernsMode != "" {
			fmt.Fprintln(progress, "Mapping the image to your user id; this takes up to a minute, once for each image")
		}
		<-done
	}
	return created, err
}

// startContainer gives the container whatever is new, notes that in applied, and starts it.
func (d *driver) startContainer(ctx context.Context, spec runtime.Spec, applied runtime.Applied) error {
	if err := d.copyIn(ctx, spec, applied); err != nil {
		return err
	}
	if len(spec.Mounts) > 0 {
		applied[appliedMounts] = mountsHash(spec)
	}
	id := applied[appliedContainer]
	start := func() error { return d.api.ContainerStart(ctx, id, container.StartOptions{}) }
	if applied[appliedLimits] == fmt.Sprint(spec.Resources) {
		return start()
	}
	f, err := d.facts(ctx)
	if err != nil {
		return err
	}
	r := resources(spec.Resources, f)
	delete(applied, appliedLimits)
	_, err = d.api.ContainerUpdate(ctx, id, container.UpdateConfig{Resources: r})
	if err == nil {
		applied[appliedLimits] = fmt.Sprint(spec.Resources)
		return start()
	}
	if !f.podman || !errdefs.IsNotFound(err) {
		return err
	}
	// Podman before 5.1 changes limits only in its own API, and only until the container stops.
	if err := start(); err != nil {
		return err
	}
	return d.updateRunning(ctx, id, r)
}

func (d *driver) updateRunning(ctx context.Context, id string, r container.Resources) error {
	update := map[string]map[string]int64{}
	if r.CPUQuota > 0 {
		update["cpu"] = map[string]int64{"quota": r.CPUQuota, "period": r.CPUPeriod}
	}
	if r.Memory > 0 {
		update["memory"] = map[string]int64{"limit": r.Memory, "swap": r.MemorySwap}
	}
	if r.PidsLimit != nil {
		update["pids"] = map[string]int64{"limit": *r.PidsLimit}
	}
	if len(update) == 0 {
		return nil
	}
	return d.libpod(ctx, http.MethodPost, "/containers/"+id+"/update", update, nil)
}

// copyIn writes the settings and the agent into the container, each only if it has changed.
func (d *driver) copyIn(ctx context.Context, spec runtime.Spec, applied runtime.Applied) error {
	uid, gid := runtime.DesktopIDs()
	settings, err := json.Marshal(wire.Settings{UID: uid, GID: gid, Screen: spec.Screen, Timezone: spec.Timezone, Locale: spec.Locale, Mounts: d.inodes(spec)})
	if err != nil {
		return err
	}
	agent, err := findAgent(applied[appliedArch])
	if err != nil {
		return err
	}
	next := runtime.Applied{appliedSettings: string(settings), appliedAgentStamp: agent.stamp}
	var files []file
	if applied[appliedSettings] != next[appliedSettings] {
		files = append(files, file{wire.SettingsPath[1:], 0o644, settings})
	}
	if applied[appliedAgentStamp] != agent.stamp {
		binary, err := os.ReadFile(agent.path)
		if err != nil {
			return err
		}
		if next[appliedAgent] = digest(binary); next[appliedAgent] != applied[appliedAgent] {
			files = append(files, file{wire.AgentPath[1:], 0o755, binary})
		}
	}
	if len(files) > 0 {
		if err := d.api.CopyToContainer(ctx, applied[appliedContainer], "/", archive(files), container.CopyToContainerOptions{}); err != nil {
			return err
		}
	}
	maps.Copy(applied, next)
	return nil
}
