// Package a11y reads native applications through AT-SPI. It talks to each application on that application's own socket,
// with many calls in flight, and visits only what is showing. No call outlasts its time, however frozen the application.
package a11y

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	prefix       = "org.a11y.atspi."
	registryName = prefix + "Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"

	// secondChance is how long an application that failed to answer last time has to show that it is back.
	secondChance = 150 * time.Millisecond
)

// Why a window has no tree.
var (
	ErrNoTree = errors.New("the application does not describe this window")
	ErrFrozen = errors.New("the application does not answer")
)

// Client is a connection to the accessibility bus, made on first use and again after it breaks. The zero value is ready.
type Client struct {
	mu   sync.Mutex
	bus  *dbus.Conn
	apps map[string]*application // By name on the bus.
}

type application struct {
	name string
	pid  int
	// frozen is whether its last answer did not come in time.
	frozen atomic.Bool

	mu     sync.Mutex
	direct *dbus.Conn
	origin uint32
}

// address is how AT-SPI refers to an object.
type address struct {
	Name string
	Path dbus.ObjectPath
}

// Check reports whether the bus and its registry answer, and how many applications are on it.
func (c *Client) Check(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.NativeAnswer)
	defer cancel()
	_, apps, err := c.applications(ctx)
	return len(apps), err
}

// Reset drops every connection.
func (c *Client) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bus != nil {
		_ = c.bus.Close()
	}
}

// applications asks the registry who is on the bus, and forgets those who have left.
func (c *Client) applications(ctx context.Context) (*dbus.Conn, []*application, error) {
	bus, known, err := c.connect(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("reach the accessibility bus: %w", err)
	}
	var roots []address
	if err := bus.Object(registryName, rootPath).CallWithContext(ctx, prefix+"Accessible.GetChildren", 0).Store(&roots); err != nil {
		return nil, nil, fmt.Errorf("ask the accessibility registry: %w", err)
	}
	present := map[string]*application{}
	var apps []*application
	for _, root := range roots {
		app := known[root.Name]
		if app == nil {
			app = &application{name: root.Name}
			if bus.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.Name).Store(&app.pid) != nil {
				continue // It has just left.
			}
		}
		present[root.Name], apps = app, append(apps, app)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bus == bus {
		c.apps = present
	}
	return bus, apps, nil
}

func (c *Client) connect(ctx context.Context) (*dbus.Conn, map[string]*application, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bus != nil && c.bus.Connected() {
		return c.bus, c.apps, nil
	}
	session, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return nil, nil, err
	}
	defer session.Close()
	if err := greet(ctx, session, true); err != nil {
		return nil, nil, err
	}
	var location string
	if err := session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&location); err != nil {
		return nil, nil, err
	}
	c.apps = nil
	c.bus, err = dial(ctx, location, true)
	return c.bus, nil, err
}

func dial(ctx context.Context, location string, isBus bool) (*dbus.Conn, error) {
	conn, err := dbus.Dial(location)
	if err != nil {
		return nil, err
	}
	if err := greet(ctx, conn, isBus); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func greet(ctx context.Context, conn *dbus.Conn, isBus bool) error {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := conn.Auth(nil); err != nil || !isBus {
		return err
	}
	return conn.Hello()
}

// with runs fn on the root object of the application that pid runs, within the time that an application has to answer.
func (c *Client) with(ctx context.Context, pid int, fn func(root object) error) error {
	bounded, cancel := context.WithTimeout(ctx, limits.NativeAnswer)
	defer cancel()
	bus, apps, err := c.applications(bounded)
	if err != nil {
		return err
	}
	for _, app := range apps {
		if app.pid != pid {
			continue
		}
		if app.frozen.Load() && !app.answers(bounded, bus) {
			return ErrFrozen
		}
		conn, origin := app.connection(bounded, bus)
		// Closing also frees a write that is stuck because nobody reads.
		closing := time.AfterFunc(limits.NativeAnswer, func() { _ = conn.Close() })
		err := fn(object{bounded, conn, address{app.name, rootPath}, origin})
		closing.Stop()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if app.frozen.Store(bounded.Err() != nil); bounded.Err() != nil {
			return ErrFrozen
		}
		if !conn.Connected() { // It has quit, and what was read is only a part.
			return ErrNoTree
		}
		if !errors.Is(err, ErrNoTree) { // A process with two toolkits is on the bus twice.
			return err
		}
	}
	return ErrNoTree
}

func (a *application) answers(ctx context.Context, bus *dbus.Conn) bool {
	ctx, cancel := context.WithTimeout(ctx, secondChance)
	defer cancel()
	return a.root(ctx, bus).role() != 0
}

func (a *application) root(ctx context.Context, bus *dbus.Conn) object {
	return object{ctx: ctx, conn: bus, address: address{a.name, rootPath}}
}

// connection returns the application's own socket, which saves the bus's relaying, or the bus if it has none,
// and the kind of coordinates to ask it for.
func (a *application) connection(ctx context.Context, bus *dbus.Conn) (_ *dbus.Conn, origin uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.direct != nil && a.direct.Connected() {
		return a.direct, a.origin
	}
	root := a.root(ctx, bus)
	// GTK 4 says that everything is at the corner of the screen.
	if strings.EqualFold(property[string](root, "Application.ToolkitName"), "gtk") && property[string](root, "Application.Version") >= "4" {
		a.origin = fromWindow
	}
	direct, err := dial(ctx, call[string](root, "Application.GetApplicationBusAddress"), false)
	if err != nil {
		return bus, a.origin
	}
	a.direct = direct
	return direct, a.origin
}
