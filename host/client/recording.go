package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
)

// StartRecording records the screen as WebM on the host, and returns once the first frame is saved.
func (m *Computer) StartRecording(ctx context.Context) (apitype.Recording, error) {
	return send[apitype.Recording](ctx, m.client, http.MethodPost, m.path+"/recordings/start", nil)
}

// StopRecording ends the recording. If it has ended by itself, EndedBy says why.
func (m *Computer) StopRecording(ctx context.Context) (apitype.Recording, error) {
	return send[apitype.Recording](ctx, m.client, http.MethodPost, m.path+"/recordings/stop", nil)
}

// Recordings lists the recordings, newest first.
func (m *Computer) Recordings(ctx context.Context) ([]apitype.Recording, error) {
	return send[[]apitype.Recording](ctx, m.client, http.MethodGet, m.path+"/recordings", nil)
}

// SaveRecording writes a recording's file to w.
func (m *Computer) SaveRecording(ctx context.Context, id string, w io.Writer) error {
	response, err := m.client.request(ctx, http.MethodGet, m.path+"/recordings/"+url.PathEscape(id), nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(w, response.Body)
	return err
}

// DeleteRecording removes a recording that has ended.
func (m *Computer) DeleteRecording(ctx context.Context, id string) (apitype.Recording, error) {
	return send[apitype.Recording](ctx, m.client, http.MethodDelete, m.path+"/recordings/"+url.PathEscape(id), nil)
}
