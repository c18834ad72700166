package container

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/api/types/volume"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (d *driver) OpenCopier(ctx context.Context, spec runtime.Spec, copier runtime.Copier, progress io.Writer) (net.Conn, error) {
	conn, err := d.openCopier(ctx, spec, copier, progress)
	return conn, d.explain("copy the computer's files", err)
}

func (d *driver) openCopier(ctx context.Context, spec runtime.Spec, copier runtime.Copier, progress io.Writer) (net.Conn, error) {
	built, err := d.image(ctx, spec, progress)
	if err != nil {
		return nil, err
	}
	f, err := d.facts(ctx)
	if err != nil {
		return nil, err
	}
	// An engine goes on with a request whose sender has left, and would make things after they were cleared up.
	ctx = context.WithoutCancel(ctx)
	config, host := configureCopier(launch{spec: runtime.Spec{ID: copier.ID, Name: spec.Name}, image: built.name, facts: f, ulimits: ownUlimits()}, copier)
	if copier.Worktree.Source != "" {
		seen := runtime.Spec{Mounts: []runtime.Mount{{Source: copier.Worktree.Source, Target: wire.WorktreeMount, Inode: copier.Worktree.Inode}}}
		if err := checkMounts(seen, f); err != nil {
			return nil, err
		}
		host.Mounts = append(host.Mounts, bindMounts(seen)...)
		config.Env = append(config.Env, fmt.Sprint(wire.WorktreeInode, "=", d.inodes(seen)[wire.WorktreeMount]))
	}
	for _, id := range []string{copier.Source, copier.Target} {
		if id == "" {
			continue
		}
		if _, err := d.api.VolumeCreate(ctx, volume.CreateOptions{Name: objectName(id), Labels: map[string]string{labelID: id}}); err != nil {
			return nil, err
		}
	}
	created, err := d.create(ctx, copier.ID, config, host, progress)
	if err == nil && built.agent == "" {
		err = d.copyIn(ctx, spec, runtime.Applied{appliedContainer: created.ID, appliedArch: f.arch})
	}
	if err != nil {
		return nil, err
	}
	stream, err := d.api.ContainerAttach(ctx, created.ID, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return nil, err
	}
	if err := d.api.ContainerStart(ctx, created.ID, container.StartOptions{}); err != nil {
		stream.Close()
		return nil, err
	}
	return &execConn{Conn: stream.Conn, frames: bufio.NewReaderSize(stream.Reader, 64<<10)}, nil
}

// configureCopier gives a copier a computer's isolation, with other mounts. What it writes is no log.
func configureCopier(l launch, copier runtime.Copier) (*container.Config, *container.HostConfig) {
	config, host := configure(l)
	config.Cmd = []string{string(wire.RoleVolume)}
	config.OpenStdin, config.StdinOnce, config.AttachStdin, config.AttachStdout, config.AttachStderr = true, true, true, true, true
	host.CapAdd, host.LogConfig, host.Mounts = []string{"CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID"}, container.LogConfig{Type: "none"}, nil
	if copier.Source != "" {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: objectName(copier.Source), Target: wire.SourceMount, ReadOnly: true})
	}
	if copier.Target != "" {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: objectName(copier.Target), Target: wire.TargetMount})
	}
	return config, host
}
