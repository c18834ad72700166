package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{Use: "status", Short: "Describe a computer", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			return a.printComputer(m.Status(ctx))
		})}
}

func (a *app) printComputer(c apitype.Computer, err error) error {
	if err != nil {
		return err
	}
	return a.print(c, func(w io.Writer) {
		line(w, "%s is %s.", c.Name, c.State)
		row(w, "  Console", c.ConsoleURL+" (sign in with `computer-mcp open`)")
		copyRows(w, c)
		row(w, "  computerId", c.ComputerID)
		row(w, "  workspaceId", c.WorkspaceID)
		if c.Display != nil {
			displayRows(w, c)
		} else {
			row(w, "  Engine", c.Engine)
			row(w, "  Desktop", fmt.Sprintf("%dx%d, %s, %s", c.Screen.Width, c.Screen.Height, c.Timezone, c.Locale))
			networkRows(w, c.Config)
			row(w, "  Limits", fmt.Sprintf("%g CPUs, %s", c.CPUs, units.BytesSize(float64(c.MemoryBytes))))
		}
		if c.Image != "" {
			row(w, "  Image", c.Image)
		}
		if len(c.Apt) > 0 {
			row(w, "  Packages", strings.Join(c.Apt, " "))
		}
		if c.Lease.Held {
			row(w, "  Control", c.Lease.Holder)
		}
		for _, sentence := range consentSentences(c.Permission) {
			line(w, "%s", sentence)
		}
		for _, warning := range c.Warnings {
			line(w, "Warning: %s", warning)
		}
	})
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the computers", Args: cobra.NoArgs,
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
			computers, err := c.Computers(ctx)
			if err != nil {
				return err
			}
			return a.print(computers, func(w io.Writer) {
				if len(computers) == 0 {
					line(w, "There is no computer yet. Create one with `computer-mcp init --name dev`.")
					return
				}
				row(w, "  NAME", "STATE", "SCREEN", "NETWORK", "ENGINE", "CONTROL")
				for _, m := range computers {
					mark := "  "
					if m.Default {
						mark = "* "
					}
					row(w, mark+m.Name, m.State, screenWord(m), networkWord(m.Config), m.Engine, m.Lease.Holder)
				}
				copyTable(w, computers)
			})
		})}
}
