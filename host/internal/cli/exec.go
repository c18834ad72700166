package cli

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/client"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func (a *app) execCommand() *cobra.Command {
	command := &cobra.Command{Use: "exec [flags] -- COMMAND [ARG...]", Short: "Run a program in the computer", Args: cobra.MinimumNArgs(1),
		Long: "Run a program in the computer, and exit with its status. It needs no lease.\n" +
			"Ctrl-C is passed on; a second one stops the program by force.\nWith --json it prints exitCode, stdout and stderr when the program has ended.",
		Example: `  computer-mcp exec -- ls -l
  computer-mcp exec -it -- bash
  computer-mcp exec --root -- dpkg -i /workspace/tool.deb`}
	var p client.Program
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&p.Root, "root", false, "run as root")
	flags.StringVarP(&p.Dir, "workdir", "w", "", "the `folder` to start in (default /workspace)")
	env := flags.StringArrayP("env", "e", nil, "set `NAME=VALUE`, or pass on NAME from this shell")
	tty := flags.BoolP("tty", "t", false, "give the program a terminal")
	interactive := flags.BoolP("interactive", "i", false, "pass on standard input (the default with -t, a pipe or a file; -i=false leaves it unread)")
	command.RunE = a.withComputer(func(ctx context.Context, m *client.Computer, args []string) error {
		p.Command, p.Env = args, variables(*env)
		if *interactive || !flags.Changed("interactive") && (*tty || !isTerminal(os.Stdin)) {
			p.Stdin = os.Stdin
		}
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		p.Signals = forwardSignals(cancel)
		if *tty {
			defer useTerminal(ctx, &p)()
		}
		code, err := a.runProgram(ctx, m, p)
		if err != nil || code == 0 {
			return err
		}
		// Only the low byte of a status survives, and a failure must not become 0.
		return exitStatus(max(1, code&0xff))
	})
	return command
}

func (a *app) runProgram(ctx context.Context, m *client.Computer, p client.Program) (int, error) {
	if a.json {
		var stdout, stderr boundedBuffer
		p.Stdout, p.Stderr = &stdout, &stderr
		code, err := m.Exec(ctx, p)
		if err != nil {
			return 0, err
		}
		return code, printJSON(map[string]any{"exitCode": code, "stdout": stdout.text.String(), "stderr": stderr.text.String(), "truncated": stdout.cut || stderr.cut})
	}
	p.Stdout, p.Stderr = os.Stdout, os.Stderr
	// Only -t lets a guest drive the terminal. Pipes and files get the exact bytes.
	for _, w := range []*io.Writer{&p.Stdout, &p.Stderr} {
		if p.Terminal == nil && isTerminal((*w).(*os.File)) {
			whole := transform.NewWriter(plainWriter{*w}, unicode.UTF8.NewDecoder())
			defer whole.Close()
			*w = whole
		}
	}
	return m.Exec(ctx, p)
}

func variables(given []string) (env []string) {
	for _, v := range given {
		if strings.Contains(v, "=") {
			env = append(env, v)
		} else if value, set := os.LookupEnv(v); set {
			env = append(env, v+"="+value)
		}
	}
	return env
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// forwardSignals passes on the first signal, and gives up at the second.
func forwardSignals(giveUp func()) <-chan string {
	names := map[os.Signal]string{syscall.SIGINT: "SIGINT", syscall.SIGTERM: "SIGTERM", syscall.SIGHUP: "SIGHUP", syscall.SIGQUIT: "SIGQUIT"}
	caught, forwarded := make(chan os.Signal, 2), make(chan string, 1)
	for s := range names {
		if !signal.Ignored(s) { // As under nohup.
			signal.Notify(caught, s)
		}
	}
	go func() {
		forwarded <- names[<-caught]
		<-caught
		giveUp()
	}()
	return forwarded
}

// useTerminal gives the program a PTY that follows this terminal, and returns what restores this one.
func useTerminal(ctx context.Context, p *client.Program) (restore func()) {
	measure := func() apitype.TerminalSize {
		cols, rows, _ := term.GetSize(int(os.Stdout.Fd())) // Zero gives the usual size.
		return apitype.TerminalSize{Cols: uint16(max(0, cols)), Rows: uint16(max(0, rows))}
	}
	first, resizes := measure(), make(chan apitype.TerminalSize)
	p.Terminal, p.Resizes = &first, resizes
	// Windows has no signal for a resize.
	go func() {
		for last := first; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if now := measure(); now != last {
				resizes <- now
				last = now
			}
		}
	}()
	if p.Stdin != nil {
		if state, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
			return func() { _ = term.Restore(int(os.Stdin.Fd()), state) }
		}
	}
	return func() {}
}

// boundedBuffer keeps the start of what is written.
type boundedBuffer struct {
	text bytes.Buffer
	cut  bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	room := limits.ExecJSONBytes - b.text.Len()
	b.text.Write(p[:min(len(p), room)])
	b.cut = b.cut || len(p) > room
	return len(p), nil
}

func wrongUsage(cause, next string) error {
	return usageError{fault.New(fault.InvalidArgument, "%s", cause).Try("%s", next)}
}
