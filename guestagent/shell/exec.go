package shell

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// HandleExec makes mux answer wire.Exec. Programs get this process's user and environment, and start in workspace.
func HandleExec(mux *link.Mux, workspace string) {
	wire.Exec.Handle(mux, func(ctx context.Context, request wire.ExecRequest, s *link.Stream) error {
		if len(request.Command) == 0 {
			return fault.New(fault.InvalidArgument, "no program was named").Try("Give the program and its arguments.")
		}
		if request.Terminal != nil {
			request.Env = append([]string{termVariable}, request.Env...)
		}
		cmd, err := command(workspace, request.Dir, request.Env, request.Command...)
		if err != nil {
			return err
		}
		p, stdin, drains, err := startAttached(cmd, request.Terminal, s)
		// Scripts expect a shell's statuses for a program that is missing or cannot be run.
		for cause, code := range map[fault.Code]int{fault.NotFound: 127, fault.Forbidden: 126} {
			if fault.Is(err, cause) {
				_, _ = fmt.Fprintf(sender{s, true}, "computer-mcp: %v. %s\n", err, fault.From(err).Hint)
				return s.Send(wire.ProcessOutput{ExitCode: &code})
			}
		}
		if err != nil {
			return err
		}
		defer stdin.Close()
		go feed(s, p, stdin, request.Terminal != nil)
		select {
		case <-ctx.Done():
			p.stop(unix.SIGHUP)
			return ctx.Err()
		case <-p.done:
		}
		catchUp(drains...)
		return s.Send(wire.ProcessOutput{ExitCode: &p.code})
	})
}

// startAttached starts cmd with its output sent to s, and returns the file that takes its input.
func startAttached(cmd *exec.Cmd, terminal *wire.TerminalSize, s *link.Stream) (*process, *os.File, []*drain, error) {
	if terminal != nil {
		p, d, err := startOnPTY(cmd, *terminal, sender{s, false})
		if err != nil {
			return nil, nil, nil, err
		}
		return p, d.from, []*drain{d}, nil
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer read.Close()
	cmd.Stdin = read
	p, drains, err := startPiped(cmd, sender{s, false}, sender{s, true})
	if err != nil {
		_ = write.Close()
	}
	return p, write, drains, err
}

type sender struct {
	stream *link.Stream
	stderr bool
}

func (w sender) Write(p []byte) (int, error) {
	return len(p), w.stream.Send(wire.ProcessOutput{Blob: link.Blob{Data: p}, Stderr: w.stderr})
}

// feed applies the caller's messages until the stream ends.
func feed(s *link.Stream, p *process, stdin *os.File, terminal bool) {
	queue := make(chan wire.ProcessInput, wire.InputWindow+1)
	defer close(queue)
	go func() {
		for in := range queue {
			switch {
			case !in.End:
				_, _ = stdin.Write(in.Data) // A program may close its input and carry on.
				_ = s.Send(wire.ProcessOutput{Taken: true})
			case terminal:
				_, _ = stdin.WriteString("\x04\x04") // The first may only finish a line.
			default:
				_ = stdin.Close()
			}
		}
	}()
	for {
		var in wire.ProcessInput
		if s.Recv(&in) != nil {
			return
		}
		switch {
		case in.Resize != nil:
			resize(stdin, *in.Resize)
		case in.Signal != "":
			if !closed(p.done) {
				_ = unix.Kill(-p.pid, unix.SignalNum(in.Signal))
			}
		default:
			queue <- in
		}
	}
}
