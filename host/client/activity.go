package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

func activityQuery(f apitype.ActivityFilter) string {
	query := url.Values{
		"search": {f.Search}, "actor": {f.Actor}, "tool": {f.Tool}, "outcome": {f.Outcome}, "task": {f.Task},
		"acting": {strconv.FormatBool(f.Acting)}, "before": {fmt.Sprint(f.Before)}, "after": {fmt.Sprint(f.After)},
	}
	if !f.Since.IsZero() {
		query.Set("since", f.Since.Format(time.RFC3339Nano))
	}
	return query.Encode()
}

// Activity returns the computer's latest calls that pass the filter, newest first.
func (m *Computer) Activity(ctx context.Context, f apitype.ActivityFilter, limit int) ([]apitype.Activity, error) {
	return send[[]apitype.Activity](ctx, m.client, http.MethodGet, fmt.Sprintf("%s/activity?limit=%d&%s", m.path, limit, activityQuery(f)), nil)
}

// ExportActivity writes all the computer's calls that pass the filter, oldest first, as csv or jsonl.
func (m *Computer) ExportActivity(ctx context.Context, f apitype.ActivityFilter, format string, w io.Writer) error {
	response, err := m.client.request(ctx, http.MethodGet, fmt.Sprintf("%s/activity/export?format=%s&%s", m.path, url.QueryEscape(format), activityQuery(f)), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(w, response.Body)
	return err
}

// VerifyActivity checks the whole audit log for edited and missing rows. If kept is not empty,
// it is the Head of an earlier check, which the log must still contain.
func (c *Client) VerifyActivity(ctx context.Context, kept string) (apitype.Verification, error) {
	return send[apitype.Verification](ctx, c, http.MethodGet, "/v1/activity/verification?hash="+url.QueryEscape(kept), nil)
}

// Retain changes the parts of the audit log's retention that are not zero, and returns all of it.
func (c *Client) Retain(ctx context.Context, r apitype.Retention) (apitype.Retention, error) {
	return send[apitype.Retention](ctx, c, http.MethodPatch, "/v1/activity/retention", r)
}

// Review judges the actions of the task with this id. Given a task in words, or nothing, it judges agents' latest actions.
func (m *Computer) Review(ctx context.Context, task string) (apitype.ActionReview, error) {
	return send[apitype.ActionReview](ctx, m.client, http.MethodGet, m.path+"/review?task="+url.QueryEscape(task), nil)
}
