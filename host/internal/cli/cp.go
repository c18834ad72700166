package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
)

func (a *app) cpCommand() *cobra.Command {
	return &cobra.Command{Use: "cp SOURCE DESTINATION", Short: "Copy files and folders to or from a computer", Args: cobra.ExactArgs(2),
		Long: "Copy as `docker cp` does. One side is COMPUTER:PATH, or :PATH for the default computer; a relative PATH starts at /workspace.\n" +
			"A source that ends in /. stands for its contents, and - for a tar on standard input or output.",
		Example: `  computer-mcp cp report.csv dev:
  computer-mcp cp dev:results ./results
  tar -c src | computer-mcp cp - dev:/tmp`,
		RunE: a.withDaemon(func(ctx context.Context, c *client.Client, args []string) error {
			fromName, from, out := remotePath(args[0])
			toName, to, in := remotePath(args[1])
			if in == out || args[0] == "" || args[1] == "" {
				return wrongUsage("one side must be in a computer and the other on this machine", "Write the first as COMPUTER:PATH. Put ./ before a local name that has a colon.")
			}
			m := c.Computer(cmp.Or(fromName, toName, a.name))
			var copied apitype.Copied
			var err error
			switch {
			case out && to == "-":
				return a.printArchive(ctx, m, from)
			case out:
				copied, err = m.CopyOut(ctx, from, to)
			case from == "-":
				copied, err = m.Unpack(ctx, os.Stdin, to)
			default:
				copied, err = m.CopyIn(ctx, from, to)
			}
			if err != nil {
				return err
			}
			if copied.Skipped > 0 {
				note("Skipped %d special files or links that point out of the copy, such as: %s", copied.Skipped, strings.Join(copied.SkippedNames, ", "))
			}
			if a.json {
				return printJSON(copied)
			}
			note("Copied %s to %s", units.HumanSize(float64(copied.Bytes)), copied.Path)
			return nil
		})}
}

// remotePath splits COMPUTER:PATH. Anything else is a local path, which comes back as it is.
func remotePath(arg string) (computer, path string, remote bool) {
	computer, path, remote = strings.Cut(arg, ":")
	if !remote || strings.ContainsAny(computer, `/\`) || strings.HasPrefix(computer, ".") || filepath.VolumeName(arg) != "" {
		return "", arg, false
	}
	return computer, path, true
}

func (a *app) printArchive(ctx context.Context, m *client.Computer, path string) error {
	if a.json || isTerminal(os.Stdout) {
		return wrongUsage("- writes a tar archive, which suits neither a terminal nor --json", "Pipe it into tar, or name a destination.")
	}
	tar, err := m.Pack(ctx, path)
	if err != nil {
		return err
	}
	defer tar.Close()
	_, err = io.Copy(os.Stdout, tar)
	return err
}
