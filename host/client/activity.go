package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Activity returns the computer's latest calls, newest first.
func (m *Computer) Activity(ctx context.Context, limit int) ([]apitype.Activity, error) {
	return send[[]apitype.Activity](ctx, m.client, http.MethodGet, fmt.Sprintf("%s/activity?limit=%d", m.path, limit), nil)
}
