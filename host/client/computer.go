package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
)

// Computer is a handle on one computer.
type Computer struct {
	client *Client
	// path is the computer's part of the API.
	path string
}

// Computer returns the computer with this name or id; for "", the one chosen by `use`, or the only one.
func (c *Client) Computer(name string) *Computer {
	return &Computer{client: c, path: "/v1/computers/" + url.PathEscape(cmp.Or(name, apitype.Default))}
}

// Computers lists the computers.
func (c *Client) Computers(ctx context.Context) ([]apitype.Computer, error) {
	return send[[]apitype.Computer](ctx, c, http.MethodGet, "/v1/computers", nil)
}

// Shell returns the variables of this process that choose an engine and a base image.
func Shell() apitype.Shell {
	env := map[string]string{}
	for _, name := range runtime.CallerEnv {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	return apitype.Shell{Env: env}
}

// Create makes a computer, without starting it.
func (c *Client) Create(ctx context.Context, name string, settings apitype.Change) (apitype.Computer, error) {
	return send[apitype.Computer](ctx, c, http.MethodPost, "/v1/computers", apitype.NewComputer{Name: name, Change: settings, Shell: Shell()})
}

func (m *Computer) describe(ctx context.Context, method, path string, in any) (apitype.Computer, error) {
	return send[apitype.Computer](ctx, m.client, method, m.path+path, in)
}

// Status describes the computer.
func (m *Computer) Status(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodGet, "", nil)
}

// Start returns when the desktop takes input. The first start builds the image.
func (m *Computer) Start(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPost, "/start", Shell())
}

// Stop ends the computer's programs and keeps its files.
func (m *Computer) Stop(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPost, "/stop", nil)
}

// Restart is Stop, then Start.
func (m *Computer) Restart(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPost, "/restart", Shell())
}

// Configure changes settings. A change of image loses what is outside the home folder, and is refused unless replaceImage is set.
func (m *Computer) Configure(ctx context.Context, change apitype.Change, replaceImage bool) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPatch, "", apitype.Reconfigure{Change: change, Shell: Shell(), ReplaceImage: replaceImage})
}

// Use makes this the default computer.
func (m *Computer) Use(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPost, "/use", nil)
}

// Delete removes the computer with its files and connections.
func (m *Computer) Delete(ctx context.Context) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodDelete, "", nil)
}

// Call runs a tool. Its arguments are nil, a json.RawMessage, or any value that encodes as a JSON object.
// A tool's own failure is in the result: see apitype.ToolResult.Err.
func (m *Computer) Call(ctx context.Context, tool string, arguments any) (apitype.ToolResult, error) {
	return m.call(ctx, tool, arguments, false)
}

// TakeAndCall is Call after stopping whoever has control. The owner then keeps it as an agent would.
func (m *Computer) TakeAndCall(ctx context.Context, tool string, arguments any) (apitype.ToolResult, error) {
	return m.call(ctx, tool, arguments, true)
}

func (m *Computer) call(ctx context.Context, tool string, arguments any, take bool) (apitype.ToolResult, error) {
	if text, ok := arguments.(json.RawMessage); ok {
		arguments = bytes.NewReader(text)
	}
	return send[apitype.ToolResult](ctx, m.client, http.MethodPost, fmt.Sprintf("%s/tools/%s?take=%t", m.path, url.PathEscape(tool), take), arguments)
}
