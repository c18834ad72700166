// Package copies runs a computer for each git worktree: it brings one up as its computer.toml says, and forwards its ports.
package copies

import (
	"context"
	"fmt"
	"log"
	"net"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Copies are those of a catalog's computers that show a worktree.
type Copies struct {
	computers *computer.Registry
	// choosing is held from the choice of a name or an address until it is stored.
	choosing sync.Mutex

	mu sync.Mutex
	// turns has a channel for each copy that is coming up, which is closed when it has.
	turns map[string]chan struct{}
	// listeners are by the copy's own port.
	listeners map[*computer.Computer]map[uint16]net.Listener
}

// Load follows the registry's copies, and listens on their ports until ctx ends.
func Load(ctx context.Context, computers *computer.Registry) *Copies {
	all := &Copies{computers: computers, turns: map[string]chan struct{}{}, listeners: map[*computer.Computer]map[uint16]net.Listener{}}
	computers.Hooks = append(computers.Hooks, computer.Hooks{Linked: startApp, Deleted: all.unforward})
	for _, c := range computers.List() {
		if c.Checkout() != nil {
			if err := all.forward(ctx, c); err != nil {
				log.Printf("forward the ports of %s: %v", c.Name, err)
			}
		}
	}
	context.AfterFunc(ctx, func() {
		for _, c := range computers.List() {
			all.unforward(c)
		}
	})
	return all
}

// startApp never fails, since a desktop without its application is still of use.
func startApp(ctx context.Context, c *computer.Computer, guest *link.Client) error {
	if c.Checkout() != nil {
		if _, err := wire.AppStart.Call(ctx, guest, appOf(c)); err != nil {
			log.Printf("start the application of %s: %.500q", c.Name, err)
		}
	}
	return nil
}

func appOf(c *computer.Computer) wire.App {
	k := c.Checkout()
	app := k.App
	app.For = fmt.Sprint(c.ID, " ", k.Added().UnixMilli())
	return app
}

// Find returns the copy of the worktree that holds a folder, or that was at that path before it was removed.
func (all *Copies) Find(dir, tag string) (*computer.Computer, error) {
	// A worktree that is gone may have been inside another, whose copy must not be taken for its own.
	path, rest := filepath.Clean(dir), ""
	for filepath.Dir(path) != path {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
			break
		}
		path, rest = filepath.Dir(path), filepath.Join(filepath.Base(path), rest)
	}
	path = filepath.Join(path, rest)
	if c := all.byID(computer.CopyID(path, tag)); c != nil {
		return c, nil
	}
	if w, err := worktree.Find(dir); err == nil {
		path = w.Path
	}
	if c := all.byID(computer.CopyID(path, tag)); c != nil {
		return c, nil
	}
	return nil, fault.New(fault.NotFound, "there is no copy %.300q", computer.CopyID(path, tag)).Try("`computer-mcp list` shows the copies, with their worktrees and tags.")
}

func (all *Copies) byID(id string) *computer.Computer {
	if c, _ := all.computers.Find(id); c != nil && c.Checkout() != nil && filepath.IsAbs(id) {
		return c
	}
	return nil
}

// turn waits for any other `up` of the same copy.
func (all *Copies) turn(ctx context.Context, id string) (done func(), _ error) {
	for {
		all.mu.Lock()
		other, own := all.turns[id], make(chan struct{})
		if other == nil {
			all.turns[id] = own
		}
		all.mu.Unlock()
		if other == nil {
			return func() {
				all.mu.Lock()
				defer all.mu.Unlock()
				delete(all.turns, id)
				close(own)
			}, nil
		}
		select {
		case <-other:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// freeName makes a name from the worktree's folder that is also fit to be a host's.
func (all *Copies) freeName(path, tag string) string {
	label := func(text string) string {
		return strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(text), "-"), "-")
	}
	base := label(filepath.Base(path))
	if base == "" || base[0] < 'a' || base == "localhost" || base == "computer" {
		base = "copy-" + base
	}
	base = label(fmt.Sprintf("%.32s-%s", base, tag))
	for n, name := 2, base; ; n, name = n+1, fmt.Sprint(base, "-", n) {
		if _, err := all.computers.Find(name); err != nil {
			return name
		}
	}
}

func checkLabel(what, text string) error {
	if len(text) > limits.TagLength || !regexp.MustCompile(`^(\w[\w.-]*)?$`).MatchString(text) {
		return fault.New(fault.InvalidArgument, "%.80q cannot be a %s", text, what).Try("Use up to %d letters, digits, dots, hyphens and underscores.", limits.TagLength)
	}
	return nil
}
