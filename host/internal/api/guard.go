package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/signin"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// access says whose credential a route takes.
type access int

const (
	ownerOnly access = iota
	grantOnly
	ownerOrGrant
	public
)

func (a access) String() string { return [...]string{"owner", "grant", "owner-or-grant", "public"}[a] }

type (
	socketKey   struct{}
	callerKey   struct{}
	computerKey struct{}
)

func callerOf(ctx context.Context) tools.Caller { return ctx.Value(callerKey{}).(tools.Caller) }

// computerOf returns the computer that the path names, or else the caller's grant's. For a fleet that is nil.
func computerOf(ctx context.Context) *computer.Computer {
	return ctx.Value(computerKey{}).(*computer.Computer)
}

// Socket serves the catalog's socket. Only the user can open it, so a request with no token is the owner's.
func (s *Server) Socket() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A socket that somebody forwards to a port must not serve web pages.
		if r.Header.Get("Origin") != "" || r.Header.Get("Referer") != "" {
			writeError(w, fault.New(fault.Forbidden, "the socket does not serve browsers").Try("Run `computer-mcp open`."))
			return
		}
		s.mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), socketKey{}, true)))
	})
}

// Console serves the port on 127.0.0.1, which any local program and any web page can reach.
func (s *Server) Console() http.Handler {
	hosts := [2]string{fmt.Sprintf("127.0.0.1:%d", s.Port), fmt.Sprintf("localhost:%d", s.Port)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("X-Frame-Options", "DENY")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		// Nothing runs on this origin but the console's own pages, which set their own policy.
		h.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
		// A foreign Host is a page whose name was rebound to this address; a foreign Origin is another site or port.
		origin, sent := r.Header["Origin"]
		if r.Host != hosts[0] && r.Host != hosts[1] || sent && origin[0] != "http://"+r.Host {
			writeError(w, fault.New(fault.Forbidden, "this request's Host or Origin is not the console's").Try("Use %s.", s.consoleURL()))
			return
		}
		s.mux.ServeHTTP(w, r)
	})
}

func (s *Server) consoleURL() string { return fmt.Sprintf("http://127.0.0.1:%d", s.Port) }

// guardedMux is the only way to add a route, so that none can be added without its check.
type guardedMux struct{ *Server }

func (m guardedMux) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.mux.ServeHTTP(w, r) }

func (m guardedMux) HandleFunc(pattern string, handle func(http.ResponseWriter, *http.Request)) {
	needed := m.access[pattern]
	if needed == public {
		m.mux.HandleFunc(pattern, handle)
		return
	}
	m.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		caller, err := m.identify(r)
		if err != nil {
			refusal := newStatusError(err)
			w.Header().Set("WWW-Authenticate", "Bearer")
			_ = writeJSON(w, http.StatusUnauthorized, refusal)
			return
		}
		c, err := m.authorize(caller, needed, r.PathValue("computer"))
		if err != nil {
			writeError(w, err)
			return
		}
		ctx := context.WithValue(context.WithValue(r.Context(), callerKey{}, caller), computerKey{}, c)
		cancel := func() {}
		if caller.Grant != nil {
			ctx, cancel = caller.Grant.Bind(ctx)
		} else if secret, given := bearer(r); given {
			ctx, cancel = m.Desk.Bind(ctx, secret)
		}
		defer cancel()
		handle(w, r.WithContext(ctx))
	})
}

func bearer(r *http.Request) (secret string, given bool) {
	if header, ok := r.Header["Authorization"]; ok {
		_, secret, _ = strings.Cut(header[0], " ")
		return secret, true
	}
	for _, protocol := range websocket.Subprotocols(r) {
		if secret, ok := strings.CutPrefix(protocol, "bearer."); ok {
			return secret, true
		}
	}
	return "", false
}

func (s *Server) identify(r *http.Request) (tools.Caller, error) {
	owner := tools.Owner("api")
	secret, given := bearer(r)
	switch {
	case strings.HasPrefix(secret, signin.TokenPrefix):
		return owner, s.Desk.Check(r.Context(), secret)
	case given:
		g, err := s.Grants.Authenticate(secret)
		if err != nil {
			return tools.Caller{}, err
		}
		return tools.Agent(g, "http"), nil
	case r.Context().Value(socketKey{}) != nil:
		return owner, nil
	case r.Method == http.MethodGet && r.URL.Query().Has("ticket"):
		return owner, s.Desk.Spend(ticketPurpose(r.URL), r.URL.Query().Get("ticket"))
	}
	return tools.Caller{}, fault.New(fault.Unauthorized, "this request has no token").
		Try("Send `Authorization: Bearer TOKEN`, or run `computer-mcp open` to sign in to the console.")
}

// authorize checks the caller against the route, and returns the computer that the request is about, if any.
func (s *Server) authorize(caller tools.Caller, needed access, name string) (*computer.Computer, error) {
	switch {
	case caller.Grant == nil && needed == grantOnly:
		return nil, fault.New(fault.Forbidden, "this route takes a connection's token").Try("Make one with `computer-mcp connection create`.")
	case caller.Grant == nil && name == "":
		return nil, nil
	case caller.Grant == nil:
		return s.Computers.Find(name)
	case needed == ownerOnly:
		return nil, fault.New(fault.Forbidden, "this route is the owner's alone").Try("A connection can call tools, at /mcp.")
	}
	if name == "" || name == apitype.Default {
		if caller.Grant.Fleet() != nil {
			return nil, nil
		}
		name = caller.Grant.ComputerID
	}
	// A grant learns nothing of other computers, not even whether they exist.
	c, err := s.Computers.Find(name)
	if err != nil || !caller.Grant.Reaches(c) {
		return nil, fault.New(fault.Forbidden, "this connection is for another computer").Try("Ask the owner for a connection to this one.")
	}
	return c, nil
}
