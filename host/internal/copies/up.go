package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/manifest"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Terms say on whose behalf a copy comes up.
type Terms struct {
	// Repository is set for a connection, which may use only that repository's worktrees and cannot agree to anything.
	Repository string
	// Record, if set, runs the work on the copy, given the whole change of its settings, and writes the audit log.
	Record func(c *computer.Computer, change apitype.Change, work func() error) error
}

// launch is one `up`.
type launch struct {
	*Copies
	apitype.Up
	Terms
	progress io.Writer

	tree worktree.Worktree
	file manifest.Manifest
	// c is nil until a new copy has been created.
	c        *computer.Computer
	plan     plan
	seed     *computer.Computer
	snapshot string
	warnings []string
}

// Up makes sure that a worktree's copy exists, is as its computer.toml says, and runs. It returns once the
// application answers, or with warnings that say why it does not. After a failed set-up the copy is returned too, and runs on.
func (all *Copies) Up(ctx context.Context, asked apitype.Up, terms Terms, progress io.Writer) (_ *computer.Computer, warnings []string, err error) {
	l := &launch{Copies: all, Up: asked, Terms: terms, progress: progress}
	if err := l.locate(); err != nil {
		return nil, nil, err
	}
	done, err := all.turn(ctx, computer.CopyID(l.tree.Path, l.Tag))
	if err != nil {
		return nil, nil, err
	}
	defer done()
	if err := l.decide(ctx); err != nil {
		return nil, nil, err
	}
	fresh := l.c == nil
	if fresh {
		if err := l.create(ctx); err != nil {
			return nil, nil, err
		}
	}
	if l.Record == nil {
		l.Record = func(_ *computer.Computer, _ apitype.Change, work func() error) error { return work() }
	}
	if err := l.Record(l.c, l.Change, func() error { return l.start(ctx, fresh) }); err != nil {
		if fresh {
			// It holds nothing yet, and the next attempt may want another engine or snapshot.
			err = errors.Join(err, l.c.Delete(context.WithoutCancel(ctx)))
		}
		return nil, nil, err
	}
	err = l.await(ctx)
	return l.c, l.warnings, err
}

func (l *launch) locate() (err error) {
	if err := cmp.Or(checkLabel("tag", l.Tag), checkLabel("mesh's name", *cmp.Or(l.Mesh, new("")))); err != nil {
		return err
	}
	if l.Runtime != "" && l.Runtime != "container" {
		return fault.New(fault.InvalidArgument, "a copy is a container, and cannot have the runtime %.80q", l.Runtime).Try("Leave out --runtime.")
	}
	l.tree, err = worktree.Find(l.Dir)
	switch {
	case l.Repository != "" && l.tree.Repository != l.Repository:
		// Which other folders exist is not for a connection to learn.
		return fault.New(fault.Forbidden, "%.300q is not in a worktree that %q lists", l.Dir, l.Repository).Try("Give an absolute path on the host, from `git worktree list`.")
	case err != nil:
		return err
	case strings.Contains(l.tree.Path, "#run-"):
		return fault.New(fault.InvalidArgument, "the path %q holds #run-, which in a copy's id comes before its tag", l.tree.Path).Try("Rename it with `git worktree move`.")
	case l.touchesCatalog(l.tree.Path):
		return fault.New(fault.Forbidden, "the worktree %q and the catalog %q overlap, so a copy could take over every computer", l.tree.Path, l.computers.Dir).
			Try("Use another worktree, or set COMPUTER_MCP_HOME to a folder outside it.")
	}
	for _, other := range l.computers.List() {
		k := other.Checkout()
		switch {
		case k == nil || k.Common == l.tree.Common:
		case worktree.Within(k.Path, l.tree.Common):
			return fault.New(fault.Conflict, "the repository %q lies in the workspace of the copy %s, whose programs may have made or changed it", l.tree.Repository, other.Name).
				Try("Run `computer-mcp up` in %q, or clone the repository elsewhere.", k.Path)
		case l.Repository != "" && l.Mesh != nil && *l.Mesh != "" && k.Mesh == *l.Mesh:
			return fault.New(fault.Forbidden, "the mesh %s has copies of another repository", k.Mesh).Try("Choose another name for the mesh.")
		}
	}
	return nil
}

