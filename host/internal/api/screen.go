package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"strconv"

	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/lease"
	"github.com/computer-mcp/computer-mcp/host/internal/live"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

func (s *Server) screenRoutes() {
	raw(s, op{id: "watch-screen", route: "GET /v1/computers/{computer}/screen", summary: "A websocket of the live desktop, on which the owner can take control"}, shape{},
		func(w http.ResponseWriter, r *http.Request) error {
			ws, err := upgrade(w, r)
			if err != nil {
				return err
			}
			ctx, c := r.Context(), computerOf(r.Context())
			s.Viewers.Serve(ctx, ws, live.Computer{
				ID: c.ID, TakeOver: s.takeOver(c),
				Watch: func(fn func(*link.Client) error) error { return s.Watch(ctx, c, fn) },
			})
			return nil
		})

	raw(s, op{id: "get-thumbnail", route: "GET /v1/computers/{computer}/thumbnail", summary: "A small picture of the screen, which leaves no row in the audit log"},
		shape{query: [][2]string{{"width", "The most pixels across; 480 if absent"}}, out: "image/png"},
		func(w http.ResponseWriter, r *http.Request) error {
			width, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("width"), "480"))
			if err != nil || width < 1 || width > limits.ImageEdge {
				return fault.New(fault.InvalidArgument, "width must be a number from 1 to %d", limits.ImageEdge).Try("Leave it out for 480.")
			}
			return s.Watch(r.Context(), computerOf(r.Context()), func(guest *link.Client) error {
				picture, err := live.Thumbnail(r.Context(), guest, width)
				if err == nil {
					w.Header().Set("Content-Type", "image/png")
					_, err = w.Write(picture)
				}
				return err
			})
		})
}

// takeOver makes each viewer a holder of its own, so that one that leaves never ends another's control.
func (s *Server) takeOver(c *computer.Computer) live.TakeOver {
	viewer := tools.Owner("viewer/" + rand.Text())
	return func(ctx context.Context) (context.Context, func(), error) {
		held, done, err := s.TakeOver(ctx, viewer, c)
		return held, func() {
			defer done()
			end := func() error {
				s.Leases.End(lease.ErrReleased, func(_ string, h lease.Holder) bool { return h.ID == viewer.Holder.ID })
				return nil
			}
			// Control is given back even if the log cannot say so.
			if s.Operate(c, "release_control", nil, end) != nil {
				_ = end()
			}
		}, err
	}
}
