package container

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const nothingToDo = "Nothing to do."

func passed(name, detail string) runtime.Check {
	return runtime.Check{Name: name, Result: runtime.OK, Detail: detail, Fix: nothingToDo}
}

func blocked(name string, err error) runtime.Check {
	cause := fault.From(err)
	return runtime.Check{Name: name, Result: runtime.Blocked, Detail: cause.Message, Fix: cause.Hint}
}

// Doctor checks what a new computer needs of the engine that Choose would pick. It makes no container, image or volume.
func Doctor(ctx context.Context, contextName string, caller runtime.Caller) []runtime.Check {
	engine, err := Choose(ctx, contextName, caller)
	if err != nil {
		return []runtime.Check{blocked("engine", err)}
	}
	var checks []runtime.Check
	if engine.Kind == Embedded && os.Getuid() != 0 {
		// Podman would remember a namespace that it set up without these.
		if checks = append(checks, checkRootless(caller)); checks[0].Result != runtime.OK {
			return checks
		}
	}
	found, err := examine(ctx, engine, caller)
	if err != nil {
		return append(checks, blocked("engine", err))
	}
	return append(checks, found...)
}

func examine(ctx context.Context, engine runtime.Engine, caller runtime.Caller) ([]runtime.Check, error) {
	dir, err := os.MkdirTemp("", "computer-mcp-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	d, err := open(engine, Options{SocketDir: dir, Caller: caller})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	f, err := d.facts(ctx)
	if err != nil {
		return nil, err
	}
	where := "at " + engine.Host
	if engine.Kind == Embedded {
		where = "embedded"
	}
	checks := append([]runtime.Check{passed("engine", fmt.Sprintf("%s %s, %s, on linux/%s", f.name, f.version, where, f.arch))}, checkFacts(f)...)
	if agent, err := findAgent(f.arch); err != nil {
		checks = append(checks, blocked("agent", err))
	} else {
		checks = append(checks, passed("agent", agent.path))
	}
	return append(checks, d.checkImage(ctx)), nil
}

func checkFacts(f facts) []runtime.Check {
	limits := passed("limits", "CPU, memory and process limits are enforced by cgroups")
	var loose []string
	for i, enforced := range []bool{f.cpu, f.memory, f.pids} {
		if !enforced {
			loose = append(loose, []string{"CPU", "memory", "process"}[i])
		}
	}
	if len(loose) > 0 {
		limits.Result, limits.Detail = runtime.Warning, "this engine cannot enforce these limits: "+strings.Join(loose, ", ")
		limits.Fix = "Boot with cgroup v2, log in to a systemd session (dbus-user-session), and delegate the cpu, memory and pids controllers to your user (systemd's Delegate= for user@.service), or use an engine that runs as root."
	}
	seccomp := passed("seccomp", "system calls are filtered")
	if !f.seccomp {
		seccomp.Result, seccomp.Detail, seccomp.Fix = runtime.Warning, "this engine cannot filter system calls", "Use a kernel and an engine built with seccomp."
	}
	storage := passed("storage", "images are stored by "+f.storage)
	if f.storage == "vfs" {
		storage.Result, storage.Detail = runtime.Warning, "the vfs storage driver copies the whole image for each computer"
		storage.Fix = "Switch the engine to overlay storage. On Podman that takes `podman system reset`, which deletes all its containers and volumes."
	}
	return []runtime.Check{limits, seccomp, storage}
}

func (d *driver) checkImage(ctx context.Context) runtime.Check {
	base := d.caller.Env["COMPUTER_MCP_BASE_IMAGE"]
	for _, parent := range []string{firstImage(runtime.Spec{Base: base}), bootstrapImage} {
		_, name := plan(runtime.Spec{}, parent)
		if has, err := d.hasImage(ctx, name); err != nil {
			return blocked("image", d.explain("look for the image", err))
		} else if has {
			return passed("image", name+" is built")
		}
	}
	if _, err := findMmdebstrap(d.caller); err != nil && base == bootstrapBase {
		return blocked("image", err)
	}
	return passed("image", "the first start builds the image, which takes a few minutes")
}

func checkRootless(caller runtime.Caller) runtime.Check {
	const name = "rootless"
	if lookPath(caller, "newuidmap") == "" {
		return blocked(name, fault.New(fault.Unavailable, "newuidmap is not on PATH").Try(fixUIDMap))
	}
	me, err := user.Current()
	if err != nil {
		return passed(name, "newuidmap is installed")
	}
	for _, path := range []string{"/etc/subuid", "/etc/subgid"} {
		data, _ := os.ReadFile(path)
		if ranges := "\n" + string(data); !strings.Contains(ranges, "\n"+me.Username+":") && !strings.Contains(ranges, "\n"+me.Uid+":") {
			return blocked(name, fault.New(fault.Unavailable, "%s has no range for %s", path, me.Username).Try(fixSubordinateIDs))
		}
	}
	return passed(name, me.Username+" has subordinate ids")
}
