package api

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/shared/link"
)

func (s *Server) recordingRoutes() {
	route(s, op{id: "list-recordings", route: "GET /v1/computers/{computer}/recordings", summary: "List the screen recordings, newest first"},
		func(ctx context.Context, _ *none) ([]apitype.Recording, error) {
			return s.Recordings.List(computerOf(ctx).ID)
		})

	route(s, op{id: "start-recording", route: "POST /v1/computers/{computer}/recordings/start", summary: "Start recording the screen, and answer once it has its first frame"},
		func(ctx context.Context, _ *none) (r apitype.Recording, err error) {
			c := computerOf(ctx)
			err = s.Reach(ctx, c, "record_start", nil, func(guest *link.Client) error {
				r, err = s.Recordings.Start(ctx, c.ID, guest)
				return err
			})
			return r, err
		})

	route(s, op{id: "stop-recording", route: "POST /v1/computers/{computer}/recordings/stop", summary: "End the recording, or collect one that ended by itself"},
		func(ctx context.Context, _ *none) (r apitype.Recording, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "record_stop", nil, func() error {
				r, err = s.Recordings.Stop(c.ID)
				return err
			})
			return r, err
		})

	raw(s, op{id: "download-recording", route: "GET /v1/computers/{computer}/recordings/{id}", summary: "Download a recording"}, shape{out: "video/webm"},
		func(w http.ResponseWriter, r *http.Request) error {
			c := computerOf(r.Context())
			recording, err := s.Recordings.Find(c.ID, r.PathValue("id"))
			if err != nil {
				return err
			}
			file, err := os.Open(recording.Path)
			if err != nil {
				return err
			}
			defer file.Close()
			w.Header().Set("Content-Type", "video/webm")
			w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s-%s.webm"`, c.Name, recording.ID))
			http.ServeContent(w, r, "", time.Time{}, file)
			return nil
		})

	type recordingID struct {
		ID string `path:"id" maxLength:"80"`
	}
	route(s, op{id: "delete-recording", route: "DELETE /v1/computers/{computer}/recordings/{id}", summary: "Delete a recording"},
		func(ctx context.Context, in *recordingID) (r apitype.Recording, err error) {
			c := computerOf(ctx)
			err = s.Operate(c, "record_delete", gate.Detail{"id": in.ID}, func() error {
				r, err = s.Recordings.Delete(c.ID, in.ID)
				return err
			})
			return r, err
		})
}
