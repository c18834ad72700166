package dialer

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const (
	// stagger is how long one address is tried alone (RFC 8305).
	stagger = 250 * time.Millisecond
	// lookupBeforeProxy is short, because a network with a proxy often does not answer for outside names.
	lookupBeforeProxy = 2 * time.Second
	// mostAddresses bounds the attempts for one name.
	mostAddresses = 8
)

// Upstream is a connection to the outside.
type Upstream interface {
	duplex.Conn
	Close() error
}

func refused(v policy.Verdict) (Upstream, journal.Result) { return nil, journal.Result{Refused: v} }
func failed(err error) (Upstream, journal.Result)         { return nil, journal.Result{Failure: explain(err)} }

func (d *Dialer) connect(ctx context.Context, c *connection) (Upstream, journal.Result) {
	ctx, cancel := context.WithTimeout(ctx, limits.Connect)
	defer cancel()
	if conn, result, handled := d.connectPeer(ctx, c.Target); handled {
		return conn, result
	}
	var err error
	if c.own, err = d.system.Networks(); err != nil {
		return failed(err)
	}
	p, proxies := d.settings()
	if c.addrs = known(c.Host); p.Reach(c.Host, c.Port) == policy.Nowhere {
		return refused(cmp.Or(c.judge(p), policy.NotAllowed))
	}
	if d.journal.Pace(ctx, c.Target) != nil {
		return refused(policy.TooMany)
	}
	if c.proxy, err = proxies.choose(c.Target); err != nil {
		return failed(err)
	}
	if c.proxy == nil {
		if c.addrs, err = d.lookup(ctx, c.Host); err != nil {
			return failed(err)
		}
	} else {
		short, cancel := context.WithTimeout(ctx, lookupBeforeProxy)
		defer cancel()
		c.addrs, _ = d.lookup(short, c.Host)
	}
	if verdict := d.admit(c); verdict != policy.Admitted {
		return refused(verdict)
	}
	var conn Upstream
	if c.proxy == nil {
		conn, err = d.race(ctx, c)
	} else {
		conn, err = d.throughProxy(ctx, c)
	}
	if err != nil {
		return failed(err)
	}
	return conn, journal.Result{}
}

// admit judges by the policy of this moment, and lists the connection for the next one to judge.
func (d *Dialer) admit(c *connection) policy.Verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	if c.proxy != nil && slices.ContainsFunc(c.addrs, netip.Addr.IsLoopback) {
		c.proxy = nil
	}
	// A proxy picks the address by itself, so with one, all must be admitted.
	if c.proxy == nil {
		admitted := slices.DeleteFunc(slices.Clone(c.addrs), func(addr netip.Addr) bool { return c.judgeAddress(d.policy, addr) != policy.Admitted })
		if len(admitted) > 0 {
			c.addrs = admitted
		}
	}
	verdict := c.judge(d.policy)
	if verdict == policy.Admitted {
		d.open[c] = struct{}{}
	}
	return verdict
}

func (c *connection) judgeAddress(p policy.Policy, addr netip.Addr) policy.Verdict {
	if c.Protocol == journal.UDP {
		p = p.ForUDP()
	}
	return p.Judge(c.Host, netip.AddrPortFrom(addr, c.Port), c.own)
}

func (c *connection) judge(p policy.Policy) policy.Verdict {
	for _, addr := range c.addrs {
		if verdict := c.judgeAddress(p, addr); verdict != policy.Admitted {
			return verdict
		}
	}
	switch reach := p.Reach(c.Host, c.Port); {
	case len(c.addrs) > 0:
	case reach == policy.Nowhere:
		return policy.NotAllowed
	case policy.IsConsolePort(c.Port):
		return policy.Console
	case reach == policy.PublicOnly && policy.LooksPrivate(c.Host):
		return policy.NotPublic
	}
	return policy.Admitted
}

// known gives the addresses of a host that needs no look-up.
func known(host string) []netip.Addr {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}
	}
	if policy.IsLocalhost(host) || host == "host.docker.internal" || host == "host.containers.internal" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	return nil
}

func (d *Dialer) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addrs := known(host); addrs != nil {
		return addrs, nil
	}
	addrs, err := d.system.Lookup(ctx, host)
	if err == nil && len(addrs) == 0 {
		err = &net.DNSError{IsNotFound: true}
	}
	return addrs, err
}

// race tries the addresses, each a little after the one before, and keeps the first that answers.
func (d *Dialer) race(ctx context.Context, c *connection) (Upstream, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts := make(chan attempt)
	var first error
	for left, running := alternate(c.addrs), 0; len(left) > 0 || running > 0; {
		var next <-chan time.Time
		if len(left) > 0 {
			address := netip.AddrPortFrom(left[0].Unmap(), c.Port).String()
			left, running, next = left[1:], running+1, time.After(stagger)
			go func() {
				conn, err := d.system.Dial(ctx, c.Protocol, address)
				select {
				case attempts <- attempt{conn, err}:
				case <-ctx.Done():
					if err == nil {
						_ = conn.Close()
					}
				}
			}()
		}
		select {
		case a := <-attempts:
			if a.err == nil {
				return duplex.Socket{Conn: a.conn}, nil
			}
			running, first = running-1, cmp.Or(first, a.err)
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, first
}

// alternate moves the first address of the other family to second place, so that a broken family costs one stagger.
func alternate(addrs []netip.Addr) []netip.Addr {
	addrs = slices.Clone(addrs)
	if at := slices.IndexFunc(addrs, func(a netip.Addr) bool { return a.Unmap().Is4() != addrs[0].Unmap().Is4() }); at > 1 {
		addrs[1], addrs[at] = addrs[at], addrs[1]
	}
	return addrs[:min(len(addrs), mostAddresses)]
}
