package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/clientconfig"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (a *app) connectionCommand() *cobra.Command {
	return group("connection", "Let agents in, and shut them out", a.connectionCreate(), a.connectionShow(), a.connectionList(), a.connectionRevoke())
}

// placement is the client that a connection's entry is written for, and where it goes.
type placement struct{ client, project, scope string }

func (p *placement) flags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&p.client, "client", "generic", "the MCP `client`: "+strings.Join(clientconfig.Clients, ", ")+"; generic suits Claude Code")
	flags.StringVar(&p.project, "install", "", "add the entry to the client's file in this project `folder`")
	flags.StringVar(&p.scope, "scope", "project", "`user` adds the entry to the client's file for all projects")
	_ = command.RegisterFlagCompletionFunc("client", cobra.FixedCompletions(clientconfig.Clients, cobra.ShellCompDirectiveNoFileComp))
}

// file returns the file that the entry will go into, if any, having checked that it can.
func (p *placement) file() (path string, err error) {
	if _, err := clientconfig.Render(p.client, clientconfig.Entry{}); err != nil {
		return "", usageError{err}
	}
	switch {
	case p.scope == "user" && p.project == "":
		path, err = clientconfig.UserFile(p.client)
	case p.scope != "project":
		err = fault.New(fault.InvalidArgument, "--scope %s does not fit here", p.scope).Try("Give either --install FOLDER or --scope user.")
	case p.project != "":
		path, err = clientconfig.ProjectFile(p.client, p.project)
	}
	if err != nil || path == "" {
		return "", badFlags(err)
	}
	return path, clientconfig.Check(p.client, path)
}

// deliver installs a connection's entry if a file is given, and prints it.
func (a *app) deliver(ctx context.Context, daemon *client.Client, clientName, file string, c apitype.Connection) error {
	executable, err := os.Executable()
	var m apitype.Computer
	if err == nil && c.Fleet == nil {
		m, err = daemon.Computer(c.ComputerID).Status(ctx)
	}
	if err != nil {
		return err
	}
	entry := clientconfig.Bridge(executable, m.Name, c)
	text, err := clientconfig.Render(clientName, entry)
	if err != nil {
		return err
	}
	if file != "" {
		if err := clientconfig.Install(clientName, file, entry); err != nil {
			return err
		}
		note("Added %s to %s", entry.Key, file)
	}
	note("Connection file: %s", c.File)
	if a.json {
		return printJSON(struct {
			apitype.Connection
			Key       string `json:"key"`
			Config    string `json:"config"`
			Installed string `json:"installed,omitempty"`
		}{c, entry.Key, text, file})
	}
	_, err = fmt.Println(strings.TrimSpace(text))
	return err
}

func (a *app) connectionCreate() *cobra.Command {
	command := &cobra.Command{Use: "create LABEL --access work|read", Short: "Create a connection, and print its MCP entry", Args: cobra.ExactArgs(1),
		Example: "  computer-mcp connection create claude --access work --install .\n  computer-mcp connection create reviewer --access read --client codex"}
	access := command.Flags().String("access", "", "`work` may act; read may only look")
	fleet := command.Flags().Bool("fleet", false, "reach several computers: the copies of the repository that you are in, unless --repo or --computers says otherwise")
	var scope apitype.Fleet
	command.Flags().StringVar(&scope.Repository, "repo", "", "the fleet is the copies of the repository in this `folder`")
	command.Flags().StringSliceVar(&scope.Computers, "computers", nil, "the fleet is the computers with these `names`")
	command.Flags().IntVar(&scope.Max, "max", 0, "the most computers that the fleet may run, and make (8 unless given)")
	var p placement
	p.flags(command)
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		if *access != string(apitype.Work) && *access != string(apitype.Read) {
			return usageError{fault.New(fault.InvalidArgument, "a connection's access is work or read").Try("Add --access work to let the agent act, or --access read to let it only look.")}
		}
		file, err := p.file()
		if err != nil {
			return err
		}
		var made apitype.Connection
		switch {
		case *fleet:
			if scope, err = a.fleetScope(scope); err == nil {
				made, err = c.CreateFleetConnection(ctx, args[0], apitype.Access(*access), scope)
			}
		case scope.Repository != "" || scope.Computers != nil || scope.Max != 0:
			return usageError{errors.New("--repo, --computers and --max need --fleet")}
		default:
			made, err = c.Computer(a.name).CreateConnection(ctx, args[0], apitype.Access(*access))
		}
		if err != nil {
			return badFlags(err)
		}
		if err := a.deliver(ctx, c, p.client, file, made); err != nil {
			// A grant that the owner never saw should not stay in force.
			_, left := c.Revoke(ctx, "", made.ConnectionID)
			return errors.Join(err, left)
		}
		return nil
	})
	return command
}

// fleetScope fills in what the flags left to the place where the command runs.
func (a *app) fleetScope(scope apitype.Fleet) (_ apitype.Fleet, err error) {
	if a.name != "" {
		scope.Computers = append(scope.Computers, a.name)
	}
	if scope.Repository != "" || scope.Computers == nil {
		scope.Repository, err = filepath.Abs(scope.Repository)
	}
	return scope, err
}

func (a *app) connectionShow() *cobra.Command {
	command := &cobra.Command{Use: "show ID", Short: "Print or install the MCP entry of a connection, given by its id or label", Args: cobra.ExactArgs(1)}
	var p placement
	p.flags(command)
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		file, err := p.file()
		if err != nil {
			return err
		}
		found, err := c.Connection(ctx, a.name, args[0])
		if err != nil {
			return err
		}
		return a.deliver(ctx, c, p.client, file, found)
	})
	return command
}

func (a *app) connectionList() *cobra.Command {
	return &cobra.Command{Use: "list", Short: "List the connections that reach a computer, or all if none is chosen", Args: cobra.NoArgs,
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
			all, err := c.Computer(a.name).Connections(ctx)
			if a.name == "" && (fault.Is(err, fault.Ambiguous) || fault.Is(err, fault.NotFound)) {
				all, err = c.Connections(ctx)
			}
			if err != nil {
				return err
			}
			return a.print(all, func(w io.Writer) {
				if len(all) == 0 {
					line(w, "There is no connection yet. Create one with `computer-mcp connection create claude --access work`.")
					return
				}
				row(w, "ID", "LABEL", "ACCESS", "STATE", "CREATED")
				for _, c := range all {
					state := "idle"
					if !c.RevokedAt.IsZero() {
						state = "revoked"
					} else if c.Clients > 0 {
						state = "connected"
					}
					if c.Fleet != nil {
						c.Access += " (fleet)"
					}
					row(w, c.ConnectionID, c.Label, c.Access, state, c.CreatedAt)
				}
			})
		})}
}

func (a *app) connectionRevoke() *cobra.Command {
	return &cobra.Command{Use: "revoke ID", Short: "End a connection at once, given by its id or label", Args: cobra.ExactArgs(1),
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
			revoked, err := c.Revoke(ctx, a.name, args[0])
			if err != nil {
				return err
			}
			return a.print(revoked, func(w io.Writer) { line(w, "Revoked %s (%s).", revoked.Label, revoked.ConnectionID) })
		})}
}
