package container

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/distribution/reference"
	"github.com/docker/docker/api/types/image"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

const bootstrapImage = repository + ":base-" + suite

// obtain makes sure that the engine has an image. It returns false if no registry answered and a bootstrapped base may stand in.
func (d *driver) obtain(ctx context.Context, name string, mayBootstrap bool, progress io.Writer) (bool, error) {
	if name == bootstrapImage {
		return true, d.once(ctx, name, progress, func() error { return d.bootstrap(ctx, progress) })
	}
	if _, err := reference.ParseAnyReference(name); err != nil {
		return false, fault.New(fault.InvalidArgument, "%q is not the name of an image: %v", name, err).Try("Give one such as %s.", defaultBase)
	}
	if has, err := d.hasImage(ctx, name); has || err != nil {
		return has, err
	}
	fmt.Fprintf(progress, "Pulling %s\n", name)
	err := d.pull(ctx, name)
	if err == nil || ctx.Err() != nil {
		return true, ctx.Err()
	}
	// A registry that says "no such image" has answered, and another base would hide the mistake.
	if !mayBootstrap || name != defaultBase && unknownImage(err) {
		return false, fault.New(fault.NotFound, "could not pull %s: %v", name, err).
			Try("Check the name. For a private image, pull it first with `docker pull` or `podman pull`.")
	}
	fmt.Fprintf(progress, "No registry answered for %s, so the base is bootstrapped with mmdebstrap instead (%v)\n", name, err)
	return false, nil
}

func unknownImage(err error) bool {
	for _, words := range []string{"manifest unknown", "name unknown", "repository does not exist", "requested access to the resource is denied", ": not found"} {
		if strings.Contains(err.Error(), words) {
			return true
		}
	}
	return false
}

func (d *driver) pull(ctx context.Context, name string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(limits.RegistrySilence, func() { cancel(fmt.Errorf("nothing came for %v", limits.RegistrySilence)) })
	defer silence.Stop()
	body, err := d.api.ImagePull(ctx, name, image.PullOptions{})
	if err == nil {
		defer body.Close()
		err = readMessages(body, watchdog{silence})
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// watchdog puts off its timer at every message.
type watchdog struct{ timer *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(limits.RegistrySilence)
	return len(p), nil
}

func findMmdebstrap(caller runtime.Caller) (string, error) {
	mmdebstrap := lookPath(caller, "mmdebstrap")
	if mmdebstrap == "" {
		return "", fault.New(fault.Unavailable, "the base image cannot be bootstrapped: mmdebstrap is not on PATH").
			Try("Install it (`sudo apt-get install mmdebstrap debian-archive-keyring`), or name a Debian image that can be pulled in COMPUTER_MCP_BASE_IMAGE.")
	}
	return mmdebstrap, nil
}

// bootstrap makes a minimal Debian from its package mirror, and imports it.
func (d *driver) bootstrap(ctx context.Context, progress io.Writer) error {
	f, err := d.facts(ctx)
	if err != nil {
		return err
	}
	mmdebstrap, err := findMmdebstrap(d.caller)
	if err != nil {
		return err
	}
	fmt.Fprintf(progress, "Bootstrapping Debian %s with mmdebstrap; this takes about a minute, once\n", suite)
	// A file and not a pipe, because an engine would accept a tar that a failure had cut short.
	rootfs, err := os.CreateTemp("", "computer-mcp-base-*.tar")
	if err != nil {
		return err
	}
	defer os.Remove(rootfs.Name())
	defer rootfs.Close()
	var output tail
	cmd := exec.CommandContext(ctx, mmdebstrap, "--variant=minbase", "--format=tar", "--architectures="+f.arch,
		"--dpkgopt=path-exclude=/usr/share/man/*", "--dpkgopt=path-exclude=/usr/share/doc/*",
		"--dpkgopt=path-include=/usr/share/doc/*/copyright", "--dpkgopt=path-exclude=/usr/share/locale/*/*", suite)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", callerEnviron(d.caller), rootfs, &output
	// An interrupt lets it unmount and remove its folder.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	if err := cmd.Run(); err != nil {
		return errors.Join(ctx.Err(), fault.New(fault.Unavailable, "mmdebstrap failed (%v): %s", err, &output).
			Try("%s", fixFor(output.String(), "Check that this machine reaches Debian's mirror and has a current debian-archive-keyring, then start again.")))
	}
	if _, err := rootfs.Seek(0, io.SeekStart); err != nil {
		return err
	}
	body, err := d.api.ImageImport(ctx, image.ImportSource{Source: rootfs, SourceName: "-"}, bootstrapImage, image.ImportOptions{})
	if err != nil {
		return err
	}
	defer body.Close()
	return readMessages(body, io.Discard)
}
