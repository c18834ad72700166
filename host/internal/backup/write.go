package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/backup/envelope"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/host/internal/store"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// The entries of the zip file inside the envelope.
const (
	manifestEntry = "computer.json"
	homeEntry     = "home.tar.zst"
	historyEntry  = "history.jsonl"
	mediaFolder   = "media/"
)

type manifest struct {
	Name   string         `json:"name"`
	MadeAt time.Time      `json:"madeAt"`
	Config apitype.Config `json:"config"`
	Home   wire.Usage     `json:"home"`
	// HistoryIntact is whether the log passed its verification, since a restore chains the rows anew.
	HistoryIntact bool `json:"historyIntact"`
	records
}

// Write writes a backup of the computer.
func (k *Keeper) Write(ctx context.Context, c *computer.Computer, w io.Writer) error {
	return envelope.Write(w, func(w io.Writer) error {
		out := zip.NewWriter(w)
		out.SetOffset(int64(len(envelope.Opening())))
		m := manifest{Name: c.Name, MadeAt: store.Now(), Config: c.Config()}
		add := func(name string, method uint16, write func(io.Writer) error) error {
			w, err := out.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: m.MadeAt})
			if err != nil {
				return err
			}
			return write(w)
		}
		if err := add(homeEntry, zip.Store, func(w io.Writer) (err error) {
			m.Home, err = c.PackHome(ctx, w)
			return err
		}); err != nil {
			return err
		}
		if err := k.describe(ctx, c, &m); err != nil {
			return err
		}
		media := os.DirFS(k.Dir.Media(c.ID))
		return errors.Join(
			add(manifestEntry, zip.Deflate, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) }),
			add(historyEntry, zip.Deflate, func(w io.Writer) error { return k.Audit.WriteJSONLines(ctx, c.ID, apitype.ActivityFilter{}, w) }),
			fs.WalkDir(media, ".", func(name string, entry fs.DirEntry, err error) error {
				var file fs.File
				if err == nil && entry.Type().IsRegular() {
					file, err = media.Open(name)
				}
				if errors.Is(err, fs.ErrNotExist) || err == nil && file == nil {
					return nil
				}
				if err != nil {
					return err
				}
				defer file.Close()
				return add(mediaFolder+name, zip.Store, func(w io.Writer) error {
					_, err := io.Copy(w, file)
					return err
				})
			}),
			out.Close(),
		)
	})
}

func (k *Keeper) describe(ctx context.Context, c *computer.Computer, m *manifest) (err error) {
	if m.records, err = k.skillsOf(ctx, c); err != nil {
		return err
	}
	if m.Tasks, err = k.Tasks.List(ctx, c.ID); err != nil {
		return err
	}
	slices.Reverse(m.Tasks)
	verified, err := k.Audit.Verify(ctx, nil)
	m.HistoryIntact = verified.Intact
	return err
}
