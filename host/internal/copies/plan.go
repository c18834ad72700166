package copies

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/manifest"
	"github.com/computer-mcp/computer-mcp/host/internal/network/policy"
	"github.com/computer-mcp/computer-mcp/host/internal/worktree"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// The keys of computer.toml that become settings.
const (
	packageKey  = "packages"
	networkKey  = "network"
	hostKey     = "allow_hosts"
	hostPortKey = "host_ports"
	mountKey    = "mounts"
)

// plan is what computer.toml would change of a copy.
type plan struct {
	// taken are the settings that will have come from the file, and added and dropped how that differs from before.
	taken, added, dropped []computer.Setting
	// wanted are the additions that need the owner's yes.
	wanted []computer.Setting
}

// settingsOf lists the file's settings in the form in which they are stored.
func (all *Copies) settingsOf(m manifest.Manifest, w worktree.Worktree) (list []computer.Setting, _ error) {
	add := func(key string, values ...string) {
		for _, value := range values {
			if s := (computer.Setting{Key: key, Value: value}); !slices.Contains(list, s) {
				list = append(list, s)
			}
		}
	}
	add(packageKey, m.Packages...)
	if m.Network != "" && m.Network != apitype.Offline {
		add(networkKey, m.Network)
	}
	for _, text := range m.AllowHosts {
		rule, err := policy.ParseRule(text)
		if err != nil {
			return nil, fmt.Errorf("%s, %s: %w", manifest.Name, hostKey, err)
		}
		add(hostKey, rule.String())
	}
	add(hostPortKey, m.HostPorts...)
	names := map[string]string{}
	for _, given := range m.Mounts {
		folder, err := all.resolveMount(given, w)
		if err != nil {
			return nil, err
		}
		if other := names[filepath.Base(folder)]; other != "" && other != folder {
			return nil, fault.New(fault.InvalidArgument, "%s mounts %q and %q, which would have the same name in /mnt", manifest.Name, other, folder).Try("Leave one out.")
		}
		names[filepath.Base(folder)] = folder
		add(mountKey, folder)
	}
	return list, nil
}

// resolveMount follows every link, so that the owner is asked about the folder itself.
func (all *Copies) resolveMount(given string, w worktree.Worktree) (string, error) {
	folder := given
	if !filepath.IsAbs(given) {
		folder = filepath.Join(w.Path, given)
	}
	folder, _ = filepath.EvalSymlinks(folder)
	if _, err := worktree.ReadOnlyFolder(folder, ""); err != nil {
		return "", fault.New(fault.NotFound, "%s mounts %.300q, which is no folder", manifest.Name, given).Try("Give a folder's path, absolute or from the worktree.")
	}
	if all.touchesCatalog(folder) || worktree.Within(folder, w.Common) || worktree.Within(w.Common, folder) {
		return "", fault.New(fault.Forbidden, "%s mounts %.300q, which would show the credentials of git or of computer-mcp", manifest.Name, given).Try("Name a narrower folder.")
	}
	return folder, nil
}

// touchesCatalog reports whether a folder would show a guest the catalog's tokens, or the daemon's socket.
func (all *Copies) touchesCatalog(folder string) bool {
	return slices.ContainsFunc([]string{string(all.computers.Dir), all.computers.Dir.SocketDir()}, func(private string) bool {
		private, _ = filepath.EvalSymlinks(private)
		return worktree.Within(folder, private) || worktree.Within(private, folder)
	})
}

// has reports whether the settings already give what the file asks for.
func has(config apitype.Config, s computer.Setting) bool {
	switch s.Key {
	case packageKey:
		return slices.Contains(config.Apt, s.Value)
	case networkKey:
		return config.Network == s.Value || config.Network == apitype.LAN
	case hostKey:
		return slices.Contains(config.AllowHosts, s.Value)
	case hostPortKey:
		return slices.ContainsFunc(config.HostPorts, func(port uint16) bool { return fmt.Sprint(port) == s.Value })
	}
	return false
}

// newPlan compares the file with what was taken from it before. So what the owner has since changed by hand stays as it is.
func newPlan(file, before []computer.Setting, config apitype.Config, flags apitype.Change) (p plan) {
	for _, s := range before {
		if !slices.Contains(file, s) {
			p.dropped = append(p.dropped, s)
		}
	}
	for _, s := range file {
		narrower := s.Key == networkKey && slices.Contains(p.dropped, computer.Setting{Key: networkKey, Value: apitype.LAN})
		switch {
		case slices.Contains(before, s):
			p.taken = append(p.taken, s)
		case s.Key == networkKey && flags.Network != nil:
		case s.Key == packageKey && !has(config, s), narrower && has(config, s):
			p.add(s)
		case !has(config, s):
			p.wanted = append(p.wanted, s)
		}
	}
	return p
}

func (p *plan) add(settings ...computer.Setting) {
	p.added, p.taken = append(p.added, settings...), append(p.taken, settings...)
}

// change puts the plan below the owner's flags.
func (p plan) change(config apitype.Config, flags apitype.Change) apitype.Change {
	c := flags
	for _, s := range p.dropped {
		list := map[string]*[]string{packageKey: &c.RemoveApt, hostKey: &c.RemoveAllowHost, hostPortKey: &c.RemoveHostPort}[s.Key]
		if list != nil && has(config, s) {
			*list = append(*list, s.Value)
		} else if s.Key == networkKey && flags.Network == nil && config.Network == s.Value {
			c.Network = new(apitype.Offline)
		}
	}
	for _, s := range p.added {
		if list := map[string]*[]string{packageKey: &c.Apt, hostKey: &c.AllowHost, hostPortKey: &c.HostPort}[s.Key]; list != nil {
			*list = append(*list, s.Value)
		} else if s.Key == networkKey {
			c.Network = &s.Value
		}
	}
	return c
}

func (p plan) folders() (folders []string) {
	for _, s := range p.taken {
		if s.Key == mountKey {
			folders = append(folders, s.Value)
		}
	}
	return folders
}

// asks words each thing that needs the owner's yes.
func (p plan) asks() (words []string) {
	for _, s := range p.wanted {
		format := map[string]string{networkKey: "the network %s", hostKey: "the host %s", hostPortKey: "this machine's port %s", mountKey: "a read-only mount of %q"}[s.Key]
		words = append(words, fmt.Sprintf(format, s.Value))
	}
	return words
}

func question(asks []string) string {
	return manifest.Name + ", which a program in a copy can edit, asks for " + strings.Join(asks, ", ")
}

func isPackage(s computer.Setting) bool { return s.Key == packageKey }

// keepPackages takes the change of packages out of the plan.
func (p *plan) keepPackages(before []computer.Setting) {
	p.added, p.dropped, p.taken = slices.DeleteFunc(p.added, isPackage), slices.DeleteFunc(p.dropped, isPackage), slices.DeleteFunc(p.taken, isPackage)
	for _, s := range before {
		if isPackage(s) {
			p.taken = append(p.taken, s)
		}
	}
}
