// Package client is the Go SDK for computer-mcp. It speaks the owner API, as the CLI does.
// A failure that the daemon reports is an *apitype.Error, with a stable code and a hint.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/catalog"
	"github.com/computer-mcp/computer-mcp/host/internal/launch"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// Options choose a catalog. The zero value is the user's own, as its owner.
type Options struct {
	// Home is the catalog. The default is COMPUTER_MCP_HOME, or ~/.computer-mcp.
	Home string
	// Executable starts the daemon when none runs. The default is computer-mcp on PATH.
	Executable string
	// Token, from a connection's file, limits the client to what that connection may do.
	Token string
	// Progress receives the output of slow steps, such as building an image.
	Progress io.Writer
}

// Client reaches one catalog's daemon, and starts it if need be. It is safe for concurrent use.
type Client struct {
	options Options
	dir     catalog.Dir
	http    *http.Client
}

// New returns a client. It connects at its first call.
func New(o Options) (*Client, error) {
	dir, err := catalog.Find(o.Home)
	if err != nil {
		return nil, err
	}
	o.Executable, o.Progress = cmp.Or(o.Executable, "computer-mcp"), cmp.Or(o.Progress, io.Discard)
	c := &Client{options: o, dir: dir}
	c.http = httpClient(c.dial)
	return c, nil
}

func httpClient(dial func(context.Context, string, string) (net.Conn, error)) *http.Client {
	// A socket is cheap to open, and a kept one may belong to a daemon that has gone.
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true}}
}

func (c *Client) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return launch.Dial(ctx, c.dir, c.options.Executable)
}

func (c *Client) header() http.Header {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, application/x-ndjson"}}
	if c.options.Token != "" {
		h.Set("Authorization", "Bearer "+c.options.Token)
	}
	return h
}

// request sends in, which is nil, an io.Reader or a value for JSON, and returns a response that succeeded.
func (c *Client) request(ctx context.Context, method, path string, in any) (*http.Response, error) {
	body, isStream := in.(io.Reader)
	if in != nil && !isStream {
		text, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(text)
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://localhost"+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = c.header()
	if body, ok := in.(fromShell); ok {
		request.Header.Set(apitype.ShellHeader, body.shell)
	}
	request.Header.Set("TE", "trailers")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, lost(ctx, err)
	}
	if response.StatusCode >= http.StatusBadRequest {
		return nil, refusal(response)
	}
	return response, nil
}

// websocket opens one of the daemon's websockets.
func (c *Client) websocket(ctx context.Context, path string) (*websocket.Conn, error) {
	ws, response, err := (&websocket.Dialer{NetDialContext: c.dial}).DialContext(ctx, "ws://localhost"+path, c.header())
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, refusal(response)
	}
	return ws, lost(ctx, err)
}

func refusal(response *http.Response) error {
	defer response.Body.Close()
	failure := fault.New(fault.Internal, "the daemon answered %s", response.Status).Try("Run `computer-mcp daemon stop`, and try again.")
	_ = json.NewDecoder(response.Body).Decode(failure)
	return failure
}

// lost explains a request that got no whole answer.
func lost(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return failure
	}
	if err == nil || ctx.Err() != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fault.New(fault.OutcomeUnknown, "the request was cut off, so it may or may not have had its effect: %v", err).Try("Look at the present state before you repeat it.")
}

// send makes a request and decodes its answer, passing on the progress of a slow one.
func send[Out any](ctx context.Context, c *Client, method, path string, in any) (out Out, _ error) {
	response, err := c.request(ctx, method, path, in)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	if response.Header.Get("Content-Type") != "application/x-ndjson" {
		err := decoder.Decode(&out)
		return out, lost(ctx, err)
	}
	return next[Out](ctx, c, decoder)
}

// next returns the next result in a stream of apitype.Progress, passing on the output before it.
func next[Out any](ctx context.Context, c *Client, decoder *json.Decoder) (out Out, _ error) {
	for {
		var line apitype.Progress[Out]
		switch err := decoder.Decode(&line); {
		case err != nil:
			return out, lost(ctx, err)
		case line.Error != nil:
			return out, line.Error
		case line.Result != nil:
			return *line.Result, nil
		}
		_, _ = io.WriteString(c.options.Progress, line.Output)
	}
}
