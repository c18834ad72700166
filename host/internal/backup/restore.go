package backup

import (
	"archive/zip"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/computer-mcp/computer-mcp/host/apitype"
	"github.com/computer-mcp/computer-mcp/host/internal/backup/envelope"
	"github.com/computer-mcp/computer-mcp/host/internal/computer"
	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

// incoming holds files while they are checked and read.
func (k *Keeper) incoming() string { return k.Dir.Path("incoming") }

// Sweep removes the files of restores that an earlier daemon did not finish.
func (k *Keeper) Sweep() error { return os.RemoveAll(k.incoming()) }

func invalid(err error) error {
	return fault.New(fault.InvalidArgument, "the backup is not valid: %.500v", err).Try("Check where the file came from. Nothing was changed.")
}

// Restore makes a new, stopped computer from a backup, and says what of the backup it left out.
// It changes nothing until the whole file has matched its checksum, and lists the computer last.
func (k *Keeper) Restore(ctx context.Context, from io.Reader, asked apitype.NewRestore, progress io.Writer) (*computer.Computer, []string, error) {
	if err := os.MkdirAll(k.incoming(), 0o700); err != nil {
		return nil, nil, archive.Explain(err)
	}
	file, err := os.CreateTemp(k.incoming(), "")
	if err != nil {
		return nil, nil, archive.Explain(err)
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }()
	size, err := envelope.Copy(file, from)
	if err != nil {
		return nil, nil, archive.Explain(err)
	}
	b, err := open(file, size-int64(envelope.ClosingBytes))
	if err != nil {
		return nil, nil, invalid(err)
	}
	return k.restore(ctx, b, asked, progress)
}

// opened is a backup all of which but the home folder has been checked.
type opened struct {
	manifest
	zip         *zip.Reader
	media       []*zip.File
	historyRows int64
}

func open(file io.ReaderAt, size int64) (b *opened, err error) {
	b = new(opened)
	if b.zip, err = zip.NewReader(file, size); err != nil {
		return nil, err
	}
	var mediaBytes uint64
	for _, entry := range b.zip.File {
		name, isMedia := strings.CutPrefix(entry.Name, mediaFolder)
		_, unsafe := filepath.Localize(name)
		switch {
		case !isMedia && (name == manifestEntry || name == homeEntry || name == historyEntry):
		case !isMedia || unsafe != nil || name == "." || !entry.Mode().IsRegular():
			return nil, fmt.Errorf("%.200q does not belong in one", entry.Name)
		case entry.UncompressedSize64 > uint64(size)-mediaBytes:
			return nil, errors.New("its videos and screens unpack to more than the file holds")
		default:
			b.media, mediaBytes = append(b.media, entry), mediaBytes+entry.UncompressedSize64
		}
	}
	if err := b.decode(manifestEntry, limits.BackupRecordBytes, func(d *json.Decoder) error { return d.Decode(&b.manifest) }); err != nil {
		return nil, err
	}
	return b, cmp.Or(b.check(), b.eachRow(func(apitype.Activity) error {
		b.historyRows++
		return nil
	}))
}

func (b *opened) decode(name string, limit int64, read func(*json.Decoder) error) error {
	entry, err := b.zip.Open(name)
	if err != nil {
		return err
	}
	defer entry.Close()
	// The reader gives no more than an entry says that it holds.
	if info, err := entry.Stat(); err != nil || info.Size() < 0 || info.Size() > limit {
		return fmt.Errorf("%s is over the limit of %d bytes", name, limit)
	}
	return read(json.NewDecoder(entry))
}

func (b *opened) eachRow(visit func(apitype.Activity) error) error {
	return b.decode(historyEntry, limits.BackupHistoryBytes, func(d *json.Decoder) (err error) {
		for err == nil {
			var a apitype.Activity
			if err = d.Decode(&a); errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil {
				err = visit(a)
			}
		}
		return err
	})
}

func (k *Keeper) restore(ctx context.Context, b *opened, asked apitype.NewRestore, progress io.Writer) (*computer.Computer, []string, error) {
	home, err := b.zip.Open(homeEntry)
	if err != nil {
		return nil, nil, invalid(err)
	}
	defer home.Close()
	asked.Name = cmp.Or(asked.Name, b.Name)
	c, withheld, err := k.Computers.Unpack(ctx, computer.Arrival{NewRestore: asked, Config: b.Config, Usage: b.Home, Home: home}, progress)
	if err != nil {
		return nil, nil, err
	}
	defer c.Discard(ctx)
	notes := []string{}
	if withheld != nil {
		notes = append(notes, "Left out, since the file was not trusted: "+strings.Join(withheld, "; ")+". `computer-mcp configure` can set them.")
	}
	if !b.HistoryIntact {
		notes = append(notes, "The history had failed its verification where the backup was made, so rows of it may be changed or missing.")
	}
	rename, err := k.renaming(ctx, b.records, c.Computer)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range b.media {
		if err := extract(entry, filepath.Join(k.Dir.Media(c.ID), rename.Replace(strings.TrimPrefix(entry.Name, mediaFolder)))); err != nil {
			return nil, nil, archive.Explain(err)
		}
	}
	dropped, err := k.adoptHistory(ctx, b, c.ID, rename)
	if err != nil {
		return nil, nil, err
	}
	if dropped > 0 {
		notes = append(notes, fmt.Sprintf("The oldest %d rows of its history were left out, since this catalog's log has no room for them.", dropped))
	}
	return c.Computer, notes, c.Keep(ctx, func(ctx context.Context, tx *sql.Tx) error { return b.insert(ctx, tx, c.Computer, rename) })
}

func extract(entry *zip.File, path string) error {
	content, err := entry.Open()
	if err != nil {
		return invalid(err)
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// adoptHistory never pushes the catalog's own rows out.
func (k *Keeper) adoptHistory(ctx context.Context, b *opened, computerID string, rename *strings.Replacer) (dropped int64, _ error) {
	room, err := k.Audit.Room(ctx)
	if err != nil {
		return 0, err
	}
	err = b.eachRow(func(a apitype.Activity) error {
		if b.historyRows-dropped > room {
			dropped++
			return nil
		}
		a.ComputerID, a.TaskID, a.Detail = computerID, rename.Replace(a.TaskID), []byte(rename.Replace(string(a.Detail)))
		return cmp.Or(k.Audit.Adopt(a), ctx.Err())
	})
	return dropped, err
}
