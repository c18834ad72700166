//go:build linux

package container

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func TestEachFailureOfPodmanIsBlockedWithItsFix(t *testing.T) {
	for complaint, fix := range map[string]string{
		`Error: command required for rootless mode with multiple IDs: exec: "newuidmap": executable file not found in $PATH`: "uidmap",
		`cannot find UID/GID for user me: no subuid ranges found for user "me" in /etc/subuid`:                               "--add-subuids",
		"potentially insufficient UIDs or GIDs available in user namespace":                                                  "--add-subuids",
		"cannot clone: Operation not permitted\nError: cannot re-exec process":                                               "user namespaces",
		`Error: default OCI runtime "crun" not found: invalid argument`:                                                      "install runc",
		"cgroups in hybrid mode not supported, drop all controllers from cgroupv2":                                           "install runc",
		"'overlay' is not supported over extfs, a mount_program is required":                                                 "fuse-overlayfs",
		"the requested cgroup controller `cpu` is not available":                                                             "Delegate",
		"sd-bus call: Interactive authentication required.":                                                                  "enable-linger",
		"mkdir /var/lib/containers: no space left on device":                                                                 "Free some space",
		"something new": "podman info",
	} {
		bin := t.TempDir()
		write(t, bin+"/complaint", complaint)
		write(t, bin+"/podman", "#!/bin/sh\ncat "+bin+"/complaint >&2; exit 125")
		_, err := examine(t.Context(), runtime.Engine{Kind: Embedded}, runtime.Caller{Env: map[string]string{"PATH": bin + ":/usr/bin:/bin"}})
		if err == nil {
			t.Fatalf("%q passes", complaint)
		}
		first, _, _ := strings.Cut(complaint, "\n")
		if c := blocked("engine", err); !strings.Contains(c.Detail, first) || !strings.Contains(c.Fix, fix) {
			t.Errorf("%q gives %+v, want a fix with %q", complaint, c, fix)
		}
	}
}

func TestDoctorOnlyReadsAndWarnsOfWhatIsNotEnforced(t *testing.T) {
	host := serveEngine(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("doctor sent %s %s", r.Method, r.URL)
		}
		switch filepath.Base(r.URL.Path) {
		case "_ping":
		case "version":
			fmt.Fprint(w, `{"Version":"28.0.0","Arch":"arm64"}`)
		case "info":
			fmt.Fprint(w, `{"OSType":"linux","Driver":"vfs","MemoryLimit":true,"SecurityOptions":["name=seccomp"]}`)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	})
	var got []string
	for _, c := range Doctor(t.Context(), "", runtime.Caller{Env: map[string]string{"DOCKER_HOST": host}}) {
		got = append(got, c.Name+" "+c.Result)
		if want := map[string]string{"limits": ": CPU, process", "agent": "linux/arm64"}[c.Name]; !strings.Contains(c.Detail, want) || c.Fix == "" {
			t.Errorf("%+v lacks %q or a fix", c, want)
		}
	}
	if want := "engine ok, limits warning, seccomp ok, storage warning, agent blocked, image ok"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestTheAgentMustFitTheEngine(t *testing.T) {
	prefix := t.TempDir()
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	write(t, prefix+"/bin/computer-guestagent", "not a program")
	write(t, prefix+"/libexec/computer-mcp/computer-guestagent", string(program))
	if agent, err := findAgentIn(prefix+"/bin", goruntime.GOARCH); err != nil || !strings.Contains(agent.path, "libexec") {
		t.Errorf("found %q, %v", agent.path, err)
	}
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[goruntime.GOARCH]
	if _, err := findAgentIn(prefix+"/bin", other); err == nil || !strings.Contains(fault.From(err).Hint, "GUEST_ARCH="+other) {
		t.Errorf("an agent for another architecture gives %v", err)
	}
}
