package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) startCommand() *cobra.Command {
	command := &cobra.Command{Use: "start", Short: "Start a computer, and return when its desktop takes input", Args: cobra.NoArgs}
	open := command.Flags().Bool("open", false, "open the console in a browser")
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		started, err := c.Computer(a.name).Start(ctx)
		if err := a.printComputer(started, err); err != nil || !*open {
			return err
		}
		link, err := c.ConsoleLink(ctx, started.ComputerID)
		if err == nil {
			openInBrowser(link)
		}
		return err
	})
	return command
}

func (a *app) restartCommand() *cobra.Command {
	return &cobra.Command{Use: "restart", Short: "Stop and start a computer", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			return a.printComputer(m.Restart(ctx))
		})}
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{Use: "stop", Short: "Stop a computer, keeping its files", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			return a.printDone("Stopped %s.")(m.Stop(ctx))
		})}
}

func (a *app) useCommand() *cobra.Command {
	return &cobra.Command{Use: "use NAME", Short: "Choose the computer that commands act on", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeNames,
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
			return a.printDone("Commands now act on %s.")(c.Computer(args[0]).Use(ctx))
		})}
}

func (a *app) deleteCommand() *cobra.Command {
	command := &cobra.Command{Use: "delete", Short: "Delete a computer with its files and connections", Args: cobra.NoArgs}
	yes := command.Flags().BoolP("yes", "y", false, "do not ask")
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		m := c.Computer(a.name)
		if !*yes {
			doomed, err := m.Status(ctx)
			if err != nil {
				return err
			}
			warning := "deleting %s removes all its files and connections for good"
			if doomed.Display != nil {
				warning = "deleting %s removes its connections and its folder in the catalog for good, and nothing else of your desktop"
			}
			if err := confirm(fmt.Sprintf(warning, doomed.Name)); err != nil {
				return err
			}
			m = c.Computer(doomed.ComputerID)
		}
		return a.printDone("Deleted %s.")(m.Delete(ctx))
	})
	return command
}

// printDone returns a function that prints a step's result as one sentence about the computer.
func (a *app) printDone(format string) func(apitype.Computer, error) error {
	return func(c apitype.Computer, err error) error {
		if err != nil {
			return err
		}
		return a.print(c, func(w io.Writer) { line(w, format, c.Name) })
	}
}
