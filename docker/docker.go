// Package docker holds the recipe of the guest image, one folder for each step, and the guest's seccomp profile.
package docker

import (
	"embed"
	"encoding/json"
	"strings"
)

// Recipe has the build context of each step. Every Dockerfile builds on the argument PARENT.
//
//go:embed desktop packages config agent
var Recipe embed.FS

//go:embed syscalls.txt
var syscalls string

// Linux's numbers, spelled out because the host may be another system.
const (
	enosys    = 38
	afUnix    = 1
	afInet    = 2
	afInet6   = 10
	afNetlink = 16
)

// Seccomp returns the profile in the form that the Docker Engine API takes.
func Seccomp() string {
	type object = map[string]any
	var names []string
	for line := range strings.Lines(syscalls) {
		if !strings.HasPrefix(line, "#") {
			names = append(names, strings.Fields(line)...)
		}
	}
	rules := []object{{"names": names, "action": "SCMP_ACT_ALLOW"}}
	// Other families, vsock above all, are not confined by a network namespace.
	for _, family := range []int{afUnix, afInet, afInet6, afNetlink} {
		rules = append(rules, object{
			"names": []string{"socket"}, "action": "SCMP_ACT_ALLOW",
			"args": []object{{"index": 0, "op": "SCMP_CMP_EQ", "value": family}},
		})
	}
	profile, _ := json.Marshal(object{"defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": enosys, "syscalls": rules})
	return string(profile)
}
