package container

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/docker/docker/pkg/stdcopy"
	"pgregory.net/rapid"
)

func TestExecConnYieldsExactlyStandardOutput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var framed, want bytes.Buffer
		for _, chunk := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "chunks") {
			if rapid.Bool().Draw(t, "stderr") {
				_, _ = stdcopy.NewStdWriter(&framed, stdcopy.Stderr).Write(chunk)
			} else {
				_, _ = stdcopy.NewStdWriter(&framed, stdcopy.Stdout).Write(chunk)
				want.Write(chunk)
			}
		}
		got, _ := io.ReadAll(&execConn{frames: bufio.NewReader(iotest.HalfReader(&framed))})
		if !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("got %x, want %x", got, want.Bytes())
		}
	})
}

func TestExecConnBoundsAndReportsTheAgentsComplaint(t *testing.T) {
	var framed bytes.Buffer
	_, _ = io.WriteString(stdcopy.NewStdWriter(&framed, stdcopy.Stderr), strings.Repeat("x", 1<<20)+"\x1b[2J no worker")
	_, err := io.ReadAll(&execConn{frames: bufio.NewReader(&framed)})
	if err == nil || len(err.Error()) > 10<<10 || !strings.Contains(err.Error(), "no worker") || strings.Contains(err.Error(), "\x1b") {
		t.Errorf("got %.100v", err)
	}
}
