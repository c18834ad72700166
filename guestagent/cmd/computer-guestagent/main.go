// Command computer-guestagent runs inside a computer. Its first argument says in which role.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/computer-mcp/computer-mcp/guestagent/attach"
	"github.com/computer-mcp/computer-mcp/guestagent/browser/launch"
	"github.com/computer-mcp/computer-mcp/guestagent/keeper"
	"github.com/computer-mcp/computer-mcp/guestagent/shell"
	"github.com/computer-mcp/computer-mcp/guestagent/stills"
	"github.com/computer-mcp/computer-mcp/guestagent/supervisor"
	"github.com/computer-mcp/computer-mcp/guestagent/tunnel"
	"github.com/computer-mcp/computer-mcp/guestagent/volume"
	"github.com/computer-mcp/computer-mcp/guestagent/worker"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

var errUsage = errors.New("this program runs inside a computer, where computer-mcp starts it; run computer-mcp instead")

func main() {
	if name := filepath.Base(os.Args[0]); launch.Handles(name) {
		os.Exit(launch.Main(name, os.Args[1:]))
	}
	if err := run(os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 3 && args[0] == tunnel.RoleConnect {
		return tunnel.Connect(args[1], args[2])
	}
	if len(args) != 1 {
		return errUsage
	}
	role := wire.Role(args[0])
	if role == wire.RoleAttach {
		return attach.Relay(supervisor.Socket)
	}
	if role == keeper.Role {
		// It answers an agent that may have died, and its work begins just then.
		signal.Ignore(syscall.SIGPIPE)
		return keeper.Run(os.Stdin, os.Stdout)
	}
	if role == wire.RoleProbe {
		return worker.Probe()
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	switch role {
	case wire.RoleSupervise:
		return supervisor.Run(ctx)
	case supervisor.RoleWorker:
		errands, err := supervisor.InheritErrands()
		if err != nil {
			return err
		}
		listener, err := supervisor.BecomeWorker()
		if err != nil {
			return err
		}
		return worker.Run(ctx, listener, worker.Network(errands, supervisor.Proxied()))
	case wire.RoleDisplay:
		return worker.RunOnDisplay(ctx)
	case wire.RoleVolume:
		return attach.Serve(ctx, volume.Mux())
	case wire.RoleAdmin:
		supervisor.BecomeAdmin()
		mux := link.NewMux()
		shell.HandleExec(mux, wire.Workspace)
		stills.Handle(mux)
		return attach.Serve(ctx, mux)
	case stills.Role:
		return stills.Main()
	}
	return errUsage
}
