package dialer

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/network/journal"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/shared/duplex"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// world is a System that sends nothing anywhere, and notes what it was asked.
type world struct {
	*Dialer
	names  map[string]string
	server func(net.Conn)
	full   error

	mu    sync.Mutex
	asked []string
}

func newWorld(t *testing.T, c apitype.Config, env map[string]string) *world {
	w := &world{names: map[string]string{"example.com": "8.8.8.8"}, server: func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }}
	j := journal.New("dev", func(apitype.NetworkDetail, error) error { return w.full }, func(string) {})
	t.Cleanup(j.Flush)
	w.Dialer = New(w, j)
	w.Set(t.Context(), policy.New(c), env)
	return w
}

func (w *world) note(what string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.asked = append(w.asked, what)
}

func (w *world) Lookup(_ context.Context, name string) (addrs []netip.Addr, err error) {
	w.note("look up " + name)
	for text := range strings.FieldsSeq(w.names[name]) {
		addrs = append(addrs, netip.MustParseAddr(text))
	}
	return addrs, nil
}

func (w *world) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	w.note("dial " + address)
	if strings.HasPrefix(address, "[2600:") {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		w.server(far)
	}()
	return near, nil
}

func (*world) Networks() ([]netip.Prefix, error) {
	return []netip.Prefix{netip.MustParsePrefix("11.0.1.1/32")}, nil
}

func tcp(host string, port uint16) journal.Target {
	return journal.Target{Protocol: journal.TCP, Host: host, Port: port}
}

// try connects, and checks the outcome and all that the system was asked.
func (w *world) try(t *testing.T, target journal.Target, want fault.Code, asked ...string) {
	t.Helper()
	w.asked = nil
	used := false
	err := w.Serve(t.Context(), target, func(context.Context, duplex.Conn) { used = true })
	if used != (want == "") || want != "" && fault.From(err).Code != want || !slices.Equal(w.asked, asked) {
		t.Errorf("%q: used %v with %v after %q; want %q after %q", target.Host, used, err, w.asked, want, asked)
	}
}

func TestARefusedNameIsNeverLookedUp(t *testing.T) {
	w := newWorld(t, apitype.Config{AllowHosts: []string{"example.com:443"}}, nil)
	w.try(t, tcp("Example.COM.", 443), "", "look up example.com", "dial 8.8.8.8:443")
	w.try(t, tcp("example.com", 80), fault.Forbidden)
	for _, host := range []string{"other.example", "8.8.8.8", "evil.test\x00example.com", "134744072", "localhost", ""} {
		w.try(t, tcp(host, 443), fault.Forbidden)
		if err := w.Resolve(t.Context(), host); !fault.Is(err, fault.Forbidden) || len(w.asked) > 0 {
			t.Errorf("resolving %q gave %v after %q", host, err, w.asked)
		}
	}
	if err := w.Resolve(t.Context(), "example.com"); err != nil {
		t.Error(err)
	}
}

func TestTheAddressIsCheckedAtEachConnection(t *testing.T) {
	w := newWorld(t, apitype.Config{Network: apitype.Internet}, nil)
	w.try(t, tcp("example.com", 80), "", "look up example.com", "dial 8.8.8.8:80")
	for _, private := range []string{"127.0.0.1", "::ffff:10.0.0.1", "169.254.169.254", "11.0.1.1", "0.0.0.0", "fe80::1"} {
		w.names["example.com"] = private
		w.try(t, tcp("example.com", 80), fault.Forbidden, "look up example.com")
		w.names["example.com"] = private + " 8.8.4.4"
		w.try(t, tcp("example.com", 80), "", "look up example.com", "dial 8.8.4.4:80")
	}
	w.try(t, tcp("nowhere.example", 80), fault.Unavailable, "look up nowhere.example")
}

func TestASilentFamilyIsPassedOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, apitype.Config{Network: apitype.Internet}, nil)
		w.names["example.com"] = "2600::1 2600::2 8.8.8.8"
		w.try(t, tcp("example.com", 80), "", "look up example.com", "dial [2600::1]:80", "dial 8.8.8.8:80")
		w.try(t, tcp("2600::1", 80), fault.Unavailable, "dial [2600::1]:80")
	})
}

func TestNothingPassesWithoutItsRow(t *testing.T) {
	w := newWorld(t, apitype.Config{Network: apitype.Internet}, nil)
	w.full = errors.New("disk full")
	w.try(t, tcp("8.8.8.8", 80), fault.Internal, "dial 8.8.8.8:80")
}

func TestConnectionsAreBoundedAndFollowThePolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, apitype.Config{Network: apitype.LAN}, nil)
		ended := make(chan string, limits.Connections)
		for i := range limits.Connections {
			host := []string{"8.8.8.8", "10.0.0.1"}[i%2]
			go func() {
				_ = w.Serve(t.Context(), tcp(host, 80), func(_ context.Context, conn duplex.Conn) {
					_, _ = io.ReadAll(conn)
					ended <- host
				})
			}()
		}
		synctest.Wait()
		w.try(t, tcp("8.8.8.8", 80), fault.Forbidden)
		w.Set(t.Context(), policy.New(apitype.Config{Network: apitype.Internet}), nil)
		if len(ended) != limits.Connections/2 {
			t.Fatalf("%d connections ended", len(ended))
		}
		for range len(ended) {
			if host := <-ended; host != "10.0.0.1" {
				t.Fatalf("a connection to %s ended", host)
			}
		}
		synctest.Wait()
		w.try(t, tcp("8.8.8.8", 80), "", "dial 8.8.8.8:80")
	})
}
