package display

import (
	"context"
	"net"
	"os/exec"
	goruntime "runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime/container"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// farewell is how long an agent gets to close its browser, end its jobs and give back the clipboard.
const farewell = 10 * time.Second

var errNotLinux = fault.New(fault.Unavailable, "only a Linux desktop can be used as a computer").Try("Leave out --runtime display, to use a container.")

// agent is one run of the agent.
type agent struct {
	cmd     *exec.Cmd
	conn    net.Conn
	dialled atomic.Bool
	ended   chan struct{}
}

// command prepares the agent with only what a desktop program needs of the owner's environment.
func command(ctx context.Context, role wire.Role, display string, env map[string]string) (*exec.Cmd, error) {
	if goruntime.GOOS != "linux" {
		return nil, errNotLinux
	}
	path, err := container.AgentPath(goruntime.GOARCH)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, string(role))
	cmd.Env = []string{"DISPLAY=" + display}
	for _, name := range slices.Concat(runtime.SessionEnv, []string{"PATH", "HOME", "XDG_RUNTIME_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"}) {
		if value, ok := env[name]; ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd, nil
}

func start(cmd *exec.Cmd) (*agent, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer ours.Close()
	defer theirs.Close()
	a := &agent{cmd: cmd, ended: make(chan struct{})}
	if a.conn, err = net.FileConn(ours); err != nil {
		return nil, err
	}
	cmd.Stdin = theirs
	if err := cmd.Start(); err != nil {
		_ = a.conn.Close()
		return nil, err
	}
	go func() {
		defer close(a.ended)
		_ = cmd.Wait() // Inspect reads the state.
	}()
	return a, nil
}

// stop ends the link, which ends the agent.
func (a *agent) stop() {
	_ = a.conn.Close()
	select {
	case <-a.ended:
	case <-time.After(farewell):
		_ = a.cmd.Process.Kill()
		<-a.ended
	}
}
