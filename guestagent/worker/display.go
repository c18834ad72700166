package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/desktop"
	"github.com/computer-mcp/computer-mcp/guestagent/guard"
	"github.com/computer-mcp/computer-mcp/guestagent/input"
	"github.com/computer-mcp/computer-mcp/guestagent/keeper"
	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/screen"
	"github.com/computer-mcp/computer-mcp/guestagent/window"
	"github.com/computer-mcp/computer-mcp/guestagent/x11"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// RunOnDisplay is wire.RoleDisplay. It returns when its one link ends, or the display does.
func RunOnDisplay(ctx context.Context) error {
	conn, err := net.FileConn(os.Stdin)
	if err != nil {
		return err
	}
	home, err := os.Getwd()
	if err != nil {
		return err
	}
	text, err := os.ReadFile(wire.DisplayFile)
	var settings wire.DisplaySettings
	if err := errors.Join(err, json.Unmarshal(text, &settings)); err != nil {
		return err
	}
	x, err := x11.Dial("")
	if err != nil {
		return err
	}
	defer x.Close()
	d, err := desktop.Open(x)
	if err != nil {
		return err
	}
	k, err := keeper.Start()
	if err != nil {
		return err
	}
	w := &worker{
		mux: link.NewMux(), desktop: d, display: &settings,
		home: home, workspace: filepath.Join(home, wire.DisplayWorkspace), logs: logs.Dir(filepath.Join(home, wire.DisplayLogs)),
	}
	w.mux.Unserved = w.unserved
	g := guard.Install(d, settings, k)
	wire.WatchCorners.Handle(w.mux, g.WatchCorners)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := w.wire(ctx); err != nil {
		return err
	}
	go func() {
		defer stop()
		log.Printf("ending: %s", w.awaitChange(ctx, k))
	}()
	err = w.mux.Serve(ctx, conn)
	stop()
	w.running.Wait()
	if d.Release() == nil && g.Rest() != nil {
		err = errors.Join(err, input.ReturnKeys(x))
	}
	return err
}

// awaitChange returns when this agent cannot go on. The next call starts one that fits the display as it is then.
func (w *worker) awaitChange(ctx context.Context, k *keeper.Client) string {
	for x := w.desktop.X; ; {
		select {
		case <-ctx.Done():
			return "it was stopped, or its link ended"
		case <-x.Done():
			return errDisplayEnded.Error()
		case <-k.Ended:
			return "the clipboard's keeper has ended"
		case <-time.After(time.Second / 4):
		}
		root, _ := xproto.GetGeometry(x.Conn, xproto.Drawable(x.Root)).Reply()
		if root != nil && (wire.Size{Width: int(root.Width), Height: int(root.Height)}) != w.desktop.Screen.View.Screen {
			return "the screen has changed its size"
		}
	}
}

// off returns the refusal of a group of tools, or nil if it is on. In a container all are.
func (w *worker) off(group string) error {
	if w.display == nil || w.display.Serves(group) {
		return nil
	}
	return wire.Off(group, w.display.Computer)
}

// browserEnv keeps what Chromium writes besides its profile, such as caches and certificates, out of the owner's home.
func (w *worker) browserEnv() []string {
	if w.display == nil {
		return nil
	}
	return []string{
		"XAUTHORITY=" + cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority")),
		"HOME=" + w.home, "XDG_CONFIG_HOME=" + filepath.Join(w.home, ".config"), "XDG_DATA_HOME=" + filepath.Join(w.home, ".local/share"),
	}
}

// unserved explains a method that was left out.
func (w *worker) unserved(method string) error {
	switch capability, _, _ := strings.Cut(method, "."); capability {
	case "files":
		return w.off(wire.FileTools)
	case "browser":
		return w.off(wire.BrowserTools)
	case "exec", "run", "shell", "terminal", "logs":
		return w.off(wire.TerminalTools)
	}
	return nil
}

// Probe is wire.RoleProbe.
func Probe() error { return json.NewEncoder(os.Stdout).Encode(probe(os.Getenv("DISPLAY"))) }

func probe(name string) wire.Probe {
	problem := func(fix, format string, args ...any) wire.Probe {
		return wire.Probe{Problem: fault.New(fault.Unavailable, format, args...).Try("%s", fix)}
	}
	x, err := x11.Dial(name)
	switch {
	case err != nil && strings.Contains(err.Error(), "extension"):
		return problem("Start the X server with the extensions XTEST, XFIXES, DAMAGE and X-Resource.", "the display %s cannot be used: %v", name, err)
	case err != nil:
		return problem("Run this from a terminal on that desktop, which has its DISPLAY and XAUTHORITY, or name another with --display.",
			"the display %s does not answer: %s", name, strings.Trim(err.Error(), "\x00\n"))
	}
	defer x.Close()
	const wayland = "XWAYLAND"
	if reply, _ := xproto.QueryExtension(x.Conn, uint16(len(wayland)), wayland).Reply(); reply != nil && reply.Present {
		return wire.Probe{Problem: wire.OnWayland()}
	}
	if window.Manager(x) == 0 {
		return problem("Start one on it, such as openbox.", "the display %s has no window manager", name)
	}
	root := xproto.Setup(x.Conn).DefaultScreen(x.Conn)
	return wire.Probe{Screen: wire.Size{Width: int(root.WidthInPixels), Height: int(root.HeightInPixels)}, Monitors: max(1, len(screen.Monitors()))}
}
