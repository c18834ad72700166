package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) logsCommand() *cobra.Command {
	command := &cobra.Command{Use: "logs [CHANNEL]", Short: "Print the log of the desktop, the browser, an application or a job", Args: cobra.MaximumNArgs(1),
		Long: "Print a log channel, by default the desktop's. That one can be read even if the computer is stopped or will not start.",
		Example: `  computer-mcp logs -f
  computer-mcp logs --list
  computer-mcp logs browser -n 20`}
	var o client.LogOptions
	command.Flags().BoolVarP(&o.Follow, "follow", "f", false, "keep printing what is added")
	command.Flags().IntVarP(&o.Lines, "lines", "n", 0, "print only this `number` of last lines")
	list := command.Flags().Bool("list", false, "list the channels and jobs")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		o.Channel = strings.Join(args, "")
		switch {
		case *list:
			return a.printChannels(ctx, m)
		case a.json && o.Follow:
			return wrongUsage("--json prints one value, so it cannot follow", "Leave out one of the two.")
		case a.json:
			return printWholeLog(ctx, m, o)
		}
		err := m.Logs(ctx, o, func(page apitype.LogPage) error {
			if page.DroppedBytes > 0 {
				note("[%d bytes are no longer kept]", page.DroppedBytes)
			} else if page.Truncated {
				note("[these are the last lines that fit; leave out -n for all]")
			}
			_, err := io.WriteString(plainWriter{os.Stdout}, page.Text)
			return err
		})
		if o.Follow && errors.Is(err, context.Cause(ctx)) { // Ctrl-C is how following ends.
			return nil
		}
		return badFlags(err)
	})
	return command
}

func printWholeLog(ctx context.Context, m *client.Computer, o client.LogOptions) error {
	var whole apitype.LogPage
	var text strings.Builder
	err := m.Logs(ctx, o, func(page apitype.LogPage) error {
		page.DroppedBytes += whole.DroppedBytes
		whole = page
		text.WriteString(page.Text)
		return nil
	})
	if whole.Text = text.String(); err != nil {
		return badFlags(err)
	}
	return printJSON(whole)
}

func (a *app) printChannels(ctx context.Context, m *client.Computer) error {
	channels, err := m.LogChannels(ctx)
	if err != nil {
		return err
	}
	return a.print(channels, func(w io.Writer) {
		row(w, "CHANNEL", "WRITTEN", "JOB")
		for _, c := range channels {
			if c.ExitCode != nil {
				c.State += " " + strconv.Itoa(*c.ExitCode)
			}
			row(w, c.Name, units.HumanSize(float64(c.Bytes)), c.State)
		}
	})
}
