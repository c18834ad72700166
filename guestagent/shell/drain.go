package shell

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// lateOutput is how long output may trail a program's exit and still count as its own, as that of `> >(tee log)` does.
const lateOutput = 25 * time.Millisecond

// pipeBytes is the most that a pipe holds. Whatever comes beyond it was written after the exit.
const pipeBytes = 1 << 20

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// drain copies a pipe or a PTY until its last writer has gone, which may be long after the program's exit.
type drain struct {
	from     *os.File
	caughtUp chan struct{}
	ended    chan struct{}
}

// newDrain owns from. Once w fails, it discards.
func newDrain(from *os.File, w io.Writer) *drain {
	d := &drain{from: from, caughtUp: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(d.ended)
		defer from.Close()
		buffer := buffers.Get().(*[64 << 10]byte)
		defer buffers.Put(buffer)
		for catchingUp, left := false, 0; ; {
			n, err := from.Read(buffer[:])
			if n > 0 {
				if _, err := w.Write(buffer[:n]); err != nil {
					w = io.Discard
				}
			}
			if errors.Is(err, os.ErrDeadlineExceeded) {
				_ = from.SetReadDeadline(time.Time{})
				catchingUp, left = true, pipeBytes
			} else if err != nil {
				return
			}
			if left -= n; catchingUp && (left < 0 || !readable(from)) {
				catchingUp = false
				close(d.caughtUp)
			}
		}
	}()
	return d
}

// catchUp returns when all that an exited program wrote has been copied, though its children
// may hold the pipe open and go on writing. It may be called once for a drain.
func catchUp(drains ...*drain) {
	for _, d := range drains {
		_ = d.from.SetReadDeadline(time.Now().Add(lateOutput)) // It fails if the drain has ended.
	}
	for _, d := range drains {
		select {
		case <-d.caughtUp:
		case <-d.ended:
		}
	}
}

// readable reports whether f has data, or its end, to be read now.
func readable(f *os.File) bool {
	var n int
	err := control(f, func(fd int) (err error) {
		n, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return err
	})
	return n > 0 || errors.Is(err, unix.EINTR) && readable(f)
}

// control runs fn on f's descriptor. File.Fd could make it blocking, which disables deadlines.
func control(f *os.File, fn func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var inner error
	err = raw.Control(func(fd uintptr) { inner = fn(int(fd)) })
	return errors.Join(err, inner)
}

// pipeTo returns a file for a program to write to, which is drained into w.
func pipeTo(w io.Writer) (*os.File, *drain, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	return write, newDrain(read, w), nil
}

// startPiped starts cmd with its output drained into the two writers.
func startPiped(cmd *exec.Cmd, stdout, stderr io.Writer) (*process, []*drain, error) {
	outFile, outDrain, err := pipeTo(stdout)
	if err != nil {
		return nil, nil, err
	}
	errFile, errDrain, err := pipeTo(stderr)
	if err != nil {
		return nil, nil, errors.Join(err, outFile.Close())
	}
	cmd.Stdout, cmd.Stderr = outFile, errFile
	p, err := start(cmd)
	return p, []*drain{outDrain, errDrain}, err
}
