package copies

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

var offered = []computer.Setting{
	{Key: networkKey, Value: apitype.Internet}, {Key: networkKey, Value: apitype.LAN}, {Key: hostKey, Value: "example.com"},
	{Key: hostPortKey, Value: "5432"}, {Key: mountKey, Value: "/data"}, {Key: packageKey, Value: "jq"},
}

// Whatever the file says from one `up` to the next, the copy reaches no more without a yes, and all that the file says with one.
func TestTheFileWidensOnlyWithAYes(t *testing.T) {
	reach := map[string]int{apitype.Offline: 0, apitype.Internet: 1, apitype.LAN: 2}
	rapid.Check(t, func(t *rapid.T) {
		config, taken := apitype.Config{Network: apitype.Offline}, []computer.Setting{}
		for range 6 {
			file := rapid.SliceOfDistinct(rapid.SampledFrom(offered), func(s computer.Setting) string { return s.Key }).Draw(t, "file")
			p, yes := newPlan(file, taken, config, apitype.Change{}), rapid.Bool().Draw(t, "yes")
			if yes {
				p.add(p.wanted...)
			}
			next, err := computer.Preview(config, p.change(config, apitype.Change{}))
			if err != nil {
				t.Fatal(err)
			}
			if !yes && (reach[next.Network] > reach[config.Network] || len(next.AllowHosts) > len(config.AllowHosts) ||
				len(next.HostPorts) > len(config.HostPorts) || len(p.folders()) > len(plan{taken: taken}.folders())) {
				t.Fatalf("%+v became %+v with %q", config, next, p.folders())
			}
			for _, s := range offered[2:] {
				if got := has(next, s) || slices.Contains(p.folders(), s.Value); got != slices.Contains(file, s) && (yes || got) {
					t.Fatalf("%v is %v after %v", s, got, file)
				}
			}
			config, taken = next, p.taken
		}
	})
}

func TestWhatTheOwnerNarrowedStaysNarrow(t *testing.T) {
	config := apitype.Config{Network: apitype.Offline}
	p := newPlan(offered[1:4], offered[1:4], config, apitype.Change{})
	if change := p.change(config, apitype.Change{}); change.Network != nil || len(change.AllowHost)+len(change.HostPort)+len(p.wanted) > 0 {
		t.Errorf("%+v", change)
	}
}

func TestAConnectionKeepsToItsRepositoryAndAgreesToNothing(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	shop, other := filepath.Join(dir, "shop"), filepath.Join(dir, "other")
	for _, path := range []string{shop, other, filepath.Join(shop, "nested")} {
		if out, err := exec.Command("git", "init", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	file := "network = 'lan'\nhost_ports = 22\nmounts = '../other'\nsnapshot = 'dev/mine'\nports = 3000"
	if err := errors.Join(os.Symlink(other, filepath.Join(shop, "link")), os.WriteFile(filepath.Join(shop, "computer.toml"), []byte(file), 0o644)); err != nil {
		t.Fatal(err)
	}
	all, terms := &Copies{computers: new(computer.Registry)}, Terms{Repository: shop}
	all.computers.Dir = "/nonexistent"
	for _, path := range []string{other, shop + "/link", shop + "/nested", shop + "/../other", dir + "/missing", "shop"} {
		if _, _, err := all.Up(context.Background(), apitype.Up{Dir: path}, terms, io.Discard); !fault.Is(err, fault.Forbidden) {
			t.Errorf("%s: %v", path, err)
		}
	}
	l := &launch{Copies: all, Up: apitype.Up{Dir: shop, Yes: true}, Terms: terms}
	if err := errors.Join(l.locate(), l.decide(context.Background())); err != nil {
		t.Fatal(err)
	}
	said := strings.Join(l.warnings, " ")
	if l.Network != nil || l.HostPort != nil || l.plan.folders() != nil || l.seed != nil || !strings.Contains(said, "network lan") || !strings.Contains(said, "snapshot") {
		t.Errorf("%+v with %q; said %s", l.Change, l.plan.folders(), said)
	}
}

func TestATakenPortGivesWayToAFreeOne(t *testing.T) {
	first, err := listenFree(0)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	second, err := listenFree(portOf(first))
	if err != nil || portOf(second) == portOf(first) || !strings.HasPrefix(second.Addr().String(), "127.0.0.1:") {
		t.Fatal(second, err)
	}
	_ = second.Close()
}
