package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Allow lets agents act for a while, or trusts one connection.
func (m *Computer) Allow(ctx context.Context, window apitype.Allow) (apitype.Consent, error) {
	return send[apitype.Consent](ctx, m.client, http.MethodPost, m.path+"/allow", window)
}

// Deny halts all agent input until the next Allow. Given a connection, it only takes back that connection's own window.
func (m *Computer) Deny(ctx context.Context, connection string) (apitype.Consent, error) {
	return send[apitype.Consent](ctx, m.client, http.MethodPost, m.path+"/deny?connection="+url.QueryEscape(connection), nil)
}
