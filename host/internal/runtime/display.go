package runtime

import (
	"regexp"
	"strings"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Display is the Kind of the owner's own X11 desktop, and the name of that runtime.
const Display = "display"

// ChooseDisplay returns the display that was given, or else the shell's.
func ChooseDisplay(given *string, env map[string]string) (string, error) {
	name := env["DISPLAY"]
	switch {
	case given != nil:
		name = strings.TrimSpace(*given)
	case env["WAYLAND_DISPLAY"] != "" || env["XDG_SESSION_TYPE"] == "wayland":
		return "", wire.OnWayland()
	case name == "":
		return "", fault.New(fault.Unavailable, "there is no display: DISPLAY is not set").Try("Run this from a terminal on the desktop, or name its display, as in --display :0.")
	}
	// Windows are told apart by their processes, which must be on this machine.
	parts := regexp.MustCompile(`^(?:unix:|:)?(\d{1,5})(?:\.0)?$`).FindStringSubmatch(name)
	if parts == nil {
		return "", fault.New(fault.InvalidArgument, "%.80q is not the first screen of an X server on this machine", name).Try("Name one such as --display :0.")
	}
	return ":" + parts[1], nil
}
