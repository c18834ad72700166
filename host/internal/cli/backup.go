package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (a *app) backupCommand() *cobra.Command {
	command := &cobra.Command{Use: "backup FILE", Short: "Write a computer's files, settings, skills, tasks and history to one file", Args: cobra.ExactArgs(1)}
	force := command.Flags().Bool("force", false, "replace the file if it exists")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		path := args[0]
		if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
			return fault.New(fault.InvalidArgument, "%s is a folder, a link or a device", path).Try("Name a file, such as dev.backup.")
		} else if err == nil && !*force {
			return fault.New(fault.AlreadyExists, "%s already exists", path).Try("Choose another name, or add --force to replace it.")
		}
		var size int64
		if err := writeWhole(path, func(w io.Writer) (err error) {
			size, err = m.Backup(ctx, w)
			return err
		}); err != nil {
			return err
		}
		return a.print(map[string]any{"file": path, "bytes": size}, func(w io.Writer) {
			line(w, "Wrote %s (%s). %s", path, units.BytesSize(float64(size)), held(ctx, m))
			line(w, "It has the browser's logins and is not encrypted. Connections, stored secrets and snapshots are not in it.")
		})
	})
	return command
}

// writeWhole gives the path a private file only if all of it could be had, which atomicwriter does not know of a stream.
func writeWhole(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".partial-")
	if err == nil {
		defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
		err = write(file)
	}
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		if failed.Path = path; file == nil {
			failed.Path = filepath.Dir(path)
		}
	}
	return archive.Explain(err)
}

func (a *app) restoreCommand() *cobra.Command {
	var asked apitype.NewRestore
	command := &cobra.Command{Use: "restore FILE", Short: "Make a new computer from a backup, under --name or the name that it had", Args: cobra.ExactArgs(1)}
	command.Flags().StringVar(&asked.Context, "context", "", "the Docker `context`, as for init")
	command.Flags().BoolVar(&asked.Trust, "trust", false, "keep its network, host ports, certificates, consent setting and image; without this it is offline")
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			return fault.New(fault.InvalidArgument, "%s is a folder", args[0]).Try("Name a file that `computer-mcp backup` wrote.")
		}
		file, err := os.Open(args[0])
		if err != nil {
			return archive.Explain(err)
		}
		defer file.Close()
		asked.Name = a.name
		restored, err := c.Restore(ctx, file, asked)
		if fault.Is(err, fault.AlreadyExists) {
			return fault.From(err).Try("A restore replaces nothing. Add --name NEW, or delete that computer first.")
		}
		if err != nil {
			return err
		}
		return a.print(restored, func(w io.Writer) {
			m := restored.Computer
			line(w, "Restored %s. Its network is %s, and it has no connections or secrets yet.", m.Name, m.NetworkSummary())
			for _, text := range restored.Notes {
				line(w, "%s", text)
			}
			line(w, "Start it with `computer-mcp start --name %s`.", m.Name)
		})
	})
	return command
}
