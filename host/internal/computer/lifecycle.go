package computer

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Start runs the computer and returns when its desktop takes input. Slow steps write lines to progress.
func (c *Computer) Start(ctx context.Context, shell apitype.Shell, progress io.Writer) error {
	return c.exclusive(ctx, func() error { return c.start(ctx, shell, progress) })
}

// Stop ends the computer's programs and keeps its files.
func (c *Computer) Stop(ctx context.Context) error {
	c.abortStart()
	return c.exclusive(ctx, func() error { return c.stop(ctx) })
}

// Restart stops the computer if it runs, and starts it. Calls that arrive meanwhile wait.
func (c *Computer) Restart(ctx context.Context, shell apitype.Shell, progress io.Writer) error {
	return c.exclusive(ctx, func() error {
		if err := c.stop(ctx); err != nil {
			return err
		}
		return c.start(ctx, shell, progress)
	})
}

// with returns the placement with the variables that a later request brought.
func (p placement) with(shell apitype.Shell) placement {
	env := map[string]string{}
	maps.Copy(env, p.Caller.Env)
	if len(shell.Env) > 0 {
		// A shell without a proxy has left the network that needed one.
		maps.DeleteFunc(env, func(name, _ string) bool { return slices.Contains(runtime.ProxyEnv, name) })
	}
	maps.Copy(env, shell.Env)
	p.Caller.Env = env
	return p
}

func (c *Computer) start(ctx context.Context, shell apitype.Shell, progress io.Writer) error {
	if c.Linked() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.show(func() { c.abort = cancel })
	defer c.show(func() { c.abort, c.progress = nil, "" })
	config, place := c.settings()
	if !place.Made {
		if err := c.update(ctx, func(_ *apitype.Config, p *placement) { p.Made = true }); err != nil {
			return err
		}
	}
	driver, err := c.Runtime()
	if err != nil {
		return err
	}
	spec := c.spec(config, place.with(shell))
	if spec.Mounts, err = c.mounts(); err != nil {
		return err
	}
	spec.Customised = place.Customised
	applied, err := driver.Start(ctx, spec, place.Applied, io.MultiWriter(progress, progressLine{c}))
	if err != nil {
		// What reached the container before the failure must not pass for absent, nor the reverse.
		return errors.Join(err, c.update(ctx, func(_ *apitype.Config, p *placement) {
			p.Applied, p.Outgrown = applied, fault.Is(err, fault.ConfirmRequired)
		}))
	}
	// The sync to disk overlaps the desktop's start.
	noted := make(chan error, 1)
	go func() {
		noted <- c.update(ctx, func(_ *apitype.Config, p *placement) {
			*p = p.with(shell)
			p.Applied, p.Wanted, p.Outgrown = applied, true, false
			if view := c.view.Load(); view != nil {
				p.Mounted = view.Mounted
			}
		})
	}()
	_, err = c.connect(ctx)
	return errors.Join(err, <-noted)
}

// abortStart spares a stop the wait for an image that is being built.
func (c *Computer) abortStart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.abort != nil {
		c.abort()
	}
}

// progressLine keeps the latest line of a slow start for those who did not ask for it.
type progressLine struct{ c *Computer }

func (p progressLine) Write(b []byte) (int, error) {
	if text := strings.TrimSpace(string(b)); text != "" {
		p.c.show(func() { p.c.progress = text[strings.LastIndexAny(text, "\r\n")+1:] })
	}
	return len(b), nil
}

func (c *Computer) stop(ctx context.Context) error {
	if _, place := c.settings(); !place.Made {
		return nil
	}
	driver, err := c.Runtime()
	if err != nil {
		return err
	}
	if err := c.update(ctx, func(_ *apitype.Config, p *placement) { p.Wanted = false }); err != nil {
		return err
	}
	for _, h := range c.registry.Hooks {
		if h.Stopping != nil {
			h.Stopping(c)
		}
	}
	c.unlink()
	defer c.registry.Events.Publish(topic, c.ID)
	return driver.Stop(context.WithoutCancel(ctx), c.ID)
}

