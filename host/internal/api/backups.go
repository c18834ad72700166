package api

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/gate"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

func (s *Server) backupRoutes() {
	const mediaType = "application/octet-stream"
	raw(s, op{id: "download-backup", route: "GET /v1/computers/{computer}/backup", summary: "Download a computer's files, settings, skills, tasks and history as one file"},
		shape{out: mediaType}, func(w http.ResponseWriter, r *http.Request) error {
			c := computerOf(r.Context())
			defer s.Holds.Begin("a backup")()
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.backup"`, c.Name))
			// Its row is written afterwards, or the backup's history would end in one that never finished.
			row := apitype.Activity{At: time.Now(), ComputerID: c.ID, Actor: "owner", Tool: "backup", Acting: true}
			w.Header().Set("Trailer", apitype.ErrorTrailer)
			err := s.Keeper.Write(r.Context(), c, w)
			return inTrailer(w, r, cmp.Or(err, s.Audit.Record(row, err)))
		})

	raw(s, op{id: "restore-backup", route: "PUT /v1/restore", summary: "Make a new, stopped computer from a backup"},
		shape{in: mediaType, out: apitype.Restored{}, query: [][2]string{
			{"name", "The one in the backup if absent"}, {"context", "The Docker context"},
			{"trust", "true to keep the backup's network, host ports, certificates, consent setting and image"},
		}}, s.restoreBackup)
}

func (s *Server) restoreBackup(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	asked := apitype.NewRestore{Name: query.Get("name"), Context: query.Get("context"), Trust: query.Get("trust") == "true"}
	if shell := r.Header.Get(apitype.ShellHeader); shell != "" {
		if err := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(shell))).Decode(&asked.Shell); err != nil {
			return unreadableBody(err)
		}
	}
	defer s.Holds.Begin("a restore")()
	lines, progress := &progressWriter[apitype.Restored]{w: w}, io.Discard
	streams := strings.Contains(r.Header.Get("Accept"), "application/x-ndjson")
	if streams {
		w.Header().Set("Content-Type", "application/x-ndjson")
		progress = lines
	}
	var restored apitype.Restored
	c, notes, err := s.Keeper.Restore(r.Context(), r.Body, asked, progress)
	if err == nil {
		restored = apitype.Restored{Computer: s.present(c, c.Describe()), Notes: notes}
		err = s.Operate(c, "restore", gate.Detail{"trust": asked.Trust}, func() error { return nil })
	}
	// A client that is still sending would see a broken connection in place of the refusal.
	_, _ = io.Copy(io.Discard, r.Body)
	switch {
	case streams && err != nil:
		return lines.send(apitype.Progress[apitype.Restored]{Error: fault.From(err)})
	case streams:
		return lines.send(apitype.Progress[apitype.Restored]{Result: &restored})
	case err != nil:
		return err
	}
	return writeJSON(w, http.StatusOK, restored)
}
