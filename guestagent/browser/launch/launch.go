// Package launch is what runs when something in the computer starts chromium or xdg-open. It asks the worker to
// show the page in the one browser that the tools can see, rather than starting a second that they cannot.
package launch

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

// show asks for addresses to be opened.
const show link.Method[[]string, link.None] = "browser.show"

// socket is where the worker of this user and display listens.
func socket() string {
	display, _, _ := strings.Cut(os.Getenv("DISPLAY"), ".")
	dir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
	return filepath.Join(dir, "computer-browser"+display)
}

// Serve answers launchers until ctx ends.
func Serve(ctx context.Context, open func(ctx context.Context, addresses ...string) error) error {
	if err := os.MkdirAll(filepath.Dir(socket()), 0o700); err != nil {
		return err
	}
	_ = os.Remove(socket()) // An earlier worker's.
	listener, err := net.Listen("unix", socket())
	if err != nil {
		return fmt.Errorf("listen for browser launchers: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	mux := link.NewMux()
	show.Handle(mux, func(ctx context.Context, addresses []string) (link.None, error) {
		return link.None{}, open(ctx, addresses...)
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() { _ = mux.Serve(ctx, conn) }() // The launcher reports its own failure.
		}
	}()
	return nil
}

// Handles reports whether a program of this name is a launcher.
func Handles(name string) bool {
	return slices.Contains([]string{"chromium", "xdg-open", "x-www-browser", "sensible-browser"}, name)
}

// Main runs the launcher of this name and returns its exit status.
func Main(name string, args []string) int {
	var err error
	if program := passThrough(name, args); program != "" {
		err = syscall.Exec(program, append([]string{program}, args...), os.Environ())
	} else {
		err = ask(Addresses(args))
	}
	if err != nil {
		f := fault.From(err)
		fmt.Fprintf(os.Stderr, "%s: %s\n%s\n", name, f.Message, f.Hint)
		return 1
	}
	return 0
}

// passThrough names the real program for a call that is not about the visible browser.
func passThrough(name string, args []string) string {
	if name == "xdg-open" {
		if len(args) == 1 && (strings.HasPrefix(args[0], "http://") || strings.HasPrefix(args[0], "https://")) {
			return ""
		}
		return "/usr/bin/xdg-open" // It picks the application, and comes back here for what the browser shows.
	}
	own := []string{"--user-data-dir", "--temp-profile", "--headless", "--remote-debugging-pipe", "--version", "--product-version", "--help", "-h"}
	for _, arg := range args {
		if flag, _, _ := strings.Cut(arg, "="); slices.Contains(own, flag) {
			return "/usr/bin/chromium"
		}
	}
	return ""
}

// Addresses picks the pages out of a browser's arguments. A file is made absolute, as the worker is elsewhere.
func Addresses(args []string) (addresses []string) {
	for _, arg := range args {
		arg = strings.TrimPrefix(arg, "--app=")
		if arg == "" || strings.HasPrefix(arg, "-") {
			continue
		}
		if _, err := os.Stat(arg); err == nil {
			if path, err := filepath.Abs(arg); err == nil {
				arg = (&url.URL{Scheme: "file", Path: path}).String()
			}
		}
		addresses = append(addresses, arg)
	}
	return addresses
}

func ask(addresses []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), limits.Call)
	defer cancel()
	conn, err := net.Dial("unix", socket())
	if err != nil {
		return fault.New(fault.Unavailable, "no desktop of this user answers on the display %q", os.Getenv("DISPLAY")).
			Try("Run it as the desktop user, or pass --headless or --user-data-dir for a browser of your own.")
	}
	defer conn.Close()
	client, err := link.Dial(ctx, conn, "/", nil)
	if err != nil {
		return err
	}
	_, err = show.Call(ctx, client, addresses)
	return err
}
