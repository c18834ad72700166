package api

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/console"
	"github.com/computer-mcp/computer-mcp/host/internal/version"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// pagePolicy lets a page run only the bundle, and talk only to the daemon. With no trusted type allowed,
// no string can become markup or script. Styles may be inline because xterm.js writes its own.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; media-src 'self' blob:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// consoleRoutes serves the console's own files. They hold no data, so they need no credential.
func (s *Server) consoleRoutes() {
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if err := serveConsole(w, r); err != nil {
			writeError(w, err)
		}
	})
}

func serveConsole(w http.ResponseWriter, r *http.Request) error {
	missing := fault.New(fault.NotFound, "there is nothing at %s %.200s", r.Method, r.URL.Path).Try("Run `computer-mcp open` for the console.")
	name, isAsset := strings.CutPrefix(r.URL.Path, "/assets/")
	// The page routes itself, so a browser gets it anywhere. Other clients, such as one that probes for OAuth, must not.
	isPage := r.URL.Path == "/" || strings.HasPrefix(r.URL.Path, "/c/") || strings.Contains(r.Header.Get("Accept"), "text/html")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead, !isAsset && !isPage:
		return missing
	case !isAsset:
		name = "index.html"
		missing = fault.New(fault.Unavailable, "this binary was built without the console").Try("Build it with `make build`.")
	}
	file, err := console.Open(name)
	if err != nil {
		return missing
	}
	defer file.Close()
	content, isFile := file.(io.ReadSeeker)
	if !isFile {
		return missing
	}
	h := w.Header()
	h.Set("Content-Security-Policy", pagePolicy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cache-Control", "no-cache")
	h.Set("ETag", strconv.Quote(strconv.FormatInt(version.Built().UnixNano(), 36)))
	http.ServeContent(w, r, name, time.Time{}, content)
	return nil
}
