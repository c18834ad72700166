package cli

import (
	"context"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/host/internal/bridge"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/launch"
	"github.com/computer-mcp/computer-mcp/host/internal/mcpserver"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// handshakeTime is left to the client's handshake before the bridge turns to the daemon.
const handshakeTime = 50 * time.Millisecond

func connectionFlag(command *cobra.Command) *string {
	path := command.Flags().String("connection", "", "the connection's `file`")
	_ = command.MarkFlagRequired("connection")
	return path
}

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{Use: "mcp --connection FILE", Short: "Serve MCP on standard input and output; an MCP client runs this", Args: cobra.NoArgs}
	path := connectionFlag(command)
	// Signals keep their default: the process ends, and its lease with it.
	command.RunE = func(command *cobra.Command, _ []string) error {
		a.began = true
		ctx := command.Context()
		file, err := client.ReadConnection(*path)
		if err != nil {
			return err
		}
		executable, err := os.Executable()
		if err != nil {
			return err
		}
		daemon := &bridge.Client{Token: file.Token, Dial: func(ctx context.Context) (net.Conn, error) {
			if _, err := connect(ctx, client.Options{Home: file.Home}); err != nil {
				return nil, err
			}
			return launch.Dial(ctx, catalog.Dir(file.Home), executable)
		}}
		// Connecting early shows the owner who is there. If it fails, the first call says why.
		defer time.AfterFunc(handshakeTime, func() { _ = daemon.Connect(ctx) }).Stop()
		return mcpserver.Stdio(ctx, os.Stdin, os.Stdout, tools.Offer{Access: file.Access, Fleet: file.Fleet}, func(ctx context.Context, tool string, arguments []byte) apitype.ToolResult {
			result, err := daemon.Call(ctx, tool, arguments)
			if err != nil {
				return tools.Render(tools.Result{}, err)
			}
			return result
		})
	}
	return command
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check --connection FILE", Short: "Test a connection and its computer, without taking control", Args: cobra.NoArgs}
	path := connectionFlag(command)
	command.RunE = a.local(func(ctx context.Context, _ []string) error {
		ready, err := check(ctx, *path)
		if err == nil {
			return printJSON(ready)
		}
		_ = printJSON(struct {
			Result string `json:"result"`
			*fault.Error
		}{"blocked", fault.From(err)})
		return exitStatus(1)
	})
	return command
}

func check(ctx context.Context, path string) (apitype.Readiness, error) {
	file, err := client.ReadConnection(path)
	if err != nil {
		return apitype.Readiness{}, err
	}
	c, err := connect(ctx, client.Options{Home: file.Home, Token: file.Token})
	if err != nil {
		return apitype.Readiness{}, err
	}
	return c.Check(ctx)
}
