// Package container runs computers on anything that speaks the Docker Engine API: Docker itself,
// or the Podman service that it starts when no other engine answers.
package container

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"sync"

	"github.com/docker/docker/client"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// Options say where a driver may keep a socket, and whose environment its programs get.
type Options struct {
	// SocketDir is a private folder with a short path.
	SocketDir string
	Caller    runtime.Caller
}

type driver struct {
	engine runtime.Engine
	caller runtime.Caller
	api    *client.Client
	// service is nil unless the engine is embedded.
	service *service

	mu    sync.Mutex
	known *facts
}

// Open returns the engine's driver. It contacts nothing until the first call.
func Open(engine runtime.Engine, o Options) (runtime.Runtime, error) {
	d, err := open(engine, o)
	if err != nil {
		return nil, err
	}
	return d, nil
}

func open(engine runtime.Engine, o Options) (*driver, error) {
	d := &driver{engine: engine, caller: o.Caller}
	options := []client.Opt{client.WithAPIVersionNegotiation()}
	through := func(dial func(context.Context) (net.Conn, error)) {
		options = append(options, client.WithHost("unix:///engine"),
			client.WithDialContext(func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) }))
	}
	switch {
	case engine.Kind == Embedded:
		d.service = &service{dir: o.SocketDir, caller: o.Caller}
		through(d.service.dial)
	case strings.HasPrefix(engine.Host, "ssh://"):
		through(func(context.Context) (net.Conn, error) { return dialSSH(engine.Host, o.Caller) })
	default:
		options = append(options, client.WithHost(engine.Host))
	}
	if engine.CertDir != "" {
		file := func(name string) string {
			if path := filepath.Join(engine.CertDir, name); exists(path) {
				return path
			}
			return ""
		}
		options = append(options, client.WithTLSClientConfig(file("ca.pem"), file("cert.pem"), file("key.pem")))
	}
	var err error
	if d.api, err = client.NewClientWithOpts(options...); err != nil {
		return nil, fault.New(fault.InvalidArgument, "the engine %q cannot be used: %v", engine.Host, err).
			Try("Check DOCKER_HOST or the Docker context; an address looks like unix:///var/run/docker.sock.")
	}
	return d, nil
}

func (d *driver) Close() error {
	err := d.api.Close()
	if d.service != nil {
		d.service.stop()
	}
	return err
}

func (d *driver) ping(ctx context.Context) error {
	answer, cancel := context.WithTimeout(ctx, limits.EngineAnswer)
	defer cancel()
	_, err := d.api.Ping(answer)
	if err != nil && ctx.Err() == nil && answer.Err() != nil {
		return d.silent(fmt.Sprintf("no answer came in %v", limits.EngineAnswer))
	}
	return d.explain("reach the engine", err)
}
