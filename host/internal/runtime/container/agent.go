package container

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const agentName = "computer-guestagent"

// agentFile is the guest's binary as it lies on the host.
type agentFile struct {
	path string
	// stamp changes whenever the file may have, and costs no read.
	stamp string
}

// findAgent looks beside the host binary for an agent that runs on the engine's architecture.
func findAgent(arch string) (agentFile, error) {
	self, err := os.Executable()
	if err != nil {
		return agentFile{}, err
	}
	if target, err := filepath.EvalSymlinks(self); err == nil {
		self = target
	}
	return findAgentIn(filepath.Dir(self), arch)
}

// AgentPath returns the agent for an architecture.
func AgentPath(arch string) (string, error) {
	agent, err := findAgent(arch)
	return agent.path, err
}

func findAgentIn(binDir, arch string) (agentFile, error) {
	for _, dir := range []string{binDir, filepath.Join(binDir, "..", "libexec", "computer-mcp")} {
		for _, name := range []string{agentName + "-linux-" + arch, agentName} {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && elfArch(path) == arch {
				return agentFile{path: path, stamp: fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano())}, nil
			}
		}
	}
	return agentFile{}, fault.New(fault.Unavailable, "there is no %s for linux/%s in %s", agentName, arch, binDir).
		Try("Run `make install GUEST_ARCH=%s` in the source, or put %s-linux-%s in that folder.", arch, agentName, arch)
}

func elfArch(path string) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}[file.Machine]
}
