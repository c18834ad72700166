package display

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// probeTime is how long an X server may take to answer.
const probeTime = 20 * time.Second

// probe has the agent try the display.
func probe(ctx context.Context, name string, env map[string]string) (found wire.Probe, _ error) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	cmd, err := command(ctx, wire.RoleProbe, name, env)
	if err != nil {
		return found, err
	}
	if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &found) != nil {
		return found, fault.New(fault.Unavailable, "the agent could not try the display %s: %v", name, err).Try("Check that the desktop is not frozen, and install computer-mcp again.")
	}
	if found.Problem != nil {
		return found, found.Problem
	}
	return found, nil
}

// Doctor checks the display that init would use.
func Doctor(ctx context.Context, given *string, caller runtime.Caller) []runtime.Check {
	var found wire.Probe
	name, err := runtime.ChooseDisplay(given, caller.Env)
	if err == nil {
		found, err = probe(ctx, name, caller.Env)
	}
	if err != nil {
		return []runtime.Check{{Name: "display", Result: runtime.Blocked, Detail: err.Error(), Fix: fault.From(err).Hint}}
	}
	check := func(name string, ok bool, detail, lack, fix string) runtime.Check {
		if ok {
			return runtime.Check{Name: name, Result: runtime.OK, Detail: detail, Fix: "Nothing to do."}
		}
		return runtime.Check{Name: name, Result: runtime.Warning, Detail: lack, Fix: fix}
	}
	tesseract, missing := exec.LookPath("tesseract")
	bus := caller.Env["DBUS_SESSION_BUS_ADDRESS"]
	return []runtime.Check{
		check("display", true, fmt.Sprintf("%s is %dx%d; monitors: %d", name, found.Screen.Width, found.Screen.Height, found.Monitors), "", ""),
		check("session bus", bus != "", bus, "without DBUS_SESSION_BUS_ADDRESS, applications may be read only by OCR", "Run this from a terminal on that desktop."),
		check("ocr", missing == nil, tesseract, "without tesseract, windows that do not describe themselves cannot be read", "Install the package tesseract-ocr."),
	}
}
