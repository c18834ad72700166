package computer

import (
	"context"
	"errors"
	"io"
	"log"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Linked returns the link to the guest if it is up, and otherwise nil. It never waits.
func (c *Computer) Linked() *link.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.guest == nil || c.guest.Closed() {
		return nil
	}
	return c.guest
}

// Guest returns the link to the guest, making a new one if need be. A computer that died, or was lost
// with a reboot, is started again; one that the owner stopped is not. Only the gate hands this out.
func (c *Computer) Guest(ctx context.Context) (guest *link.Client, err error) {
	if guest = c.Linked(); guest != nil && !c.frozen.Load() {
		return guest, nil
	}
	err = c.exclusive(ctx, func() error {
		if _, place := c.settings(); !place.Wanted {
			return c.notRunning()
		}
		if guest, err = c.relink(ctx); !fault.Is(err, fault.NotRunning) {
			return err
		}
		log.Printf("%s was not stopped by its owner but does not run; starting it", c.Name)
		if err := c.start(ctx, apitype.Shell{}, io.Discard); err != nil {
			return err
		}
		guest, err = c.relink(ctx)
		return err
	})
	return guest, err
}

// Admin returns a new link to an agent that runs as root. The caller closes it.
func (c *Computer) Admin(ctx context.Context) (*link.Client, error) {
	if _, err := c.Guest(ctx); err != nil {
		return nil, err
	}
	return c.dial(ctx, wire.RoleAdmin)
}

// Reconnect links to the computer if it runs, so that its network and the console work before any call.
func (c *Computer) Reconnect(ctx context.Context) {
	_ = c.exclusive(ctx, func() error {
		if _, place := c.settings(); place.Wanted {
			if _, err := c.relink(ctx); err != nil && ctx.Err() == nil {
				log.Printf("reconnect to %s: %v", c.Name, err)
			}
		}
		return nil
	})
}

func (c *Computer) notRunning() error {
	return fault.New(fault.NotRunning, "the computer %s is not running", c.Name).Try("The owner can start it with `computer-mcp start --name %s`.", c.Name)
}

// relink returns a link to a computer that is already running.
func (c *Computer) relink(ctx context.Context) (*link.Client, error) {
	if guest := c.Linked(); guest != nil {
		return guest, nil
	}
	config, place := c.settings()
	state, err := c.inspect(ctx, config, place)
	if err != nil {
		return nil, err
	}
	if !state.Running {
		return nil, c.notRunning()
	}
	return c.connect(ctx)
}

func (c *Computer) dial(ctx context.Context, role wire.Role) (*link.Client, error) {
	driver, err := c.Runtime()
	if err != nil {
		return nil, err
	}
	conn, err := driver.Dial(ctx, c.ID, role)
	if err != nil {
		return nil, err
	}
	return link.Dial(ctx, conn, "/", nil)
}

// connect tries until the desktop answers, since its worker may be starting or restarting.
func (c *Computer) connect(caller context.Context) (*link.Client, error) {
	ctx, cancel := context.WithTimeout(caller, limits.DesktopReady)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		guest, err := c.greet(ctx)
		if err == nil {
			return guest, nil
		}
		config, place := c.settings()
		if state, failed := c.inspect(ctx, config, place); failed == nil && !state.Running {
			return nil, c.explain(fault.NotRunning, errors.New("it stopped: "+state.Reason))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			if errors.Is(caller.Err(), context.Canceled) {
				return nil, context.Cause(caller)
			}
			return nil, c.explain(fault.Unavailable, err)
		}
	}
}

func (c *Computer) greet(ctx context.Context) (*link.Client, error) {
	guest, err := c.dial(ctx, wire.RoleAttach)
	if err != nil {
		return nil, err
	}
	greeting, err := wire.Hello.Call(ctx, guest, link.None{})
	for _, h := range c.registry.Hooks {
		if err == nil && h.Linked != nil {
			err = h.Linked(ctx, c, guest)
		}
	}
	if err != nil {
		return nil, errors.Join(err, guest.Close())
	}
	c.show(func() { c.guest, c.greeting = guest, greeting })
	c.followGit(guest)
	go c.watch(guest)
	return guest, nil
}

// watch replaces a link that broke by itself.
func (c *Computer) watch(guest *link.Client) {
	// A guest that keeps dropping its link gets a new one no faster than this.
	calm := time.After(time.Second)
	<-guest.Done()
	c.registry.Events.Publish(topic, c.ID)
	c.mu.Lock()
	broke := c.guest == guest
	c.mu.Unlock()
	if broke {
		<-calm
		c.Reconnect(c.registry.life)
	}
}

func (c *Computer) unlink() {
	var guest *link.Client
	c.show(func() { guest, c.guest = c.guest, nil })
	if guest != nil {
		_ = guest.Close()
	}
}

// explain adds the guest's last words to the reason why its desktop did not answer.
func (c *Computer) explain(code fault.Code, cause error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	var last strings.Builder
	if driver, err := c.Runtime(); err == nil {
		_ = driver.Logs(ctx, c.ID, 5, &last)
	}
	return fault.New(code, "the desktop of %s does not answer: %v\n%.1000s", c.Name, cause, strings.TrimSpace(last.String())).
		Try("Read `computer-mcp logs --name %[1]s`, then try `computer-mcp restart --name %[1]s`.", c.Name)
}
