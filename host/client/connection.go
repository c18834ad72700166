package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"os"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// CreateConnection makes a grant to the computer. Its token is in the file that the result names.
func (m *Computer) CreateConnection(ctx context.Context, label string, access apitype.Access) (apitype.Connection, error) {
	return send[apitype.Connection](ctx, m.client, http.MethodPost, m.path+"/connections", apitype.NewConnection{Label: label, Access: access})
}

// CreateFleetConnection makes a grant to the copies of a repository, or to listed computers.
func (c *Client) CreateFleetConnection(ctx context.Context, label string, access apitype.Access, scope apitype.Fleet) (apitype.Connection, error) {
	return send[apitype.Connection](ctx, c, http.MethodPost, "/v1/connections", map[string]any{"label": label, "access": access, "fleet": scope})
}

// Connections lists the connections of all computers and fleets, revoked ones included.
func (c *Client) Connections(ctx context.Context) ([]apitype.Connection, error) {
	return send[[]apitype.Connection](ctx, c, http.MethodGet, "/v1/connections", nil)
}

// Connections lists the computer's connections, revoked ones included.
func (m *Computer) Connections(ctx context.Context) ([]apitype.Connection, error) {
	return send[[]apitype.Connection](ctx, m.client, http.MethodGet, m.path+"/connections", nil)
}

func connectionPath(computer, idOrLabel string) string {
	return "/v1/connections/" + url.PathEscape(idOrLabel) + "?computer=" + url.QueryEscape(computer)
}

// Connection finds a connection that is in force, on the named computer or, for "", on any.
func (c *Client) Connection(ctx context.Context, computer, idOrLabel string) (apitype.Connection, error) {
	return send[apitype.Connection](ctx, c, http.MethodGet, connectionPath(computer, idOrLabel), nil)
}

// Revoke ends a connection at once. It is found as by Connection.
func (c *Client) Revoke(ctx context.Context, computer, idOrLabel string) (apitype.Connection, error) {
	return send[apitype.Connection](ctx, c, http.MethodDelete, connectionPath(computer, idOrLabel), nil)
}

// Check tests the connection whose token the client has, and its computer. It takes no lease.
func (c *Client) Check(ctx context.Context) (apitype.Readiness, error) {
	return send[apitype.Readiness](ctx, c, http.MethodGet, "/v1/readiness", nil)
}

// ReadConnection reads a connection's file, whose Home and Token fit Options.
func ReadConnection(path string) (file apitype.ConnectionFile, _ error) {
	const hint = "Give the file that `computer-mcp connection list` shows, or make one with `computer-mcp connection create LABEL --access work`."
	text, err := os.ReadFile(path)
	if err != nil {
		return file, fault.New(fault.NotFound, "cannot read the connection: %v", err).Try(hint)
	}
	if err := json.Unmarshal(text, &file); err != nil || file.Token == "" || file.Home == "" {
		return file, fault.New(fault.InvalidArgument, "%s is not a connection's file", path).Try(hint)
	}
	return file, nil
}
