package shell

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const termVariable = "TERM=xterm-256color"

// startOnPTY starts cmd with a new terminal, whose output is drained into w. The drain's file takes input too.
func startOnPTY(cmd *exec.Cmd, size wire.TerminalSize, w io.Writer) (*process, *drain, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("open a terminal: %w", err)
	}
	defer blocking.Close()
	// The library's file is blocking, so neither a deadline nor Close would end a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		_ = tty.Close()
		return nil, nil, fmt.Errorf("open a terminal: %w", err)
	}
	_ = unix.SetNonblock(fd, true)
	master := os.NewFile(uintptr(fd), "pty")
	resize(master, size)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	cmd.SysProcAttr.Setctty = true
	p, err := start(cmd)
	return p, newDrain(master, w), err
}

// resize does nothing to a file that is no terminal, or is closed.
func resize(master *os.File, size wire.TerminalSize) {
	_ = control(master, func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: cmp.Or(size.Cols, 80), Row: cmp.Or(size.Rows, 24)})
	})
}
