package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/daemon"
	"github.com/computer-mcp/computer-mcp/host/internal/launch"
)

func (a *app) daemonCommand() *cobra.Command {
	// These two never start or replace a daemon, so they do not go through connect.
	describe := func(stop bool) func(*cobra.Command, []string) error {
		return a.local(func(ctx context.Context, _ []string) error {
			c, err := client.New(client.Options{})
			if err == nil && stop {
				err = c.StopDaemon(ctx, false)
			}
			if err != nil {
				return err
			}
			return a.printDaemon(ctx, c)
		})
	}
	return group("daemon", "The background process, which starts by itself",
		&cobra.Command{Use: "status", Short: "Describe the daemon", Args: cobra.NoArgs, RunE: describe(false)},
		&cobra.Command{Use: "stop", Short: "Stop the daemon; computers run on", Args: cobra.NoArgs, RunE: describe(true)},
		&cobra.Command{Use: "run", Short: "Be the daemon", Hidden: true, Args: cobra.NoArgs, RunE: a.local(runDaemon)},
	)
}

func (a *app) printDaemon(ctx context.Context, c *client.Client) error {
	d, err := c.Daemon(ctx)
	if err != nil {
		return err
	}
	return a.print(d, func(w io.Writer) {
		if !d.Running {
			line(w, "No daemon runs for %s. The next command starts one.", d.Home)
			return
		}
		line(w, "The daemon runs for %s.", d.Home)
		row(w, "  pid", d.PID)
		row(w, "  Version", d.Version)
		row(w, "  Console", d.ConsoleURL)
		if len(d.Busy) > 0 {
			row(w, "  Busy with", strings.Join(d.Busy, ", "))
		}
	})
}

func runDaemon(ctx context.Context, _ []string) error {
	var once sync.Once
	report := func(err error) { once.Do(func() { launch.Report(os.Stdout, err) }) }
	dir, err := catalog.Find("")
	if err == nil {
		err = daemon.Run(ctx, dir, func() { report(nil) })
	}
	report(err)
	return err
}
