package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (m *Computer) about(route, path string) string {
	return m.path + route + "?path=" + url.QueryEscape(path)
}

// List returns a page of a folder of the workspace. The first has offset 0, and each gives the next.
func (m *Computer) List(ctx context.Context, path string, offset int) (apitype.Listing, error) {
	return send[apitype.Listing](ctx, m.client, http.MethodGet, fmt.Sprintf("%s&offset=%d", m.about("/files", path), offset), nil)
}

// Mkdir makes a folder in the workspace, with its parents.
func (m *Computer) Mkdir(ctx context.Context, path string) error {
	_, err := send[link.None](ctx, m.client, http.MethodPost, m.path+"/files/folder", wire.PathRequest{Path: path})
	return err
}

// Rename moves a file or folder of the workspace to a name that is free.
func (m *Computer) Rename(ctx context.Context, from, to string) error {
	_, err := send[link.None](ctx, m.client, http.MethodPost, m.path+"/files/rename", wire.RenameRequest{From: from, To: to})
	return err
}

// Remove deletes a file of the workspace, or a folder with all in it.
func (m *Computer) Remove(ctx context.Context, path string) error {
	_, err := send[link.None](ctx, m.client, http.MethodDelete, m.about("/files", path), nil)
	return err
}

// Upload writes a file of the workspace, which appears only once it is whole.
func (m *Computer) Upload(ctx context.Context, path string, content io.Reader, overwrite bool) (apitype.Written, error) {
	return send[apitype.Written](ctx, m.client, http.MethodPut, fmt.Sprintf("%s&overwrite=%t", m.about("/files/content", path), overwrite), unclosed(content))
}

// Download reads a file of the workspace, or a folder as zip. The reader gives io.EOF only after all of it.
func (m *Computer) Download(ctx context.Context, path string) (io.ReadCloser, error) {
	return m.fetch(ctx, m.about("/files/content", path))
}

// Pack reads any file or folder of the desktop user as tar. The reader gives io.EOF only after all of it.
func (m *Computer) Pack(ctx context.Context, path string) (io.ReadCloser, error) {
	return m.fetch(ctx, m.about("/archive", path))
}

// Unpack puts a tar's entries into a folder.
func (m *Computer) Unpack(ctx context.Context, tar io.Reader, folder string) (apitype.Copied, error) {
	return send[apitype.Copied](ctx, m.client, http.MethodPut, m.about("/archive", folder), unclosed(tar))
}

// CopyIn copies a local file or folder into the computer, placing it as `docker cp` does.
func (m *Computer) CopyIn(ctx context.Context, local, remote string) (apitype.Copied, error) {
	top := archive.TopName(local)
	read, write := io.Pipe()
	defer read.Close()
	go func() { write.CloseWithError(archive.Pack(write, local, top)) }()
	return send[apitype.Copied](ctx, m.client, http.MethodPut, m.about("/archive", remote)+"&name="+url.QueryEscape(top), read)
}

// CopyOut is CopyIn the other way. Nothing that the computer sends can reach outside of the copy:
// links that point out of it are skipped.
func (m *Computer) CopyOut(ctx context.Context, remote, local string) (apitype.Copied, error) {
	tar, err := m.Pack(ctx, remote)
	if err != nil {
		return apitype.Copied{}, err
	}
	defer tar.Close()
	return archive.Unpack(tar, local, archive.TopName(remote), archive.InnerLinks)
}

// unclosed keeps the HTTP client from closing what is the caller's.
func unclosed(r io.Reader) io.Reader { return struct{ io.Reader }{r} }

func (m *Computer) fetch(ctx context.Context, path string) (io.ReadCloser, error) {
	response, err := m.client.request(ctx, http.MethodGet, path, nil) //nolint:bodyclose // The caller closes it.
	if err != nil {
		return nil, err
	}
	return &download{Closer: response.Body, ctx: ctx, response: response}, nil
}

// download says why a response stopped short.
type download struct {
	io.Closer
	ctx      context.Context
	response *http.Response
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.response.Body.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, lost(d.ctx, err)
	}
	if text := d.response.Trailer.Get(apitype.ErrorTrailer); text != "" {
		failure := fault.New(fault.Internal, "the download stopped short")
		_ = json.Unmarshal([]byte(text), failure)
		return n, failure
	}
	return n, io.EOF
}
