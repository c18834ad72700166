package client

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/launch"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// existing returns an owner's client that never starts a daemon, and fails with not_running where there is none.
func (c *Client) existing() *Client {
	return &Client{dir: c.dir, http: httpClient(func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := launch.Running(ctx, c.dir)
		if err != nil {
			return nil, fault.New(fault.NotRunning, "no daemon runs")
		}
		return conn, nil
	})}
}

// Daemon describes the daemon, and does not start one.
func (c *Client) Daemon(ctx context.Context) (apitype.Daemon, error) {
	d, err := send[apitype.Daemon](ctx, c.existing(), http.MethodGet, "/v1/daemon", nil)
	// A daemon that hangs up on this request is on its way out.
	if fault.Is(err, fault.NotRunning) || fault.Is(err, fault.OutcomeUnknown) {
		return apitype.Daemon{Home: string(c.dir)}, nil
	}
	return d, err
}

// StopDaemon ends the daemon and waits until it has gone. Computers run on.
// With ifIdle it fails with a conflict while the daemon has work in progress.
func (c *Client) StopDaemon(ctx context.Context, ifIdle bool) error {
	old, err := send[apitype.Daemon](ctx, c.existing(), http.MethodPost, fmt.Sprintf("/v1/daemon/stop?ifIdle=%t", ifIdle), nil)
	if fault.Is(err, fault.NotRunning) {
		return nil
	}
	if err != nil && !fault.Is(err, fault.OutcomeUnknown) {
		return err
	}
	return launch.Gone(ctx, c.dir, func() bool {
		now, _ := c.Daemon(ctx)
		return now.Running && now.PID != old.PID
	})
}

// ConsoleLink returns a single-use link that signs a browser in and shows the named computer, or the default one for "".
func (c *Client) ConsoleLink(ctx context.Context, name string) (apitype.Link, error) {
	return send[apitype.Link](ctx, c, http.MethodPost, "/v1/console/links?computer="+url.QueryEscape(name), nil)
}
