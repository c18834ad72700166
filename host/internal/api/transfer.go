package api

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	bytesType     = "application/octet-stream"
	tarType       = "application/x-tar"
	transferBytes = 128 << 10
)

func (s *Server) transferRoutes() {
	inside := [2]string{"path", "Relative to /workspace"}
	raw(s, op{id: "download-file", route: "GET /v1/computers/{computer}/files/content", summary: "Download a file, or a folder as zip"},
		shape{query: [][2]string{inside}, out: bytesType}, s.download)
	raw(s, op{id: "upload-file", route: "PUT /v1/computers/{computer}/files/content", summary: "Upload a file, which appears only once it is whole"},
		shape{query: [][2]string{inside, {"overwrite", "true replaces a file that exists"}}, in: bytesType, out: wire.Written{}},
		func(w http.ResponseWriter, r *http.Request) error {
			query := r.URL.Query()
			request := wire.UploadRequest{Path: query.Get("path"), Overwrite: query.Get("overwrite") == "true"}
			return push[wire.Written](s, w, r, "files_upload", wire.FilesUpload, request)
		})

	anywhere := [2]string{"path", "Any path of the desktop user; a relative one starts at /workspace"}
	raw(s, op{id: "pack", route: "GET /v1/computers/{computer}/archive", summary: "Get a file or folder as tar"},
		shape{query: [][2]string{anywhere}, out: tarType}, s.pack)
	raw(s, op{id: "unpack", route: "PUT /v1/computers/{computer}/archive", summary: "Unpack a tar into a folder"},
		shape{query: [][2]string{anywhere, {"name", "The archive's only top entry, which is then placed as `cp` places it"}}, in: tarType, out: wire.Copied{}},
		func(w http.ResponseWriter, r *http.Request) error {
			query := r.URL.Query()
			return push[wire.Copied](s, w, r, "cp_in", wire.FilesUnpack, wire.UnpackRequest{Path: query.Get("path"), Name: query.Get("name")})
		})
}

// transfer runs fn on an audited stream about the path in the request's query.
func transfer[Request any](s *Server, r *http.Request, what string, channel link.Channel[Request], request Request, fn func(*link.Stream) error) error {
	ctx := r.Context()
	return s.Reach(ctx, computerOf(ctx), what, gate.Detail{"path": r.URL.Query().Get("path")}, func(guest *link.Client) error {
		stream, err := channel.Open(ctx, guest, request)
		if err != nil {
			return err
		}
		defer stream.Close()
		return fn(stream)
	})
}

// push sends the request's body to the guest, and the guest's reply back.
func push[Reply, Request any](s *Server, w http.ResponseWriter, r *http.Request, what string, channel link.Channel[Request], request Request) error {
	var reply Reply
	err := transfer(s, r, what, channel, request, func(stream *link.Stream) error {
		answered := make(chan error, 1)
		go func() {
			answered <- stream.Recv(&reply)
			_ = stream.Close() // An early refusal ends the sending.
		}()
		// A body comes in small pieces, and each message costs a wake-up in every relay.
		full := bufio.NewWriterSize(stream, transferBytes)
		_, err := full.ReadFrom(r.Body)
		if err == nil {
			err = full.Flush()
		}
		if _, fromGuest := errors.AsType[*fault.Error](err); err != nil && !fromGuest {
			return unreadableBody(err)
		}
		if err == nil {
			_ = stream.CloseSend() // If it fails, so does the answer.
		}
		return <-answered
	})
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, reply)
}

// attachment keeps a browser from showing or running a guest's bytes. The name is the caller's, not the guest's.
func attachment(w http.ResponseWriter, r *http.Request, mediaType, extension string) {
	name := path.Base(path.Join(wire.Workspace, r.URL.Query().Get("path")))
	h := w.Header()
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + extension}))
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) error {
	return transfer(s, r, "files_download", wire.FilesDownload, wire.PathRequest{Path: r.URL.Query().Get("path")}, func(stream *link.Stream) error {
		var entry wire.Entry
		if err := stream.Recv(&entry); err != nil {
			return err
		}
		if entry.Type == wire.TypeDirectory {
			attachment(w, r, "application/zip", ".zip")
		} else {
			attachment(w, r, bytesType, "")
			w.Header().Set("Content-Length", strconv.FormatInt(max(0, entry.Size), 10))
		}
		_, err := io.CopyBuffer(w, stream, make([]byte, transferBytes))
		return err
	})
}

func (s *Server) pack(w http.ResponseWriter, r *http.Request) error {
	return inTrailer(w, r, transfer(s, r, "cp_out", wire.FilesPack, wire.PathRequest{Path: r.URL.Query().Get("path")}, func(stream *link.Stream) (err error) {
		attachment(w, r, tarType, ".tar")
		w.Header().Set("Trailer", apitype.ErrorTrailer)
		_, err = io.CopyBuffer(w, stream, make([]byte, transferBytes))
		return err
	}))
}

// inTrailer sends the error of a download that has begun, if its client reads trailers.
func inTrailer(w http.ResponseWriter, r *http.Request, err error) error {
	if watched, ok := w.(*watchedWriter); err == nil || !ok || !watched.written || r.Header.Get("TE") != "trailers" {
		return err
	}
	text, err := json.Marshal(fault.From(err))
	w.Header().Set(apitype.ErrorTrailer, string(text))
	return err
}
