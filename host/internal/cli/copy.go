package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// optionalFolder does not take a script's empty variable for the present folder.
func optionalFolder(command *cobra.Command, args []string) error {
	if slices.Contains(args, "") {
		return errors.New("the folder's name is empty")
	}
	return cobra.MaximumNArgs(1)(command, args)
}

func (a *app) upCommand() *cobra.Command {
	command := &cobra.Command{Use: "up [DIR]", Short: "Start a computer for a git worktree, with the worktree at /workspace", Args: optionalFolder,
		Long:    "Start a copy of the worktree that holds DIR, or the present folder, as its computer.toml says. Repeating it applies what has changed.",
		Example: "  computer-mcp up\n  computer-mcp up ../feature --tag second --mesh shop"}
	var asked apitype.Up
	flags := command.Flags()
	flags.StringVar(&asked.Tag, "tag", "", "a `word` that makes this another copy of the same worktree")
	flags.Func("mesh", "let copies with the same mesh `name` reach each other; \"\" leaves it", func(name string) error { asked.Mesh = &name; return nil })
	flags.BoolVarP(&asked.Yes, "yes", "y", false, "agree to the network, mounts, snapshot and packages that computer.toml asks for")
	change := settingFlags(flags)
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		asked.Dir, asked.Name, asked.Change = cmp.Or(append(args, ".")...), a.name, *change
		up, err := c.Up(ctx, asked)
		if fault.Is(err, fault.ConfirmRequired) {
			// The yes is for these words alone, whatever the file says by then.
			asked.Agreed = err.Error()
			if err = confirm(asked.Agreed); err == nil {
				up, err = c.Up(ctx, asked)
			}
		}
		if err != nil {
			return err
		}
		return a.print(up, func(w io.Writer) {
			line(w, "%s is up.", up.Name)
			copyRows(w, up.Computer)
			networkRows(w, up.Config)
			row(w, "  Console", up.ConsoleURL+" (sign in with `computer-mcp open --name "+up.Name+"`)")
			for _, warning := range up.Warnings {
				line(w, "Warning: %s", warning)
			}
		})
	})
	return command
}

func (a *app) downCommand() *cobra.Command {
	command := &cobra.Command{Use: "down [DIR]", Short: "Delete a worktree's copy, and leave the worktree as it is", Args: optionalFolder,
		Long: "Delete the copy of the worktree that holds DIR, or the present folder, with its logins, snapshots and connections. The worktree may be gone.\n" +
			"`stop` keeps those."}
	tag := command.Flags().String("tag", "", "the `word` that up was given")
	yes := command.Flags().BoolP("yes", "y", false, "do not ask, even if the copy has snapshots")
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		found, err := a.findCopy(ctx, c, args, *tag)
		if err != nil {
			return err
		}
		m := c.Computer(found.ComputerID)
		snapshots, err := m.Snapshots(ctx)
		if len(snapshots) > 0 && !*yes {
			err = confirm(fmt.Sprintf("deleting %s removes its snapshots too, such as %s", found.Name, snapshots[0].Label))
		}
		if err != nil {
			return err
		}
		return a.printDone("Deleted %s. Its worktree is as it was.")(m.Delete(ctx))
	})
	return command
}

// findCopy goes by --name if that is given, and otherwise by the folder.
func (a *app) findCopy(ctx context.Context, c *client.Client, args []string, tag string) (apitype.Computer, error) {
	if a.name == "" {
		return c.FindCopy(ctx, cmp.Or(append(args, ".")...), tag)
	}
	if len(args) > 0 || tag != "" {
		return apitype.Computer{}, usageError{fault.New(fault.InvalidArgument, "--name and a folder or tag may be two copies").Try("Give one or the other.")}
	}
	found, err := c.Computer(a.name).Status(ctx)
	if err == nil && found.Copy == nil {
		err = fault.New(fault.InvalidArgument, "%s is not the copy of a worktree", found.Name).Try("`computer-mcp delete` deletes any computer.")
	}
	return found, err
}

func copyRows(w io.Writer, c apitype.Computer) {
	k := c.Copy
	if k == nil {
		return
	}
	row(w, "  Copy", k.ID)
	row(w, "  Branch", cmp.Or(k.Branch, "none")+" of "+k.Repository)
	for _, p := range k.Ports {
		row(w, fmt.Sprint("  Port ", p.Port), p.URL)
	}
	if k.Mesh != "" {
		row(w, "  Mesh", fmt.Sprintf("%s, as %s and %s", k.Mesh, c.Name, k.MeshAddress))
	}
}

// copyTable follows the list of computers if any is a copy.
func copyTable(w io.Writer, computers []apitype.Computer) {
	titled := false
	for _, c := range computers {
		if c.Copy == nil {
			continue
		}
		if !titled {
			line(w, "")
			row(w, "  COPY", "BRANCH", "PORTS", "MESH", "ID")
			titled = true
		}
		var ports []string
		for _, p := range c.Copy.Ports {
			ports = append(ports, fmt.Sprintf("%d at :%d", p.Port, p.HostPort))
		}
		row(w, "  "+c.Name, cmp.Or(c.Copy.Branch, "(removed)"), strings.Join(ports, ", "), c.Copy.Mesh, c.Copy.ID)
	}
}
