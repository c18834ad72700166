package container

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/docker/docker/api/types"
	"github.com/docker/docker/client"
)

// facts are what a container's configuration depends on. A warm start does not need them, and they are slow to ask for.
type facts struct {
	name, version, arch string
	podman, rootless    bool
	seccomp             bool
	storage             string
	// The limits that the engine's cgroups can enforce.
	cpu, memory, swap, pids bool
}

func (d *driver) facts(ctx context.Context) (facts, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.known == nil {
		f, err := d.askFacts(ctx)
		if err != nil {
			return f, d.explain("ask the engine about itself", err)
		}
		d.known = &f
	}
	return *d.known, nil
}

func (d *driver) askFacts(ctx context.Context) (facts, error) {
	if d.service != nil {
		return d.podmanFacts(ctx)
	}
	version, err := d.api.ServerVersion(ctx)
	if err != nil {
		return facts{}, err
	}
	if slices.ContainsFunc(version.Components, func(c types.ComponentVersion) bool { return strings.HasPrefix(c.Name, "Podman") }) {
		return d.podmanFacts(ctx)
	}
	info, err := d.api.Info(ctx)
	if err != nil {
		return facts{}, err
	}
	if info.OSType != "linux" {
		return facts{}, fmt.Errorf("it runs %s containers", info.OSType)
	}
	security := strings.Join(info.SecurityOptions, " ")
	return facts{
		name: "Docker", version: version.Version, arch: version.Arch, storage: info.Driver,
		rootless: strings.Contains(security, "name=rootless"), seccomp: strings.Contains(security, "name=seccomp"),
		cpu: info.CPUCfsQuota, memory: info.MemoryLimit, swap: info.SwapLimit, pids: info.PidsLimit,
	}, nil
}

// podmanFacts uses Podman's own API, because its Docker API reports the machine's cgroups and not those that the user has.
func (d *driver) podmanFacts(ctx context.Context) (facts, error) {
	var info struct {
		Host struct {
			Arch, CgroupVersion, CgroupManager string
			CgroupControllers                  []string
			Security                           struct{ Rootless, SeccompEnabled bool }
		}
		Store   struct{ GraphDriverName string }
		Version struct{ Version string }
	}
	if err := d.libpod(ctx, http.MethodGet, "/info", nil, &info); err != nil {
		return facts{}, err
	}
	host := info.Host
	// Without root, only systemd hands out cgroups, and only those of version 2.
	usable := !host.Security.Rootless || host.CgroupVersion == "v2" && host.CgroupManager == "systemd"
	has := func(controller string) bool { return usable && slices.Contains(host.CgroupControllers, controller) }
	return facts{
		name: "Podman", version: info.Version.Version, arch: host.Arch, storage: info.Store.GraphDriverName,
		podman: true, rootless: host.Security.Rootless, seccomp: host.Security.SeccompEnabled,
		cpu: has("cpu"), memory: has("memory"), swap: has("memory"), pids: has("pids"),
	}, nil
}

func (d *driver) libpod(ctx context.Context, method, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	base := "http://" + client.DummyHost
	if address, isTCP := strings.CutPrefix(d.engine.Host, "tcp://"); isTCP && d.engine.CertDir != "" {
		base = "https://" + address
	} else if isTCP {
		base = "http://" + address
	}
	r, err := http.NewRequestWithContext(ctx, method, base+"/v4.0.0/libpod"+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := d.api.HTTPClient().Do(r)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
		return fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(text))
	}
	if reply == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
