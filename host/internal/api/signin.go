package api

import (
	"context"
	"net/http"
	"net/url"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/signin"
)

func (s *Server) signInRoutes() {
	type linkTo struct {
		Computer string `query:"computer" doc:"The computer that the console opens on; the default one if absent"`
	}
	route(s, op{id: "create-console-link", route: "POST /v1/console/links", summary: "Make a single-use link that signs a browser in"},
		func(_ context.Context, in *linkTo) (apitype.Link, error) {
			page := s.consoleURL() + "/"
			if in.Computer != "" {
				c, err := s.Computers.Find(in.Computer)
				if err != nil {
					return apitype.Link{}, err
				}
				page = s.pageOf(c)
			}
			// A fragment is never sent in a request, and so reaches no log.
			code, expires := s.Desk.Code(signin.SignIn)
			return apitype.Link{URL: page + "#code=" + code, ExpiresAt: expires}, nil
		})

	type Code struct {
		Code string `json:"code"`
	}
	route(s, op{id: "sign-in", route: "POST /v1/console/sign-in", summary: "Trade a link's code for the owner's token", access: public},
		func(ctx context.Context, in *body[Code]) (apitype.Credential, error) {
			return s.Desk.Redeem(ctx, in.Body.Code)
		})

	raw(s, op{id: "sign-out", route: "POST /v1/console/sign-out", summary: "End the token that this request carries"}, shape{out: "application/json"},
		func(w http.ResponseWriter, r *http.Request) error {
			secret, _ := bearer(r)
			if err := s.Desk.SignOut(r.Context(), secret); err != nil {
				return err
			}
			return writeJSON(w, http.StatusOK, none{})
		})

	type Download struct {
		Path string `json:"path" doc:"The path and query of a GET route" pattern:"^/v1/"`
	}
	route(s, op{id: "create-ticket", route: "POST /v1/console/tickets", summary: "Make a single-use address for one download, since a browser sends no token with one"},
		func(_ context.Context, in *body[Download]) (apitype.Link, error) {
			target, err := url.ParseRequestURI(in.Body.Path)
			if err != nil {
				return apitype.Link{}, unreadableBody(err)
			}
			code, expires := s.Desk.Code(ticketPurpose(target))
			query := target.Query()
			query.Set("ticket", code)
			target.RawQuery = query.Encode()
			return apitype.Link{URL: target.String(), ExpiresAt: expires}, nil
		})
}

// ticketPurpose ties a ticket to the one address that it was made for.
func ticketPurpose(u *url.URL) string {
	query := u.Query()
	query.Del("ticket")
	return u.EscapedPath() + "?" + query.Encode()
}
