// Package browser drives the computer's one visible Chromium: it reads pages as elements, acts on them with real
// input, and reports what each action caused. The browser starts on demand, and again after it has ended.
package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/chromium"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/script"
	"github.com/computer-mcp/computer-mcp/guestagent/deed"
	"github.com/computer-mcp/computer-mcp/guestagent/element"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// quitPatience is how long the browser gets to save its profile. The worker itself gets 4 seconds to stop.
const quitPatience = 2500 * time.Millisecond

// Config is what a Browser needs from the worker.
type Config struct {
	chromium.Options
	// Workspace is the folder that relative paths start from.
	Workspace string
	Writer    element.Writer
	// Log receives console errors and failed requests.
	Log io.Writer
	// Refusal, if set, is why Chromium is never started.
	Refusal error
}

// Browser is the owner of the computer's Chromium. It is safe for concurrent use; actions run one at a time.
type Browser struct {
	// Clicked, if set before first use, is told the screen point of each click that an action makes.
	Clicked func(wire.Point)
	// Deeds, if set before first use, is told of submits, deletions and secrets.
	Deeds *deed.Journal

	config   Config
	acting   chan struct{}
	starting sync.Mutex
	closed   bool // guarded by starting
	latest   atomic.Pointer[instance]
	lastTab  atomic.Int64
}

// New returns a Browser that has not started Chromium yet.
func New(config Config) *Browser { return &Browser{config: config, acting: make(chan struct{}, 1)} }

// instance is one run of Chromium, and what its events have told of it.
type instance struct {
	*Browser
	process      *chromium.Process
	root         cdp.Session
	jar          *chromium.Jar
	agent, probe string

	// mu guards the fields below, and the fields of tabs and documents that say so.
	mu        sync.Mutex
	changed   chan struct{} // closed and replaced after each event
	ended     bool
	tabs      []*tab // the one that was in front last comes last
	sessions  map[string]*tab
	downloads []*download
	// wrote is when a page last submitted a form, or sent anything but a request to read.
	wrote    time.Time
	answer   *Answer
	followed *Followed
}

// running returns the live instance, or nil.
func (b *Browser) running() *instance {
	in := b.latest.Load()
	if in == nil || in.front() == nil {
		return nil
	}
	return in
}

// ensure returns the live instance, and whether it had to be started.
func (b *Browser) ensure(ctx context.Context) (in *instance, started bool, err error) {
	if b.config.Refusal != nil {
		return nil, false, b.config.Refusal
	}
	b.starting.Lock()
	defer b.starting.Unlock()
	if b.closed {
		return nil, false, fault.New(fault.NotRunning, "the computer is stopping").Try("Start it again.")
	}
	if in := b.running(); in != nil {
		return in, false, nil
	}
	b.stop()
	ctx, cancel := context.WithTimeout(ctx, limits.BrowserStart)
	defer cancel()
	process, err := chromium.Start(ctx, b.config.Options)
	if err != nil {
		return nil, false, err
	}
	channel := rand.Text()
	in = &instance{
		Browser: b, process: process, root: process.Conn.Session(""), agent: script.Agent(channel), probe: script.Probe(channel),
		changed: make(chan struct{}), sessions: map[string]*tab{},
	}
	in.jar = chromium.NewJar(in.root, b.config.Profile, func() bool { return in.front() != nil })
	go in.listen()
	if err := in.begin(ctx); err != nil {
		process.Stop(time.Second)
		if errors.Is(err, cdp.ErrGone) {
			err = process.Explain()
		}
		return nil, false, err
	}
	b.latest.Store(in)
	return in, true, nil
}

func (in *instance) begin(ctx context.Context) error {
	in.root.Start("Target.setDiscoverTargets", cdp.Params{"discover": true, "filter": []cdp.Params{{"type": "page"}}})
	in.root.Start("Browser.setDownloadBehavior", cdp.Params{"behavior": "allowAndName", "downloadPath": in.config.Downloads, "eventsEnabled": true})
	attach := cdp.Params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": []cdp.Params{{"type": "page"}}}
	if err := in.root.Call(ctx, "Target.setAutoAttach", attach, nil); err != nil {
		return err
	}
	if err := in.jar.Restore(ctx); err != nil {
		return err
	}
	return in.await(ctx, func() bool { return len(in.tabs) > 0 && in.tabs[0].top() != nil })
}

func (in *instance) listen() {
	in.process.Conn.Listen(func(e cdp.Event) { in.update(func() { in.handle(e) }) })
	in.update(func() {
		in.ended = true
		for len(in.tabs) > 0 {
			in.removeTab(in.tabs[0])
		}
	})
}

// update changes the state and wakes whoever awaits it.
func (in *instance) update(change func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change()
	close(in.changed)
	in.changed = make(chan struct{})
}

// await returns once done, which runs under the lock, is true.
func (in *instance) await(ctx context.Context, done func() bool) error {
	for {
		in.mu.Lock()
		ok, ended, changed := done(), in.ended, in.changed
		in.mu.Unlock()
		switch {
		case ok:
			return nil
		case ended:
			return cdp.ErrGone
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// locked returns what read, which runs under the instance's lock, returns.
func locked[T any](in *instance, read func() T) T {
	in.mu.Lock()
	defer in.mu.Unlock()
	return read()
}

// PID is the id of the process that owns the browser's windows, or 0 when it is not running.
func (b *Browser) PID() int {
	if in := b.running(); in != nil {
		return in.process.PID()
	}
	return 0
}

// Close saves the cookies and shuts Chromium down for good.
func (b *Browser) Close() {
	b.starting.Lock()
	defer b.starting.Unlock()
	b.closed = true
	b.stop()
}

// stop ends the latest instance, if there is one. The caller holds b.starting.
func (b *Browser) stop() {
	if in := b.latest.Swap(nil); in != nil {
		in.jar.Save()
		in.process.Stop(quitPatience)
	}
}

// Check makes one round trip to a running browser. One that is not running is not broken.
func (b *Browser) Check(ctx context.Context) error {
	if in := b.running(); in != nil {
		return in.root.Call(ctx, "Browser.getVersion", nil, nil)
	}
	return nil
}

// Restart ends the browser, even one that has stopped answering, and starts another.
func (b *Browser) Restart(ctx context.Context) error {
	b.starting.Lock()
	b.stop()
	b.starting.Unlock()
	_, _, err := b.ensure(ctx)
	return err
}
