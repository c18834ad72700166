package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// Snapshots lists the computer's snapshots, newest first.
func (m *Computer) Snapshots(ctx context.Context) ([]apitype.Snapshot, error) {
	return send[[]apitype.Snapshot](ctx, m.client, http.MethodGet, m.path+"/snapshots", nil)
}

// Snapshot copies the computer's files. An empty label gets a numbered one.
func (m *Computer) Snapshot(ctx context.Context, label string) (apitype.Snapshot, error) {
	return send[apitype.Snapshot](ctx, m.client, http.MethodPost, m.path+"/snapshots", apitype.NewSnapshot{Label: label})
}

// RestoreSnapshot keeps the present files as a snapshot, and goes back to the one that is named, or else to the newest that was made by hand.
func (m *Computer) RestoreSnapshot(ctx context.Context, label string) (apitype.RolledBack, error) {
	return send[apitype.RolledBack](ctx, m.client, http.MethodPost, m.path+"/snapshots/restore", apitype.Rollback{Snapshot: label})
}

// DeleteSnapshot removes a snapshot.
func (m *Computer) DeleteSnapshot(ctx context.Context, label string) (apitype.Snapshot, error) {
	return send[apitype.Snapshot](ctx, m.client, http.MethodDelete, m.path+"/snapshots/"+url.PathEscape(label), nil)
}

// Fork makes a new computer with this one's files, settings and skills.
func (m *Computer) Fork(ctx context.Context, fork apitype.NewFork) (apitype.Computer, error) {
	return m.describe(ctx, http.MethodPost, "/fork", fork)
}
