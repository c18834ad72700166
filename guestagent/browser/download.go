package browser

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/guestagent/browser/cdp"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const (
	inProgress = "in_progress"
	// untoldDownloads bounds the list when only a person uses the browser, and no action ever reports it.
	untoldDownloads = 50
)

type download struct {
	wire.Download
	guid  string
	began time.Time
}

func (in *instance) handleDownload(e cdp.Event) {
	p := decode[struct {
		GUID, SuggestedFilename, State string
		ReceivedBytes                  float64
	}](e)
	if e.Method == "Browser.downloadWillBegin" {
		if i := slices.IndexFunc(in.downloads, (*download).ended); i >= 0 && len(in.downloads) >= untoldDownloads {
			in.downloads = slices.Delete(in.downloads, i, i+1)
		}
		name := filepath.Base(cmp.Or(p.SuggestedFilename, "download"))
		in.downloads = append(in.downloads, &download{wire.Download{State: inProgress, Name: name}, p.GUID, time.Now()})
		in.intentsMet()
		return
	}
	i := slices.IndexFunc(in.downloads, func(d *download) bool { return d.guid == p.GUID && !d.ended() })
	if i < 0 {
		return
	}
	d := in.downloads[i]
	d.Bytes = int64(p.ReceivedBytes)
	switch p.State {
	case "completed":
		d.State, d.Path = "completed", nameDownload(filepath.Join(in.config.Downloads, d.guid), d.Name)
	case "canceled":
		d.State = "failed"
	}
}

func (d *download) ended() bool { return d.State != inProgress }

// nameDownload gives a finished file its name, or the first free one like it, and returns where it is.
// Left to name files itself under the protocol, Chromium overwrites.
func nameDownload(saved, name string) string {
	extension := filepath.Ext(name)
	path := filepath.Join(filepath.Dir(saved), name)
	for n := 1; ; n++ {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			path = filepath.Join(filepath.Dir(saved), fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension))
			continue
		}
		if err != nil || errors.Join(file.Close(), os.Rename(saved, path)) != nil {
			return saved
		}
		return path
	}
}

func (in *instance) downloading(since time.Time) bool {
	return slices.ContainsFunc(in.downloads, func(d *download) bool { return !d.ended() && d.began.After(since) })
}

// tellDownloads returns the downloads under way, and those that have ended since the last call.
func (in *instance) tellDownloads() []wire.Download {
	in.mu.Lock()
	defer in.mu.Unlock()
	var list []wire.Download
	for _, d := range in.downloads {
		list = append(list, d.Download)
	}
	in.downloads = slices.DeleteFunc(in.downloads, (*download).ended)
	return list
}

// intentsMet notes that a navigation which a page asked for has become a tab or a download.
func (in *instance) intentsMet() {
	for _, t := range in.tabs {
		t.intended, t.stirred = time.Time{}, time.Now()
	}
}
