// Package dialer is a computer's only way out. It applies the policy to each name and to each
// address that it is about to connect to, and ends connections that a new policy no longer admits.
package dialer

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"sync"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Dialer serves one computer. It admits nothing until Set is called.
type Dialer struct {
	// Mesh, if any, is set before the first use.
	Mesh Mesh

	system  System
	journal *journal.Journal
	slots   map[string]chan struct{}

	mu      sync.Mutex
	policy  policy.Policy
	proxies proxies
	open    map[*connection]struct{}
}

// New returns a dialer that reaches the world through system.
func New(system System, j *journal.Journal) *Dialer {
	d := &Dialer{system: system, journal: j, open: map[*connection]struct{}{}, slots: map[string]chan struct{}{}}
	for _, protocol := range []string{journal.TCP, journal.UDP, journal.DNS} {
		d.slots[protocol] = make(chan struct{}, limits.Connections)
	}
	return d
}

// connection is an admitted target.
type connection struct {
	journal.Target
	// addrs is what the name led to. It is empty if only the proxy can look the name up.
	addrs []netip.Addr
	own   []netip.Prefix
	proxy *url.URL
	end   func()
	ended chan struct{}
}

// Set changes the policy, and the proxy variables of the owner's shell. Connections that
// are no longer admitted are reset at once; it waits for their users to finish until ctx ends.
func (d *Dialer) Set(ctx context.Context, p policy.Policy, env map[string]string) {
	var ending []*connection
	d.mu.Lock()
	d.policy, d.proxies = p, readProxies(env)
	for c := range d.open {
		if c.judge(p) != policy.Admitted {
			c.end()
			ending = append(ending, c)
		}
	}
	d.mu.Unlock()
	for _, c := range ending {
		select {
		case <-c.ended:
		case <-ctx.Done():
		}
	}
}

func (d *Dialer) settings() (policy.Policy, proxies) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.policy, d.proxies
}

// Serve connects to a host as the guest spelled it, and calls use with the connection, which it then closes.
// The context given to use ends if the policy stops admitting the connection. The error says why use was not called.
func (d *Dialer) Serve(ctx context.Context, t journal.Target, use func(context.Context, duplex.Conn)) error {
	t, release, result := d.begin(t)
	defer release()
	if result != (journal.Result{}) {
		return d.note(t, result)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c := &connection{Target: t, end: cancel, ended: make(chan struct{})}
	defer func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.open, c)
		close(c.ended)
	}()
	conn, result := d.connect(ctx, c)
	if conn == nil {
		return d.note(t, result)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Reset)()
	if err := d.note(t, result); err != nil {
		return err
	}
	use(ctx, conn)
	return nil
}

// begin normalizes a target, and takes one of its protocol's slots.
func (d *Dialer) begin(t journal.Target) (_ journal.Target, release func(), _ journal.Result) {
	host, ok := policy.Normalize(t.Host)
	if !ok {
		t.Host = fmt.Sprintf("%+.100q", t.Host)
		return t, func() {}, journal.Result{Refused: policy.Invalid}
	}
	p, _ := d.settings()
	t.Host, t.HostPort = host, t.Protocol == journal.TCP && p.IsHostPort(host, t.Port)
	select {
	case d.slots[t.Protocol] <- struct{}{}:
		return t, func() { <-d.slots[t.Protocol] }, journal.Result{}
	default:
		return t, func() {}, journal.Result{Refused: policy.TooMany}
	}
}

func (d *Dialer) note(t journal.Target, r journal.Result) error {
	if err := d.journal.Note(t, r); err != nil {
		return err
	}
	return d.journal.Err(t, r)
}

// Resolve returns nil if the guest may have an address for the name. A name that is not admitted is never looked up.
func (d *Dialer) Resolve(ctx context.Context, name string) error {
	t, release, result := d.begin(journal.Target{Protocol: journal.DNS, Host: name})
	defer release()
	ctx, cancel := context.WithTimeout(ctx, limits.Connect)
	defer cancel()
	switch p, proxies := d.settings(); {
	case result != (journal.Result{}):
	case !p.Resolves(t.Host):
		result.Refused = policy.NotAllowed
	case proxies.any(t.Host):
		// Perhaps only the proxy knows the name, and nothing has been sent.
		return nil
	case d.journal.Pace(ctx, t) != nil:
		result.Refused = policy.TooMany
	default:
		if _, err := d.lookup(ctx, t.Host); err != nil {
			result.Failure = explain(err)
		}
	}
	return d.note(t, result)
}
