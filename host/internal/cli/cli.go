// Package cli is the command line. Each file adds the commands of one subject, on top of the Go SDK.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// app is what every command shares.
type app struct {
	name string
	json bool
	// began is set once the command line has been accepted; any error before that is wrong usage.
	began bool
}

// Root returns the tree of commands.
func Root() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "computer-mcp", Version: version.Number, SilenceUsage: true, SilenceErrors: true,
		Short: "A Linux desktop for AI agents, which you can watch and take over",
		Example: `  computer-mcp init --name dev
  computer-mcp start --open
  computer-mcp connection create claude --access work --install .`,
	}
	root.SetVersionTemplate("computer-mcp {{.Version}}\n")
	root.PersistentFlags().StringVar(&a.name, "name", "", "the `computer`; without it, the one chosen by use, or the only one")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value and nothing else")
	_ = root.RegisterFlagCompletionFunc("name", a.completeNames)
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, c := range commands {
			c.GroupID = title
		}
		root.AddCommand(commands...)
	}
	cobra.EnableCommandSorting = false
	section("Computers",
		a.initCommand(), a.configureCommand(), a.startCommand(), a.stopCommand(), a.restartCommand(),
		a.statusCommand(), a.listCommand(), a.useCommand(), a.deleteCommand(),
		a.upCommand(), a.downCommand(),
		a.snapshotCommand(), a.forkCommand(), a.backupCommand(), a.restoreCommand(),
	)
	section("Inside a computer",
		a.openCommand(),
		a.callCommand(), a.execCommand(), a.cpCommand(), a.logsCommand(), a.recordCommand(),
	)
	section("Agents",
		a.connectionCommand(), a.checkCommand(), a.mcpCommand(),
		a.taskCommand(), a.questionCommand(), a.allowCommand(), a.denyCommand(),
		a.teachCommand(), a.skillCommand(),
		a.secretCommand(), a.activityCommand(),
	)
	section("This machine",
		a.doctorCommand(), a.daemonCommand(),
	)
	return root
}

// Main runs a command line and returns its exit status: 0, 1 for a failure, 2 for wrong usage.
func Main(args []string) int {
	a := new(app)
	root := a.root()
	root.SetArgs(args)
	command, err := root.ExecuteC()
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	status := 1
	if _, wrong := errors.AsType[usageError](err); wrong || !a.began {
		status = 2
		if _, explained := errors.AsType[*fault.Error](err); !explained {
			err = fault.New(fault.InvalidArgument, "%v", err).Try("Run `%s --help`.", command.CommandPath())
		}
		// Parsing may have stopped before it came to this flag.
		a.json = a.json || slices.Contains(args, "--json")
	}
	a.report(fault.From(err))
	return status
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError marks a failure as the command line's fault.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// badFlags is for a request made only of flags, where an invalid argument is wrong usage.
func badFlags(err error) error {
	if fault.Is(err, fault.InvalidArgument) {
		return usageError{err}
	}
	return err
}

// local makes a command's body. Its context ends at the first Ctrl-C; a second ends the process.
func (a *app) local(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		a.began = true
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop)
		return run(ctx, args)
	}
}

// withDaemon makes the body of a command that talks to the daemon.
func (a *app) withDaemon(run func(ctx context.Context, c *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return a.local(func(ctx context.Context, args []string) error {
		c, err := connect(ctx, client.Options{})
		if err != nil {
			return err
		}
		return run(ctx, c, args)
	})
}

// withComputer makes the body of a command about the computer that --name picks.
func (a *app) withComputer(run func(ctx context.Context, m *client.Computer, args []string) error) func(*cobra.Command, []string) error {
	return a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		return run(ctx, c.Computer(a.name), args)
	})
}

// connect returns a client, having retired an idle daemon of an older build.
func connect(ctx context.Context, o client.Options) (_ *client.Client, err error) {
	if o.Executable, err = os.Executable(); err != nil {
		return nil, err
	}
	o.Progress = plainWriter{os.Stderr}
	c, err := client.New(o)
	if err != nil {
		return nil, err
	}
	d, err := c.Daemon(ctx)
	if err == nil && d.Running && version.NewerThan(d.Version, d.Built) {
		if err = c.StopDaemon(ctx, true); fault.Is(err, fault.Conflict) {
			err = nil
		}
	}
	return c, err
}

// group makes a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	parent := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(c *cobra.Command, _ []string) error {
		return fmt.Errorf("%s needs a subcommand", c.Name())
	}}
	parent.AddCommand(commands...)
	return parent
}

func (a *app) completeNames(command *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if c, err := connect(command.Context(), client.Options{}); err == nil {
		computers, _ := c.Computers(command.Context())
		for _, computer := range computers {
			names = append(names, computer.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
