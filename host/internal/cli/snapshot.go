package cli

import (
	"context"
	"errors"
	"io"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

const filesOnly = "It holds the files in /home/user and /workspace, not running programs."

// held says what a snapshot or a backup of the computer holds. Nobody may count on a copy's to bring back its worktree.
func held(ctx context.Context, m *client.Computer) string {
	switch c, err := m.Status(ctx); {
	case err != nil:
		return "It holds files, not running programs or a mounted worktree."
	case c.Copy != nil:
		return "It holds the files in /home/user, not running programs, and not the worktree at /workspace: use git for that."
	}
	return filesOnly
}

func (a *app) snapshotCommand() *cobra.Command {
	create := &cobra.Command{Use: "create [LABEL]", Short: "Copy the computer's files, whether or not it runs", Args: cobra.MaximumNArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			s, err := m.Snapshot(ctx, append(args, "")[0])
			if err != nil {
				return err
			}
			return a.print(s, func(w io.Writer) {
				line(w, "Made the snapshot %s (%s). %s", s.Label, units.BytesSize(float64(s.Bytes)), held(ctx, m))
			})
		})}
	list := &cobra.Command{Use: "list", Short: "List the snapshots, newest first", Args: cobra.NoArgs,
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
			all, err := m.Snapshots(ctx)
			if err != nil {
				return err
			}
			return a.print(all, func(w io.Writer) {
				if len(all) == 0 {
					line(w, "There are no snapshots. Make one with `computer-mcp snapshot create`.")
					return
				}
				row(w, "LABEL", "MADE", "SIZE", "FILES", "NOTE")
				for _, s := range all {
					row(w, s.Label, s.CreatedAt, units.BytesSize(float64(s.Bytes)), s.Files, s.Note)
				}
			})
		})}
	restore := &cobra.Command{Use: "restore [LABEL]", Short: "Go back to a snapshot, by default the last that you made, keeping the present files as another", Args: cobra.MaximumNArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			done, err := m.RestoreSnapshot(ctx, append(args, "")[0])
			if err != nil {
				return err
			}
			return a.print(done, func(w io.Writer) {
				line(w, "Restored %s. %s", done.Restored.Label, held(ctx, m))
				line(w, "The files as they were just now are in the snapshot %s.", done.Kept.Label)
			})
		})}
	return group("snapshot", "Keep a computer's files, and go back to them", create, list, restore, a.snapshotDeleteCommand())
}

func (a *app) snapshotDeleteCommand() *cobra.Command {
	return &cobra.Command{Use: "delete LABEL", Short: "Delete a snapshot", Args: cobra.ExactArgs(1),
		RunE: a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
			if args[0] == "" {
				return usageError{errors.New("the label is empty")}
			}
			gone, err := m.DeleteSnapshot(ctx, args[0])
			if err != nil {
				return err
			}
			return a.print(gone, func(w io.Writer) { line(w, "Deleted the snapshot %s.", gone.Label) })
		})}
}

func (a *app) forkCommand() *cobra.Command {
	var asked apitype.NewFork
	command := &cobra.Command{Use: "fork NEW", Short: "Start a new computer with this one's files, logins, settings and skills", Args: cobra.ExactArgs(1)}
	command.Flags().StringVar(&asked.Snapshot, "snapshot", "", "take the files from the snapshot with this `label`")
	command.Flags().BoolVar(&asked.NoStart, "no-start", false, "leave the new computer stopped")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		asked.Name = args[0]
		fork, err := m.Fork(ctx, asked)
		if err := a.printComputer(fork, err); err != nil || a.json {
			return err
		}
		note("%s It has no connections or secrets yet.", filesOnly)
		return nil
	})
	return command
}
