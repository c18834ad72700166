package cli

import (
	"context"
	"fmt"
	"html"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) openCommand() *cobra.Command {
	command := &cobra.Command{Use: "open", Short: "Open the console in a browser, by a single-use link", Args: cobra.NoArgs}
	printOnly := command.Flags().Bool("print", false, "only print the link")
	command.RunE = a.withDaemon(func(ctx context.Context, c *client.Client, _ []string) error {
		link, err := c.ConsoleLink(ctx, a.name)
		if err != nil {
			return err
		}
		if *printOnly || a.json {
			return a.print(link, func(w io.Writer) { line(w, "%s", link.URL) })
		}
		openInBrowser(link)
		return nil
	})
	return command
}

// openInBrowser also prints the link, since there may be no browser here.
func openInBrowser(link apitype.Link) {
	lead := "Opening the console. If nothing appears, use this link"
	if err := browse(link.URL); err != nil {
		lead = fmt.Sprintf("No browser could be opened (%v). Use this link", err)
	}
	note("%s, which works once in the next %.0f minutes:\n%s", lead, limits.ConsoleLink.Minutes(), link.URL)
}

// browse goes through a private file, because other users can read a command's arguments.
func browse(url string) error {
	dir, err := catalog.Find("")
	if err != nil {
		return err
	}
	page := dir.Path("open.html")
	if err := catalog.WriteFile(page, fmt.Appendf(nil, `<!doctype html><meta http-equiv="refresh" content="0;url=%s">`, html.EscapeString(url))); err != nil {
		return err
	}
	opener := exec.Command("xdg-open", page)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", page)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	default:
		if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY")+os.Getenv("BROWSER") == "" {
			return fmt.Errorf("there is no display")
		}
	}
	// An opener that is still running after a moment has become the browser.
	ended := make(chan error, 1)
	go func() { ended <- opener.Run() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second):
		return nil
	}
}
