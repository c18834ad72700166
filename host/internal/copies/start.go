package copies

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/manifest"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (l *launch) create(ctx context.Context) (err error) {
	l.choosing.Lock()
	defer l.choosing.Unlock()
	asked := apitype.NewComputer{Name: cmp.Or(l.Name, l.freeName(l.tree.Path, l.Tag)), Change: l.Change, Shell: l.Shell}
	k := l.revise(computer.Checkout{Tag: l.Tag})
	if k.MeshAddress, err = l.meshAddress(k); err == nil {
		l.c, err = l.computers.CreateCopy(ctx, asked, &k)
	}
	return err
}

// revise returns the copy's record as it is to be.
func (l *launch) revise(k computer.Checkout) computer.Checkout {
	k.Worktree, k.App, k.Taken, k.Folders, k.Mesh = l.tree, l.file.App, l.plan.taken, l.plan.folders(), *cmp.Or(l.Mesh, &k.Mesh)
	return k
}

// meshAddress is unique in the catalog, so that an address from another mesh never leads to one's own. The caller holds choosing.
func (all *Copies) meshAddress(k computer.Checkout) (netip.Addr, error) {
	if k.Mesh == "" {
		return netip.Addr{}, nil
	}
	if k.MeshAddress.IsValid() {
		return k.MeshAddress, nil
	}
	others, addr := all.computers.List(), netip.MustParseAddr(wire.FirstMeshAddress)
	for range limits.MeshCopies {
		if !slices.ContainsFunc(others, func(c *computer.Computer) bool { return c.Checkout() != nil && c.Checkout().MeshAddress == addr }) {
			return addr, nil
		}
		addr = addr.Next()
	}
	return addr, fault.New(fault.TooLarge, "%d copies are in meshes, which is the limit", limits.MeshCopies).Try("Delete one with `computer-mcp down`.")
}

func (l *launch) start(ctx context.Context, fresh bool) (err error) {
	if l.seed != nil {
		err = l.c.Seed(ctx, l.seed, l.snapshot, l.progress)
	} else if !fresh {
		err = l.update(ctx)
	}
	if err == nil {
		err = l.forward(ctx, l.c)
	}
	if err != nil {
		return err
	}
	return l.c.Start(ctx, l.Shell, l.progress)
}

// update changes a copy that exists, and stops it if it must start again for that.
func (l *launch) update(ctx context.Context) error {
	// What a start gives the copy, in a form in which empty and absent are alike.
	atStart := func(k computer.Checkout) string {
		text, _ := json.Marshal(computer.Checkout{Worktree: k.Worktree, Mesh: k.Mesh, App: k.App, Folders: k.Folders})
		return string(text)
	}
	l.c.Reconnect(ctx)
	if yes := l.Yes && l.Repository == ""; yes || !reflect.DeepEqual(l.Change, apitype.Change{}) {
		asked := apitype.Reconfigure{Change: l.Change, Shell: l.Shell, ReplaceImage: yes}
		err := l.c.Configure(ctx, asked, l.progress)
		if asked.ReplaceImage = true; fault.Is(err, fault.ConfirmRequired) && l.Repository == "" && l.Agreed == err.Error() {
			err = l.c.Configure(ctx, asked, l.progress)
		}
		if err != nil {
			return err
		}
	}
	old := *l.c.Checkout()
	k := l.revise(old)
	if l.c.Wanted() && (atStart(old) != atStart(k) || !l.c.MountsWorktree()) {
		_, _ = fmt.Fprintf(l.progress, "Restarting %s, since its worktree, %s or mesh has changed.\n", l.c.Name, manifest.Name)
		if err := l.c.Stop(ctx); err != nil {
			return err
		}
	}
	if atStart(old) != atStart(k) || !slices.Equal(old.Taken, k.Taken) {
		if err := l.store(ctx, k); err != nil {
			return err
		}
	}
	if guest := l.c.Linked(); guest != nil {
		_, err := wire.AppRevive.Call(ctx, guest, appOf(l.c))
		return err
	}
	return nil
}

func (l *launch) store(ctx context.Context, k computer.Checkout) (err error) {
	l.choosing.Lock()
	defer l.choosing.Unlock()
	if k.MeshAddress, err = l.meshAddress(k); err != nil {
		return err
	}
	return l.c.SetCheckout(ctx, func(stored *computer.Checkout) { *stored = k })
}

// await has no time limit, since a set-up may take any time, but ends with its caller.
func (l *launch) await(ctx context.Context) error {
	guest, err := l.c.Guest(ctx)
	if err != nil {
		return err
	}
	told := make(chan struct{})
	slow := time.AfterFunc(2*time.Second, func() {
		defer close(told)
		channels := slices.Sorted(maps.Keys(l.file.App.Run))
		if len(l.file.App.Setup) > 0 {
			channels = append([]string{wire.SetupLog}, channels...)
		}
		if len(channels) > 0 {
			_, _ = fmt.Fprintf(l.progress, "Waiting for the application. `computer-mcp logs %s -f --name %s` shows its output.\n", strings.Join(channels, "|"), l.c.Name)
		}
	})
	problems, err := wire.AppAwait.Call(ctx, guest, link.None{})
	if !slow.Stop() {
		<-told
	}
	if fault.Is(err, fault.NotVerified) {
		return fault.From(err).Try("%s still runs. Read `computer-mcp logs %s --name %[1]s`, correct the cause, and run `computer-mcp up` again.", l.c.Name, wire.SetupLog)
	}
	for _, problem := range problems[:min(len(problems), limits.CopyCommands+limits.CopyPorts)] {
		l.warnings = append(l.warnings, fmt.Sprintf("%.1000s", problem))
	}
	return err
}
