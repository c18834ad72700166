package tools

import (
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Available refuses a tool that is off because the computer is the owner's own desktop.
func (t *Tool) Available(c *computer.Computer) error {
	group, _, _ := strings.Cut(t.Name, "_")
	switch group {
	case "tail": // What programs print is the terminal's half of starting them.
		group = wire.TerminalTools
	case wire.TerminalTools, wire.FileTools, wire.BrowserTools:
	default:
		return nil
	}
	if c.Config().Display.Serves(group) {
		return nil
	}
	return wire.Off(group, c.Name)
}

// ownDesktop is what computer_info adds there.
type ownDesktop struct {
	Note string `json:"note"`
	// Tools are groups: the two that are always on, and those that the owner turned on.
	Tools []string `json:"availableTools"`
}

func (i *info) describeOwnDesktop(c *Call) {
	display := c.Computer.Config().Display
	if display == nil {
		return
	}
	i.OwnDesktop = &ownDesktop{Note: "This is the owner's real desktop, with their files and logins. Terminals, editors, agents' windows and the console take no input from you."}
	i.OwnDesktop.Tools = append([]string{"desktop", "applications"}, display.Tools...)
	if i.Workspace = ""; len(display.Tools) > 0 {
		i.Workspace = filepath.Join(c.Dir.Display(c.Computer.ID), wire.DisplayWorkspace)
	}
}
