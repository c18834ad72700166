package volume

import (
	"archive/tar"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// sparseRecord marks an entry that holds only a file's extents, since archive/tar cannot write holes.
const sparseRecord = "COMPUTERMCP.sparse"

type sparseMap struct {
	Size    int64
	Extents []extent
}

// Pack writes the folder as tar in zstd.
func Pack(ctx context.Context, folder string, w io.Writer) error {
	compressed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	out, buffer := tar.NewWriter(compressed), make([]byte, 256<<10)
	err = (&walker{skip: disposable, visit: func(e entry, file *os.File) error {
		defer file.Close()
		if stored := e.bytes(); stored < e.Size {
			text, _ := json.Marshal(sparseMap{e.Size, e.extents}) // They are plain numbers.
			e.Size, e.PAXRecords = stored, map[string]string{sparseRecord: string(text)}
		}
		err := out.WriteHeader(&e.Header)
		for _, x := range e.extents {
			if err == nil {
				_, err = io.CopyBuffer(out, io.NewSectionReader(file, x.Offset, x.Length), buffer)
			}
		}
		return err
	}}).walk(ctx, folder, ".")
	return cmp.Or(err, out.Close(), compressed.Close())
}

// Unpack fills the empty target from what Pack wrote, and refuses more or less than was announced.
// The files are left root's, which makes the computer's first start give them to its user.
func Unpack(ctx context.Context, r io.Reader, announced wire.Usage, target *os.Root) error {
	plain, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(64<<20))
	if err != nil {
		return err
	}
	defer plain.Close()
	b, left := &builder{root: target}, announced
	for in := tar.NewReader(plain); ; {
		e, err := next(in)
		if errors.Is(err, io.EOF) && left == (wire.Usage{}) {
			return b.finish()
		}
		if left.Files, left.Bytes = left.Files-1, left.Bytes-e.bytes(); errors.Is(err, io.EOF) || err == nil && min(left.Files, left.Bytes) < 0 {
			return errors.New("it does not hold the amount of files that it announces")
		}
		var file *os.File
		if err == nil {
			file, err = b.add(e)
		}
		if file != nil {
			err = fill(ctx, file, e, in)
		}
		if err != nil {
			return err
		}
	}
}

func next(in *tar.Reader) (entry, error) {
	h, err := in.Next()
	if err != nil {
		return entry{}, err
	}
	e := entry{Header: tar.Header{
		Typeflag: h.Typeflag, Name: path.Clean(h.Name), Linkname: h.Linkname, Mode: h.Mode & 0o1777, ModTime: h.ModTime, Uid: os.Geteuid(), Gid: os.Getegid(),
	}}
	if !filepath.IsLocal(h.Name) || strings.HasPrefix(e.Name+"/", stage+"/") {
		return entry{}, fmt.Errorf("%.200q lies outside the home folder", h.Name)
	}
	if h.Typeflag != tar.TypeReg {
		return e, nil
	}
	file := sparseMap{h.Size, []extent{{0, h.Size}}}
	text, sparse := h.PAXRecords[sparseRecord]
	valid := !sparse || json.Unmarshal([]byte(text), &file) == nil
	e.Size, e.extents = file.Size, file.Extents
	var end int64
	for _, x := range e.extents {
		valid = valid && x.Offset >= end && x.Offset <= e.Size && x.Length >= 0 && x.Length <= e.Size-x.Offset
		end = x.Offset + x.Length
	}
	if !valid || e.bytes() != h.Size {
		return entry{}, fmt.Errorf("the map of the holes in %.200q is wrong", h.Name)
	}
	return e, nil
}
