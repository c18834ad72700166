// Package display runs the agent on the owner's own X11 display. The agent is the daemon's child, and lives as long as
// its one link, which is a socket pair: it listens nowhere, and nothing drives the desktop once the daemon has gone.
package display

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type driver struct {
	dir catalog.Dir

	mu     sync.Mutex
	agents map[string]*agent
}

// Open returns the driver. It writes only under the catalog.
func Open(dir catalog.Dir) runtime.Runtime { return &driver{dir: dir, agents: map[string]*agent{}} }

func (d *driver) agent(id string) *agent {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.agents[id]
}

func (d *driver) log(id string) string {
	return filepath.Join(d.dir.Display(id), wire.DisplayLogs, wire.DesktopLog+".log")
}

// Prepare checks that the display can be used.
func (d *driver) Prepare(ctx context.Context, spec runtime.Spec, _ io.Writer) error {
	_, err := probe(ctx, spec.Display.Name, spec.Env)
	return err
}

func (d *driver) Start(ctx context.Context, spec runtime.Spec, _ runtime.Applied, progress io.Writer) (runtime.Applied, error) {
	if err := errors.Join(d.Stop(ctx, spec.ID), d.Prepare(ctx, spec, progress)); err != nil {
		return nil, err
	}
	home := d.dir.Display(spec.ID)
	logs := filepath.Join(home, wire.DisplayLogs)
	settings, err := json.Marshal(wire.DisplaySettings{Display: *spec.Display, Computer: spec.Name})
	if err := errors.Join(err, os.RemoveAll(logs), os.MkdirAll(logs, 0o700), os.MkdirAll(filepath.Join(home, wire.DisplayWorkspace), 0o700),
		os.WriteFile(filepath.Join(home, wire.DisplayFile), settings, 0o600)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(d.log(spec.ID), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd, err := command(context.WithoutCancel(ctx), wire.RoleDisplay, spec.Display.Name, spec.Env)
	if err != nil {
		return nil, err
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, log, log
	a, err := start(cmd)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.agents[spec.ID] = a
	return nil, nil
}

// Stop ends the agent. The applications that it opened are the owner's, and stay.
func (d *driver) Stop(_ context.Context, id string) error {
	if a := d.agent(id); a != nil {
		a.stop()
	}
	return nil
}

func (d *driver) Remove(ctx context.Context, id string, keepVolume bool) error {
	if err := d.Stop(ctx, id); err != nil || keepVolume {
		return err
	}
	return os.RemoveAll(d.dir.Display(id))
}

func (d *driver) Inspect(_ context.Context, spec runtime.Spec) (runtime.State, error) {
	a := d.agent(spec.ID)
	if a == nil {
		return runtime.State{Exists: true, Reason: "its agent ends with the daemon"}, nil
	}
	select {
	case <-a.ended:
		return runtime.State{Exists: true, Reason: "its agent ended with " + a.cmd.ProcessState.String()}, nil
	default:
		return runtime.State{Exists: true, Running: true}, nil
	}
}

func (d *driver) Dial(_ context.Context, id string, role wire.Role) (net.Conn, error) {
	if role != wire.RoleAttach {
		return nil, fault.New(fault.Forbidden, "nothing runs as root on the owner's own desktop").Try("Use a container for this, or your own terminal.")
	}
	if a := d.agent(id); a != nil && !a.dialled.Swap(true) {
		return a.conn, nil
	}
	return nil, fault.New(fault.NotRunning, "the computer is not running").Try("Run `computer-mcp start`.")
}

func (d *driver) Logs(_ context.Context, id string, lines int, w io.Writer) error {
	text, err := os.ReadFile(d.log(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	all := slices.Collect(strings.Lines(string(text)))
	_, err = io.WriteString(w, strings.Join(all[max(0, len(all)-lines):], ""))
	return err
}

func (d *driver) Close() error {
	d.mu.Lock()
	agents := slices.Collect(maps.Values(d.agents))
	d.mu.Unlock()
	for _, a := range agents {
		a.stop()
	}
	return nil
}
