package client

import (
	"context"
	"net/http"
	"net/url"
	"path/filepath"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Up creates or starts the copy of a git worktree, and returns when its application answers. Dir may be relative.
func (c *Client) Up(ctx context.Context, asked apitype.Up) (_ apitype.UpResult, err error) {
	if asked.Dir, err = filepath.Abs(asked.Dir); err != nil {
		return apitype.UpResult{}, err
	}
	asked.Shell = Shell()
	return send[apitype.UpResult](ctx, c, http.MethodPost, "/v1/copies", asked)
}

// FindCopy describes the copy of the worktree that holds dir, or that was there before it was removed.
func (c *Client) FindCopy(ctx context.Context, dir, tag string) (_ apitype.Computer, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return apitype.Computer{}, err
	}
	return send[apitype.Computer](ctx, c, http.MethodGet, "/v1/copies?"+url.Values{"dir": {dir}, "tag": {tag}}.Encode(), nil)
}
