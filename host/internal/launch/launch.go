// Package launch reaches a catalog's daemon, and starts it when it is not there.
package launch

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

const (
	// Patience is how long a daemon may take to start or to leave.
	Patience = 30 * time.Second
	// Poll is the pause between two tries of a daemon's lock.
	Poll = 5 * time.Millisecond
	// logBytes is the size at which the daemon's log is begun again.
	logBytes = 8 << 20
)

// Running connects to the daemon if there is one.
func Running(ctx context.Context, dir catalog.Dir) (net.Conn, error) {
	if err := dir.CheckSocket(); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", dir.Socket())
}

// Dial connects to the daemon, running `executable daemon run` first if there is none.
func Dial(ctx context.Context, dir catalog.Dir, executable string) (net.Conn, error) {
	if conn, err := Running(ctx, dir); err == nil {
		return conn, nil
	}
	if err := start(ctx, dir, executable); err != nil {
		return nil, err
	}
	return Running(ctx, dir)
}

// Report is how a daemon tells the process that started it that the socket answers, or why it cannot.
func Report(w io.Writer, err error) {
	var failure *fault.Error
	if err != nil {
		failure = fault.From(err)
	}
	_ = json.NewEncoder(w).Encode(failure)
}

func start(ctx context.Context, dir catalog.Dir, executable string) error {
	if err := dir.Create(); err != nil {
		return err
	}
	if info, err := os.Stat(dir.Log()); err == nil && info.Size() > logBytes {
		_ = os.Rename(dir.Log(), dir.Log()+".1")
	}
	log, err := os.OpenFile(dir.Log(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	report, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer report.Close()
	cmd := exec.Command(executable, "daemon", "run")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = string(dir), environment(dir), w, log, detached()
	if err := errors.Join(cmd.Start(), w.Close()); err != nil {
		return fault.New(fault.Unavailable, "cannot start the daemon: %v", err).Try("Install computer-mcp on PATH.")
	}
	go func() { _ = cmd.Wait() }()
	defer context.AfterFunc(ctx, func() { _ = report.Close() })()
	var failure *fault.Error
	if json.NewDecoder(report).Decode(&failure) != nil {
		return errors.Join(context.Cause(ctx), fault.New(fault.Unavailable, "the daemon ended as it started").Try("Read %s.", dir.Log()))
	}
	if failure != nil {
		return failure
	}
	return nil
}

// environment leaves out keys and whatever else the first caller happened to have.
func environment(dir catalog.Dir) []string {
	// An MCP client may give its servers a short PATH or none, and the daemon serves every later command too.
	env := []string{catalog.Variable + "=" + string(dir), "PATH=" + strings.TrimPrefix(os.Getenv("PATH")+systemPath, ":")}
	for _, name := range []string{
		"HOME", "USER", "LOGNAME", "TMPDIR", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "DBUS_SESSION_BUS_ADDRESS",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "SystemRoot", "USERPROFILE", "LOCALAPPDATA", "TEMP",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Gone waits until the daemon that was told to stop has left, or another has taken its place.
func Gone(ctx context.Context, dir catalog.Dir, replaced func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	lock := flock.New(dir.Lock())
	for ; ctx.Err() == nil; time.Sleep(Poll) {
		if free, err := lock.TryLock(); free || err != nil || replaced() {
			return errors.Join(err, lock.Unlock())
		}
	}
	return fault.New(fault.Timeout, "the daemon has not stopped").Try("End the process that `computer-mcp daemon status` names.")
}
