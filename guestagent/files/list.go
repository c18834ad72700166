package files

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// leastEntryBytes is less than any entry takes as JSON.
const leastEntryBytes = 64

func (w *workspace) listForModel(request wire.ListRequest) (wire.Listing, error) {
	request.Limit = min(cmp.Or(request.Limit, limits.ListEntries), limits.TextBytes/leastEntryBytes)
	listing, err := w.list(request)
	budget := limits.TextBytes
	for i, entry := range listing.Entries {
		text, _ := json.Marshal(entry)
		if budget -= len(text) + 1; budget < 0 && i > 0 {
			listing.Entries, listing.NextOffset = listing.Entries[:i], request.Offset+i
			break
		}
	}
	return listing, err
}

func (w *workspace) list(request wire.ListRequest) (wire.Listing, error) {
	folder, info, dir, err := w.open(request.Path)
	if err != nil {
		return wire.Listing{}, err
	}
	defer folder.Close()
	if !info.IsDir() {
		return wire.Listing{}, fault.New(fault.InvalidArgument, "%s is a file", w.shown(dir)).Try("Read it with files_read, or list its folder.")
	}
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return wire.Listing{}, err
	}
	slices.Sort(names)
	listing := wire.Listing{Path: w.shown(dir), Entries: []wire.Entry{}, Total: len(names)}
	names = names[min(max(0, request.Offset), len(names)):]
	if limit := min(cmp.Or(max(0, request.Limit), limits.ListEntries), limits.ListEntries); len(names) > limit {
		names, listing.NextOffset = names[:limit], request.Offset+limit
	}
	for _, name := range names {
		listing.Entries = append(listing.Entries, w.entry(filepath.Join(dir, name)))
	}
	return listing, nil
}

func (w *workspace) entry(name string) wire.Entry {
	info, err := w.root.Lstat(name)
	if err != nil { // It has just gone, or its folder may be read but not entered.
		return wire.Entry{Name: filepath.Base(name), Type: wire.TypeSpecial}
	}
	var target string
	if info.Mode()&fs.ModeSymlink != 0 {
		target, _ = w.root.Readlink(name)
		if real, err := w.resolve("./" + name); err == nil {
			if linked, err := w.root.Lstat(real); err == nil {
				info = linked
			}
		}
	}
	entry := describe(filepath.Base(name), info)
	entry.Target = target
	return entry
}

func describe(name string, info fs.FileInfo) wire.Entry {
	entry := wire.Entry{Name: name, Type: wire.TypeSpecial}
	// JSON has no form for other years.
	if modified := info.ModTime().UTC(); modified.Year() >= 0 && modified.Year() <= 9999 {
		entry.Modified = modified.Truncate(time.Second)
	}
	switch info.Mode().Type() {
	case 0:
		entry.Type, entry.Size = wire.TypeFile, info.Size()
	case fs.ModeDir:
		entry.Type = wire.TypeDirectory
	case fs.ModeSymlink:
		entry.Type = wire.TypeSymlink
	}
	return entry
}
