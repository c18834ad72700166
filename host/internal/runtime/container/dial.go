package container

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/pkg/stdcopy"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (d *driver) Dial(ctx context.Context, id string, role wire.Role) (net.Conn, error) {
	exec, err := d.api.ContainerExecCreate(ctx, objectName(id), container.ExecOptions{
		Cmd: []string{wire.AgentPath, string(role)}, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	})
	// Docker answers 409 for a stopped container, and some versions of Podman 500.
	if errdefs.IsNotFound(err) || errdefs.IsConflict(err) || err != nil && strings.Contains(err.Error(), "container state improper") {
		return nil, fault.New(fault.NotRunning, "the computer is not running").Try("Run `computer-mcp start`.")
	}
	if err != nil {
		return nil, d.explain("reach the computer", err)
	}
	stream, err := d.api.ContainerExecAttach(ctx, exec.ID, container.ExecAttachOptions{})
	if err != nil {
		return nil, d.explain("reach the computer", err)
	}
	return &execConn{Conn: stream.Conn, frames: bufio.NewReaderSize(stream.Reader, 64<<10)}, nil
}

// execConn reads standard output from the engine's framed stream. Unlike stdcopy it needs no goroutine and pipe,
// which would add a wake-up to every reply.
type execConn struct {
	net.Conn
	frames *bufio.Reader
	// left is what remains of the present frame of standard output.
	left   int64
	stderr tail
}

func (c *execConn) Read(p []byte) (int, error) {
	for c.left == 0 {
		if err := c.nextFrame(); err != nil {
			if complaint := c.stderr.String(); complaint != "" {
				return 0, fmt.Errorf("the agent said %q: %w", complaint, err)
			}
			return 0, err
		}
	}
	n, err := c.frames.Read(p[:min(int64(len(p)), c.left)])
	c.left -= int64(n)
	return n, err
}

func (c *execConn) nextFrame() error {
	var header [8]byte
	if _, err := io.ReadFull(c.frames, header[:]); err != nil {
		return err
	}
	size := int64(binary.BigEndian.Uint32(header[4:]))
	if stdcopy.StdType(header[0]) == stdcopy.Stdout {
		c.left = size
		return nil
	}
	_, err := io.CopyN(&c.stderr, c.frames, size)
	return err
}