// Configure changes the computer's settings, and restarts it if it runs and the change needs that.
// A change of image loses what is outside the home folder, so it needs the owner's yes.
func (c *Computer) Configure(ctx context.Context, asked apitype.Reconfigure, progress io.Writer) error {
	return c.exclusive(ctx, func() error {
		old, oldPlace := c.settings()
		if asked.Context != "" && asked.Context != oldPlace.Engine.Context {
			return fault.New(fault.Conflict, "the files of %s are in the engine that it was created on", c.Name).
				Try("Create another computer with `computer-mcp init --name NAME --context %s`.", asked.Context)
		}
		config, err := apply(old, asked.Change)
		if err != nil {
			return err
		}
		place := oldPlace.with(asked.Shell)
		state, err := c.inspect(ctx, config, place)
		if err != nil {
			return err
		}
		before, after := c.spec(old, place), c.spec(config, place)
		replace := place.Outgrown && asked.ReplaceImage || state.Outdated && (asked.ReplaceImage || before.Image != after.Image || !reflect.DeepEqual(before.Packages, after.Packages))
		if replace {
			if err := c.dropContainer(ctx, config, place, asked.ReplaceImage, progress); err != nil {
				return err
			}
		}
		if err := c.update(ctx, func(stored *apitype.Config, p *placement) { *stored, *p = config, p.with(asked.Shell) }); err != nil {
			return err
		}
		for _, h := range c.registry.Hooks {
			if h.Configured != nil {
				h.Configured(ctx, c)
			}
		}
		if !state.Running || !replace && reflect.DeepEqual(before, after) {
			return nil
		}
		_, _ = io.WriteString(progress, "Restarting "+c.Name+" to apply the change.\n")
		if err := c.stop(ctx); err != nil {
			return err
		}
		return c.start(ctx, asked.Shell, progress)
	})
}

// dropContainer removes the container once the image that replaces it exists, so that a failed build loses nothing.
func (c *Computer) dropContainer(ctx context.Context, config apitype.Config, place placement, agreed bool, progress io.Writer) error {
	if !agreed {
		return fault.New(fault.ConfirmRequired, "a new image replaces the system files of %s; /workspace and the home folder are kept, and other changes are lost", c.Name).
			Try("Add --yes to go ahead.")
	}
	driver, err := c.Runtime()
	if err != nil {
		return err
	}
	if err := driver.Prepare(ctx, c.spec(config, place), progress); err != nil {
		return err
	}
	if err := c.stop(ctx); err != nil {
		return err
	}
	if err := c.update(ctx, func(_ *apitype.Config, p *placement) { p.Applied, p.Customised, p.Outgrown = nil, false, false }); err != nil {
		return err
	}
	return driver.Remove(ctx, c.ID, true)
}

// Customise notes that the owner is about to change system files, which no start may then replace unasked.
func (c *Computer) Customise(ctx context.Context) error {
	if _, place := c.settings(); place.Customised {
		return nil
	}
	return c.exclusive(ctx, func() error {
		return c.update(ctx, func(_ *apitype.Config, p *placement) { p.Customised = true })
	})
}

// Delete removes the computer, its files and its connections. If it is interrupted, the computer stays listed and can be deleted again.
func (c *Computer) Delete(ctx context.Context) error {
	c.abortStart()
	return c.exclusive(ctx, func() error {
		if _, place := c.settings(); place.Made {
			driver, err := c.Runtime()
			if err != nil {
				return err
			}
			if err := c.update(ctx, func(_ *apitype.Config, p *placement) { p.Wanted, p.Applied = false, nil }); err != nil {
				return err
			}
			c.unlink()
			if err := c.deleteSnapshots(ctx); err != nil {
				return err
			}
			c.registry.awaitRemovals()
			if err := driver.Remove(context.WithoutCancel(ctx), c.ID, false); err != nil {
				return err
			}
		}
		dir := c.registry.Dir
		if err := errors.Join(os.RemoveAll(dir.Connections(c.ID)), os.RemoveAll(dir.Media(c.ID)), os.RemoveAll(dir.Secrets(c.ID)), os.RemoveAll(c.mirrorDir())); err != nil {
			return err
		}
		if err := c.registry.forget(ctx, c); err != nil {
			return err
		}
		c.show(func() { c.deleted = true })
		for _, h := range c.registry.Hooks {
			if h.Deleted != nil {
				h.Deleted(c)
			}
		}
		return nil
	})
}
