package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) activityCommand() *cobra.Command {
	command := &cobra.Command{Use: "activity", Short: "Show, review, export or verify the audit log", Args: cobra.NoArgs,
		Example: "  computer-mcp activity --outcome failed\n  computer-mcp activity --export csv > activity.csv\n  computer-mcp activity --verify"}
	var filter apitype.ActivityFilter
	var keep apitype.Retention
	flags := command.Flags()
	limit := flags.Int("limit", 100, "how many of the latest calls to show, up to 1000")
	flags.StringVar(&filter.Search, "search", "", "only calls that contain this `text`")
	flags.StringVar(&filter.Actor, "who", "", "only calls by the connection with this `label`, or by owner")
	flags.StringVar(&filter.Tool, "tool", "", "only calls of this `tool`")
	flags.StringVar(&filter.Outcome, "outcome", "", "only calls with this `outcome`: ok, failed, or an error code")
	flags.StringVar(&filter.Task, "task", "", "only the calls of the task with this `id`")
	export := flags.String("export", "", "write every matching call in this `format`: csv or jsonl")
	review := flags.Bool("review", false, "judge agents' last 30 actions, or those of --task, for outside effects")
	verify := flags.Bool("verify", false, "check the log of all computers for edited and missing rows")
	hash := flags.String("hash", "", "with --verify: the log must still contain this `hash`, which an earlier --verify printed")
	flags.IntVar(&keep.Days, "keep-days", 0, "from now on, drop calls older than this many days (at first 90)")
	flags.IntVar(&keep.Rows, "keep-rows", 0, "from now on, keep at most this many calls of all computers (at first 1000000)")
	command.MarkFlagsMutuallyExclusive("export", "verify", "keep-days")
	command.MarkFlagsMutuallyExclusive("export", "verify", "keep-rows")
	for _, other := range []string{"export", "verify", "keep-days", "keep-rows", "limit", "search", "who", "tool", "outcome"} {
		command.MarkFlagsMutuallyExclusive("review", other)
	}
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case flags.Changed("export") && *export != "csv" && *export != "jsonl":
			return fmt.Errorf("--export takes csv or jsonl, not %q", *export)
		case *export != "" && a.json:
			return errors.New("--json prints only the latest calls; for all of them as JSON, give --export jsonl alone")
		case flags.Changed("hash") && (!*verify || *hash == ""):
			return errors.New("--hash goes with --verify, and takes the hash that an earlier --verify printed")
		case *limit < 1 || *limit > 1000:
			return errors.New("--limit takes 1 to 1000; --export writes every call")
		case flags.Changed("keep-days") && keep.Days < 1, flags.Changed("keep-rows") && keep.Rows < 100:
			return errors.New("the log keeps at least 1 day and 100 rows")
		}
		return nil
	}
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		switch m := c.Computer(a.name); {
		case *review:
			return a.reviewActivity(ctx, m, filter.Task)
		case *verify:
			return a.verifyActivity(ctx, c, *hash)
		case flags.Changed("keep-days") || flags.Changed("keep-rows"):
			kept, err := c.Retain(ctx, keep)
			if err != nil {
				return badFlags(err)
			}
			return a.print(kept, func(w io.Writer) { line(w, "The log keeps %d days, and at most %d calls.", kept.Days, kept.Rows) })
		case *export != "":
			return badFlags(m.ExportActivity(ctx, filter, *export, os.Stdout))
		default:
			rows, err := m.Activity(ctx, filter, *limit)
			if err != nil {
				return badFlags(err)
			}
			slices.Reverse(rows)
			return a.print(rows, func(w io.Writer) { describeActivity(w, rows) })
		}
	})
	return command
}

func describeActivity(w io.Writer, rows []apitype.Activity) {
	if len(rows) == 0 {
		line(w, "No call matches. --who, --tool, --outcome and --task take whole values; --search takes any part.")
		return
	}
	row(w, "TIME", "WHO", "WHAT", "OUTCOME", "MS", "DETAIL")
	for _, r := range rows {
		row(w, r.At, r.Actor, r.Tool, r.Outcome, fmt.Sprintf("%.0f", r.Milliseconds), string(r.Detail))
	}
}

func (a *app) verifyActivity(ctx context.Context, c *client.Client, kept string) error {
	v, err := c.VerifyActivity(ctx, kept)
	if err != nil {
		return badFlags(err)
	}
	if err := a.print(v, func(w io.Writer) {
		if v.Intact {
			line(w, "The log is intact: %d rows, ending with hash %s.", v.Rows, v.Head)
		}
		for _, problem := range v.Problems {
			line(w, "The log was tampered with or damaged: %s.", problem)
		}
	}); err != nil || v.Intact {
		return err
	}
	return exitStatus(1)
}
