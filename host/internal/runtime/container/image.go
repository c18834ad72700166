package container

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"
	"github.com/gofrs/flock"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// builtImage is ready for a container. agent is the digest of the agent in it, if that is known.
type builtImage struct{ name, agent string }

func (d *driver) Prepare(ctx context.Context, spec runtime.Spec, progress io.Writer) error {
	_, err := d.image(ctx, spec, progress)
	return d.explain("build the image", err)
}

// image builds whichever steps of the spec's image are missing.
func (d *driver) image(ctx context.Context, spec runtime.Spec, progress io.Writer) (builtImage, error) {
	if err := runtime.CheckPackages(spec.Packages); err != nil {
		return builtImage{}, err
	}
	f, err := d.facts(ctx)
	if err != nil {
		return builtImage{}, err
	}
	agent, err := findAgent(f.arch)
	if err != nil {
		return builtImage{}, err
	}
	binary, err := os.ReadFile(agent.path)
	if err != nil {
		return builtImage{}, err
	}
	base := firstImage(spec)
	for {
		steps, name := plan(spec, base)
		built := builtImage{name: name}
		// The owner's own image is used as it is, and the agent is copied in.
		if spec.Image == "" {
			top := newStep("agent", name, "Adding the agent")
			top.files = append(top.files, file{agentName, 0o755, binary})
			steps, built = append(steps, top), builtImage{name: top.name(), agent: digest(binary)}
		}
		todo, err := d.missing(ctx, steps)
		hasBase := len(todo) < len(steps)
		if err == nil && !hasBase {
			hasBase, err = d.obtain(ctx, base, spec.Image == "", progress)
		}
		if err != nil {
			return builtImage{}, err
		}
		if hasBase {
			return built, d.buildAll(ctx, todo, progress)
		}
		base = bootstrapImage
	}
}

func (d *driver) buildAll(ctx context.Context, steps []step, progress io.Writer) error {
	for _, s := range steps {
		if err := d.once(ctx, s.name(), progress, func() error { return d.build(ctx, s, progress) }); err != nil {
			return err
		}
		if s.kind == "agent" {
			d.pruneAgents(ctx, s.name())
		}
	}
	return nil
}

// missing returns the steps after the last one that exists.
func (d *driver) missing(ctx context.Context, steps []step) ([]step, error) {
	for i, s := range slices.Backward(steps) {
		if has, err := d.hasImage(ctx, s.name()); has || err != nil {
			return steps[i+1:], err
		}
	}
	return steps, nil
}

func (d *driver) hasImage(ctx context.Context, name string) (bool, error) {
	_, err := d.api.ImageInspect(ctx, name)
	if errdefs.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// once makes an image unless it exists. Whoever wants the same image meanwhile, in any catalog, waits for it.
func (d *driver) once(ctx context.Context, name string, progress io.Writer, create func() error) error {
	lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("computer-mcp-%d-%s.lock", os.Getuid(), digest([]byte(d.engine.Host+name)))))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		fmt.Fprintf(progress, "Waiting for another build of %s\n", name)
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	has, err := d.hasImage(ctx, name)
	if !has && err == nil {
		err = create()
	}
	if err == nil {
		// Safe now: whoever locks a new file of this name finds the image.
		_ = os.Remove(lock.Path())
	}
	return err
}

func (d *driver) build(ctx context.Context, s step, progress io.Writer) error {
	fmt.Fprintln(progress, s.what)
	args := map[string]*string{"PARENT": &s.parent}
	if s.packages != "" {
		args["PACKAGES"] = &s.packages
	}
	for _, name := range runtime.ProxyEnv {
		if value := d.caller.Env[name]; value != "" {
			args[name] = &value
		}
	}
	response, err := d.api.ImageBuild(ctx, archive(s.files), build.ImageBuildOptions{
		Tags: []string{s.name()}, BuildArgs: args, NetworkMode: "host", NoCache: true, Remove: true, ForceRemove: true,
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var output tail
	err = readMessages(response.Body, io.MultiWriter(&output, &aptProgress{out: progress}))
	if err == nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	reason := cmp.Or(aptErrors(output.lines()), output.String()+"; "+err.Error())
	if s.packages != "" && !strings.Contains(reason, "Failed to fetch") {
		return fault.New(fault.InvalidArgument, "could not install %s: %s", s.packages, reason).
			Try("%s", fixFor(reason, "Look the name up among Debian "+suite+"'s packages, and correct it with `computer-mcp configure --apt`."))
	}
	return fault.New(fault.Unavailable, "could not build the image's %s step: %s", s.kind, reason).
		Try("%s", fixFor(reason, "Check that the base is Debian and that this machine reaches its package mirror, then start again."))
}

// pruneAgents deletes old agent layers. The engine refuses while a container uses one, and a failure costs only disk.
func (d *driver) pruneAgents(ctx context.Context, keep string) {
	const prefix = repository + ":agent-"
	images, _ := d.api.ImageList(ctx, image.ListOptions{Filters: filters.NewArgs(filters.Arg("reference", prefix+"*"))})
	for _, old := range images {
		if len(old.RepoTags) == 1 && strings.HasPrefix(old.RepoTags[0], prefix) && old.RepoTags[0] != keep &&
			time.Since(time.Unix(old.Created, 0)) > limits.StaleAgentImage {
			_, _ = d.api.ImageRemove(ctx, old.RepoTags[0], image.RemoveOptions{PruneChildren: true})
		}
	}
}
