package container

import (
	"context"
	"errors"
	goruntime "runtime"
	"strings"

	"github.com/docker/docker/client"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const (
	fixUserNamespaces = "Allow unprivileged user namespaces (sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone, or an AppArmor profile for podman), or use Docker."
	fixSubordinateIDs = "Run `sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER`, then `podman system migrate`."
	fixUIDMap         = "Install newuidmap: `sudo apt-get install uidmap` (shadow-utils on Fedora)."
)

// knownErrors pairs words from the engines' errors with their fix. The first match wins.
var knownErrors = [...]struct{ words, fix string }{
	{"permission denied while trying to connect", "Join the docker group (`sudo usermod -aG docker $USER`, then log in again), or give `--context embedded`."},
	{"no space left on device", "Free some space on the engine's disk; the image needs about 4 GB while it builds."},
	{"potentially insufficient uids or gids", fixSubordinateIDs},
	{"no subuid ranges found", fixSubordinateIDs},
	{"newuidmap", fixUIDMap},
	{"user namespaces are not enabled", fixUserNamespaces},
	{"cannot clone", fixUserNamespaces},
	{"cannot re-exec process", fixUserNamespaces},
	{"cgroups in hybrid mode", "Install runc: `sudo apt-get install runc`."},
	{"default oci runtime", "Install runc: `sudo apt-get install runc`."},
	{"a mount_program is required", "Install fuse-overlayfs: `sudo apt-get install fuse-overlayfs`."},
	{"cgroup controller", "Delegate the cpu, memory and pids controllers to your user (systemd's Delegate= for user@.service)."},
	{"interactive authentication required", "Run `sudo loginctl enable-linger $USER` and log in again, so that Podman has a systemd session."},
	{"windows containers", "Switch Docker Desktop to Linux containers."},
	{"exec format error", "Use an image and a computer-guestagent for the engine's architecture."},
	{"x509:", "Check the TLS files of DOCKER_CERT_PATH or of the Docker context."},
}

func fixFor(text, otherwise string) string {
	text = strings.ToLower(text)
	for _, known := range knownErrors {
		if strings.Contains(text, known.words) {
			return known.fix
		}
	}
	return otherwise
}

// explain turns an engine's error into one that says what to do.
func (d *driver) explain(action string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if own, ok := errors.AsType[*fault.Error](err); ok {
		return own
	}
	if client.IsErrConnectionFailed(err) {
		return d.silent(err.Error())
	}
	return fault.New(fault.Unavailable, "could not %s: %v", action, err).
		Try("%s", fixFor(err.Error(), "Run `computer-mcp doctor` to check the engine."))
}

func (d *driver) silent(reason string) error {
	if d.service != nil {
		return fault.New(fault.Unavailable, "Podman's service does not answer: %s", reason).Try("%s", fixFor(reason, "Run `podman info` to see why."))
	}
	fix := "Start Docker Desktop."
	if goruntime.GOOS == "linux" {
		fix = "Start that engine. A new computer can use Podman instead, with `--context embedded`."
	}
	return fault.New(fault.Unavailable, "the engine at %s does not answer: %s", d.engine.Host, reason).Try("%s", fixFor(reason, fix))
}
