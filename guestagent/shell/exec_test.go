package shell

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type session struct {
	*testing.T
	stream *link.Stream
	output string
	code   *int
}

func open[Request any](f fixture, channel link.Channel[Request], request Request) *session {
	s, err := channel.Open(f.Context(), f.client, request)
	if err != nil {
		f.Fatal(err)
	}
	return &session{T: f.T, stream: s}
}

func (s *session) send(in wire.ProcessInput) {
	if err := s.stream.Send(in); err != nil {
		s.Fatal(err)
	}
}

func (s *session) enter(text string) { s.send(wire.ProcessInput{Blob: link.Blob{Data: []byte(text)}}) }

func (s *session) receive() wire.ProcessOutput {
	var out wire.ProcessOutput
	if err := s.stream.Recv(&out); err != nil {
		s.Fatalf("%v after %.300q", err, s.output)
	}
	s.output, s.code = s.output+string(out.Data), out.ExitCode
	return out
}

func (s *session) expect(text string) {
	for !strings.Contains(s.output, text) {
		s.receive()
	}
}

func (s *session) exitCode() int {
	for s.code == nil {
		s.receive()
	}
	return *s.code
}

func TestASignalPassesInputThatNobodyReads(t *testing.T) {
	s := open(setUp(t), wire.Exec, wire.ExecRequest{Command: []string{"sleep", "300"}})
	for range wire.InputWindow {
		s.enter(strings.Repeat("x", 128<<10))
	}
	s.send(wire.ProcessInput{Signal: "SIGTERM"})
	if code := s.exitCode(); code != 143 {
		t.Errorf("exit code %d", code)
	}
}

func TestLeavingStopsAnExec(t *testing.T) {
	f := setUp(t)
	s := open(f, wire.Exec, wire.ExecRequest{Command: []string{"sh", "-c", "echo $$ > pid; exec sleep 300"}})
	pid := f.pid()
	_ = s.stream.Close()
	f.await("the program to stop", func() bool { return !alive(pid) })
}

func TestAPTYLosesNoOutputAtExit(t *testing.T) {
	s := open(setUp(t), wire.Exec, wire.ExecRequest{Command: []string{"seq", "30000"}, Terminal: &wire.TerminalSize{}})
	if code := s.exitCode(); code != 0 || strings.Count(s.output, "\r\n") != 30000 {
		t.Errorf("exit code %d after %d lines", code, strings.Count(s.output, "\r\n"))
	}
}

func TestATerminalResizesAndSurvivesItsViewer(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	f := setUp(t)
	request := wire.TerminalRequest{ID: "main", Size: wire.TerminalSize{Cols: 100, Rows: 30}}
	first := open(f, wire.TerminalAttach, request)
	first.enter("kept=$((6*7)); stty size\n")
	first.expect("30 100")
	first.send(wire.ProcessInput{Resize: &wire.TerminalSize{Cols: 90, Rows: 20}})
	first.enter("stty size\n")
	first.expect("20 90")
	_ = first.stream.Close()

	second := open(f, wire.TerminalAttach, request)
	if out := second.receive(); !out.Replay || !strings.Contains(second.output, "20 90") {
		t.Fatalf("the replay is %q", second.output)
	}
	second.enter("echo is$kept; sleep 300 & echo $! > pid\n")
	second.expect("is42")
	pid := f.pid()
	if _, err := wire.TerminalClose.Call(t.Context(), f.client, request); err != nil {
		t.Fatal(err)
	}
	second.exitCode()
	if ids, err := wire.TerminalList.Call(t.Context(), f.client, link.None{}); err != nil || len(ids) != 0 || alive(pid) {
		t.Errorf("after closing: %v, %v; its child lives: %v", ids, err, alive(pid))
	}
}
