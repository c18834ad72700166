package container

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/docker/docker/api/types/container"

	"github.com/computer-mcp/computer-mcp/docker"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestConfigurationIsGolden(t *testing.T) {
	for name, f := range map[string]facts{
		"docker":          {cpu: true, memory: true, swap: true, pids: true},
		"podman":          {podman: true, cpu: true, memory: true, swap: true, pids: true},
		"podman-rootless": {podman: true, rootless: true, memory: true, swap: true, pids: true},
	} {
		config, host := configure(launch{
			spec:  runtime.Spec{ID: "ID", Name: "NAME", Resources: wire.Resources{CPUs: 1.1, MemoryBytes: 4 << 30, Processes: 4096}},
			image: "IMAGE", recipe: "RECIPE", facts: f, tun: true, ulimits: []*container.Ulimit{{Name: "nofile", Soft: 9, Hard: 9}},
		})
		if i := slices.Index(host.SecurityOpt, "seccomp="+docker.Seccomp()); i >= 0 {
			host.SecurityOpt[i] = "seccomp=PROFILE"
		}
		got, path := setFields(t, config, host), "testdata/"+name+".txt"
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(path); got != string(want) {
			t.Errorf("%s differs; review this, then run with -update:\n%s", path, got)
		}
	}
}

// setFields writes, one a line, the fields that have a value.
func setFields(t *testing.T, values ...any) string {
	var lines []string
	for _, value := range values {
		var fields map[string]json.RawMessage
		if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &fields) != nil {
			t.Fatal(err)
		}
		for name, text := range fields {
			if !slices.Contains([]string{"null", "false", "0", `""`, "[0,0]"}, string(text)) {
				lines = append(lines, name+" "+string(text)+"\n")
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

func TestSeccompAllowsTheSandboxAndNoMore(t *testing.T) {
	var profile struct {
		DefaultAction string
		Syscalls      []struct {
			Names []string
			Args  []any
		}
	}
	if err := json.Unmarshal([]byte(docker.Seccomp()), &profile); err != nil || profile.DefaultAction != "SCMP_ACT_ERRNO" {
		t.Fatalf("%v, default %s", err, profile.DefaultAction)
	}
	var always []string
	for _, rule := range profile.Syscalls {
		if len(rule.Args) == 0 {
			always = append(always, rule.Names...)
		}
	}
	for name, want := range map[string]bool{
		"clone": true, "unshare": true, "chroot": true, "read": true,
		"mount": false, "bpf": false, "keyctl": false, "io_uring_setup": false, "open_by_handle_at": false, "socket": false, "#": false,
	} {
		if slices.Contains(always, name) != want {
			t.Errorf("%s allowed: want %v", name, want)
		}
	}
}
