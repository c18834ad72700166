package cli

import (
	"context"
	"io"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) recordCommand() *cobra.Command {
	start := &cobra.Command{Use: "start", Short: "Start recording the screen", Args: cobra.NoArgs}
	start.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		r, err := m.StartRecording(ctx)
		if err != nil {
			return err
		}
		return a.print(r, func(w io.Writer) { line(w, "Recording to %s\nRun `computer-mcp record stop` to end it.", r.Path) })
	})

	stop := &cobra.Command{Use: "stop", Short: "End the recording, and print the path of its file", Args: cobra.NoArgs}
	stop.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		r, err := m.StopRecording(ctx)
		if err != nil {
			return err
		}
		early := map[string]string{
			apitype.EndedByTime: " It ended at the time limit.", apitype.EndedBySize: " It ended at the size limit.",
			apitype.EndedByComputer: " It ended when the computer stopped answering.",
		}
		note("Recorded %v, %s.%s", recordedTime(r), units.BytesSize(float64(r.Bytes)), early[r.EndedBy])
		return a.print(r, func(w io.Writer) { line(w, "%s", r.Path) })
	})

	list := &cobra.Command{Use: "list", Short: "List the recordings", Args: cobra.NoArgs}
	list.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, _ []string) error {
		all, err := m.Recordings(ctx)
		if err != nil {
			return err
		}
		return a.print(all, func(w io.Writer) {
			row(w, "ID", "STARTED", "LENGTH", "SIZE", "FILE")
			for _, r := range all {
				length := recordedTime(r).String()
				if r.Running {
					length += " so far"
				}
				row(w, r.ID, r.StartedAt, length, units.BytesSize(float64(r.Bytes)), r.Path)
			}
		})
	})

	remove := &cobra.Command{Use: "delete ID", Short: "Delete a recording", Args: cobra.ExactArgs(1)}
	remove.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		r, err := m.DeleteRecording(ctx, args[0])
		if err != nil {
			return err
		}
		return a.print(r, func(w io.Writer) { line(w, "Deleted %s", r.Path) })
	})
	return group("record", "Save the screen as WebM", start, stop, list, remove)
}

func recordedTime(r apitype.Recording) time.Duration {
	return time.Duration(r.Seconds * float64(time.Second)).Round(time.Second / 10)
}
