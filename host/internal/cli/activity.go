package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) activityCommand() *cobra.Command {
	command := &cobra.Command{Use: "activity", Short: "Show the latest calls in a computer's audit log", Args: cobra.NoArgs}
	limit := command.Flags().Int("limit", 100, "how many calls, up to 1000")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		rows, err := m.Activity(ctx, *limit)
		if err != nil {
			return badFlags(err)
		}
		slices.Reverse(rows)
		return a.print(rows, func(w io.Writer) {
			row(w, "TIME", "WHO", "WHAT", "OUTCOME", "MS", "DETAIL")
			for _, r := range rows {
				row(w, r.At, r.Actor, r.Tool, r.Outcome, fmt.Sprintf("%.0f", r.Milliseconds), string(r.Detail))
			}
		})
	})
	return command
}
