package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Secrets lists the computer's secrets. Nothing returns their values.
func (m *Computer) Secrets(ctx context.Context) ([]apitype.Secret, error) {
	return send[[]apitype.Secret](ctx, m.client, http.MethodGet, m.path+"/secrets", nil)
}

// SetSecret stores a secret, in place of any of its name.
func (m *Computer) SetSecret(ctx context.Context, name string, secret apitype.NewSecret) (apitype.Secret, error) {
	return send[apitype.Secret](ctx, m.client, http.MethodPut, m.path+"/secrets/"+url.PathEscape(name), secret)
}

// DeleteSecret deletes a secret, and returns those that remain.
func (m *Computer) DeleteSecret(ctx context.Context, name string) ([]apitype.Secret, error) {
	return send[[]apitype.Secret](ctx, m.client, http.MethodDelete, m.path+"/secrets/"+url.PathEscape(name), nil)
}
