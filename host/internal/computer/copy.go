package computer

import (
	"context"
	"fmt"
	"log"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Checkout is what a copy has and other computers lack. A stored one is replaced, never changed.
type Checkout struct {
	worktree.Worktree
	Tag         string     `json:"tag,omitempty"`
	Mesh        string     `json:"mesh,omitempty"`
	MeshAddress netip.Addr `json:"meshAddress,omitzero"`
	App         wire.App   `json:"app"`
	// HostPorts gives the host's side of each of App.Ports.
	HostPorts map[uint16]uint16 `json:"hostPorts,omitempty"`
	// Taken lists the settings that came from computer.toml, and so go when it drops them.
	Taken []Setting `json:"taken,omitempty"`
	// Folders are mounted read-only below /mnt.
	Folders []string `json:"folders,omitempty"`
}

// Setting is one value of a key of computer.toml.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// CopyID is the id of a worktree's copy with that tag.
func CopyID(path, tag string) string {
	if tag == "" {
		return path
	}
	return path + "#run-" + tag
}

// Checkout is nil unless the computer is a copy. It never waits.
func (c *Computer) Checkout() *Checkout {
	_, place := c.settings()
	return place.Copy
}

// SetCheckout stores a copy's new record. Its mounts, mesh and application follow at the next start.
func (c *Computer) SetCheckout(ctx context.Context, change func(*Checkout)) error {
	return c.exclusive(ctx, func() error {
		changed := *c.Checkout()
		change(&changed)
		return c.update(ctx, func(_ *apitype.Config, p *placement) { p.Copy = &changed })
	})
}

// Repository is the git repository that the computer is a copy of, or empty.
func (c *Computer) Repository() string {
	if k := c.Checkout(); k != nil {
		return k.Repository
	}
	return ""
}

func (c *Computer) isCopy(id string) bool {
	k := c.Checkout()
	return k != nil && CopyID(k.Path, k.Tag) == id
}

// Copy describes a copy, and is nil for any other computer.
func (c *Computer) Copy() *apitype.Copy {
	_, place := c.settings()
	k := place.Copy
	if k == nil {
		return nil
	}
	d := &apitype.Copy{ID: CopyID(k.Path, k.Tag), Worktree: k.Path, Repository: k.Repository, Branch: k.Branch(), Tag: k.Tag, Mesh: k.Mesh, Ports: []apitype.Port{}}
	if k.Mesh != "" {
		d.MeshAddress = k.MeshAddress.String()
	}
	d.ReadOnly = place.Mounted.ReadOnly
	for _, port := range k.App.Ports {
		if host := k.HostPorts[port]; host != 0 {
			d.Ports = append(d.Ports, apitype.Port{Port: port, HostPort: host, URL: fmt.Sprint("http://127.0.0.1:", host)})
		}
	}
	return d
}

// copyWarnings are about the worktree as it is now.
func (c *Computer) copyWarnings() (found []string) {
	_, place := c.settings()
	k, view := place.Copy, place.Mounted
	if k == nil {
		return nil
	}
	if now, _ := worktree.Find(k.Path); now != k.Worktree {
		return []string{fmt.Sprintf("Its worktree %q was removed or moved. `computer-mcp down` with that path deletes the copy.", k.Path)}
	}
	if view.ReadOnly {
		uid, _ := runtime.DesktopIDs()
		found = append(found, fmt.Sprintf("The worktree is mounted read-only, because the desktop user (uid %d) may not write to it.", uid))
	}
	for _, rel := range k.Nested() {
		if place.Wanted && !view.ReadOnly && !slices.Contains(view.Closed, rel) {
			found = append(found, fmt.Sprintf("The worktree %q was added inside it since it started, and its programs can change that one's .git file. `computer-mcp restart` closes it, and asks first if that would drop changes made with `exec --root`.", rel))
		}
	}
	return append(found, view.Warnings...)
}

func (c *Computer) mirrorDir() string { return c.registry.Dir.Path("copies", c.ID) }

// mounts looks at a copy's worktree anew, since anything may have become of it while the copy was stopped.
func (c *Computer) mounts() ([]runtime.Mount, error) {
	k := c.Checkout()
	if k == nil {
		return nil, nil
	}
	view, err := k.View(c.mirrorDir())
	if err != nil {
		return nil, err
	}
	c.view.Store(view)
	mounts := slices.Clone(view.Mounts)
	for _, folder := range k.Folders {
		m, err := worktree.ReadOnlyFolder(folder, "/mnt/"+filepath.Base(folder))
		if err != nil {
			return nil, err
		}
		mounts = append(mounts, m)
	}
	return mounts, nil
}

// MountsWorktree reports whether the running copy shows the folder that is now at its worktree's path.
func (c *Computer) MountsWorktree() bool {
	_, place := c.settings()
	now, err := worktree.ReadOnlyFolder(place.Copy.Path, "")
	return err == nil && now.Inode == place.Mounted.Inode
}

// followGit keeps a copy's mirror of git fresh for as long as the link lasts.
func (c *Computer) followGit(guest *link.Client) {
	if c.Checkout() == nil {
		return
	}
	// A new daemon finds the copy running.
	if c.view.Load() == nil {
		if _, err := c.mounts(); err != nil {
			log.Printf("the worktree of %s: %v", c.Name, err)
			return
		}
	}
	view := c.view.Load()
	go func() {
		for {
			// All copies look at the same instants, so that twenty wake the daemon no more often than one.
			next := time.Now().Truncate(limits.GitRefresh).Add(limits.GitRefresh)
			select {
			case <-guest.Done():
				return
			case <-time.After(time.Until(next)):
				if err := view.Refresh(); err != nil {
					log.Printf("mirror git for %s: %v", c.Name, err)
				}
			}
		}
	}()
}

// Peer returns the copy in this one's mesh that has the address or name, or nil.
func (c *Computer) Peer(host string) *Computer {
	own := c.Checkout()
	if own == nil || own.Mesh == "" {
		return nil
	}
	for _, other := range c.registry.List() {
		if k := other.Checkout(); k != nil && k.Mesh == own.Mesh && (k.MeshAddress.String() == host || strings.EqualFold(other.Name, host)) {
			return other
		}
	}
	return nil
}

// Connect opens a connection to a port of the guest's loopback, which lasts until it is closed.
func (c *Computer) Connect(ctx context.Context, port uint16) (duplex.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.Connect)
	defer cancel()
	guest, err := c.Guest(ctx)
	if err != nil {
		return duplex.Stream{}, err
	}
	s, err := wire.Connect.Open(context.WithoutCancel(ctx), guest, port)
	if err != nil {
		return duplex.Stream{}, err
	}
	const messageBytes = 128 << 10
	s.Limit(messageBytes)
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	if err := s.Recv(&link.None{}); err != nil {
		_ = s.Close()
		return duplex.Stream{}, err
	}
	return duplex.Stream{Stream: s}, nil
}

func remote(engine runtime.Engine) error {
	return fault.New(fault.InvalidArgument, "a copy needs its worktree as a local path of the engine, and %s is remote", engine.Host).
		Try("Add `--context embedded` or a local Docker context, or run `computer-mcp up` on the engine's machine.")
}

// Preview returns what a change would make of some settings, or of a new computer's if they are zero.
func Preview(config apitype.Config, change apitype.Change) (apitype.Config, error) {
	if config.Network == "" {
		config = defaultConfig()
	}
	return apply(config, change)
}