// decide works out every change, and gets the owner's yes, before any is made.
func (l *launch) decide(ctx context.Context) (err error) {
	var (
		before  []computer.Setting
		present apitype.Config
	)
	if l.c = l.byID(computer.CopyID(l.tree.Path, l.Tag)); l.c != nil {
		if before, present = l.c.Checkout().Taken, l.c.Config(); l.c.Repository() != l.tree.Repository {
			return fault.New(fault.Conflict, "%q is now a worktree of another repository than its copy's", l.tree.Path).Try("Delete the copy with `computer-mcp down` first.")
		}
		if l.Name != "" && !l.c.Is(l.Name) {
			return fault.New(fault.Conflict, "this copy is already named %s", l.c.Name).Try("Leave out --name, or add --tag for another copy.")
		}
	}
	if l.file, err = manifest.Load(l.tree.Path); err != nil {
		return err
	}
	settings, err := l.settingsOf(l.file, l.tree)
	if err != nil {
		return err
	}
	config, err := computer.Preview(present, l.Change)
	if err != nil {
		return err
	}
	l.plan = newPlan(settings, before, config, l.Change)
	asks := l.plan.asks()
	if err := l.findSnapshot(ctx); err != nil {
		return err
	}
	foreignSeed := l.seed != nil && l.seed.Repository() != l.tree.Repository
	if foreignSeed {
		asks = append(asks, fmt.Sprintf("the files and logins of the snapshot %s/%s", l.seed.Name, l.snapshot))
	}
	// The packages of a copy that exists cost what it has outside its home folder.
	newImage := l.c != nil && slices.ContainsFunc(slices.Concat(l.plan.added, l.plan.dropped), isPackage)
	if newImage {
		asks = append(asks, "other packages, which replace the system files of "+l.c.Name)
	}
	switch {
	case len(asks) == 0:
	case l.Repository != "":
		l.warnings = append(l.warnings, question(asks)+". That was left out, since it needs the owner's `computer-mcp up`.")
		if foreignSeed {
			l.seed = nil
		}
		if newImage {
			l.plan.keepPackages(before)
		}
	case l.Yes || l.Agreed == question(asks):
		l.plan.add(l.plan.wanted...)
		l.Yes = l.Yes || newImage
	default:
		return fault.New(fault.ConfirmRequired, "%s", question(asks)).Try("Add --yes to go ahead.")
	}
	l.Change = l.plan.change(config, l.Change)
	_, err = computer.Preview(present, l.Change)
	return err
}

// findSnapshot finds what a new copy begins with.
func (l *launch) findSnapshot(ctx context.Context) error {
	if l.c != nil || l.file.Snapshot == "" {
		return nil
	}
	name, label, _ := strings.Cut(l.file.Snapshot, "/")
	source, err := l.computers.Find(name)
	if l.Repository != "" && (source == nil || source.Repository() != l.Repository) {
		l.warnings = append(l.warnings, question([]string{"a snapshot that is not of this repository's copies"})+". That was left out.")
		return nil
	}
	var found apitype.Snapshot
	if err == nil {
		found, err = source.FindSnapshot(ctx, label)
	}
	if err != nil {
		return fault.New(fault.NotFound, "%s names the snapshot %.80q, but %v", manifest.Name, l.file.Snapshot, err).
			Try("Write it as COMPUTER/LABEL. `computer-mcp snapshot create LABEL --name COMPUTER` makes one.")
	}
	l.seed, l.snapshot = source, found.Label
	return nil
}
