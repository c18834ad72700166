package files

import (
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"
	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/archive"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

func (w *workspace) upload(request wire.UploadRequest, s *link.Stream) error {
	name, old, err := w.prepare(request.Path)
	if err != nil {
		return err
	}
	var flags uint
	if !request.Overwrite {
		if flags = unix.RENAME_NOREPLACE; old != nil {
			return fault.New(fault.AlreadyExists, "%s already exists", w.shown(name)).Try("Choose another name, or ask to overwrite it.")
		}
	}
	size, err := w.replace(name, old, s, flags)
	if err != nil {
		return w.about(name, err)
	}
	return s.Send(wire.Written{Path: w.shown(name), Written: size, Size: size})
}

func (w *workspace) download(request wire.PathRequest, s *link.Stream) error {
	file, info, name, err := w.open(request.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	entry := describe(filepath.Base(w.shown(name)), info)
	if err := s.Send(entry); err != nil {
		return err
	}
	if !info.IsDir() {
		return archive.CopyExactly(s, file, info.Size())
	}
	buffered := bufio.NewWriterSize(s, 128<<10)
	out := zip.NewWriter(buffered)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	if err := w.zip(out, name, entry.Name); err != nil {
		return err
	}
	return errors.Join(out.Close(), buffered.Flush())
}

// zip adds a file, or a folder with all in it. Links and special files are left
// out: the owner unpacks a zip with some other program, which may follow them.
func (w *workspace) zip(out *zip.Writer, name, as string) error {
	info, err := w.root.Lstat(name)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() || strings.HasPrefix(info.Name(), archive.StagePrefix) {
		return w.about(name, err)
	}
	file, err := w.root.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return w.about(name, err)
	}
	defer file.Close()
	// A backslash is a separator on Windows, where `..\x` would leave the folder.
	header := &zip.FileHeader{Name: strings.ReplaceAll(as, `\`, "_"), Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode() & (fs.ModeDir | fs.ModePerm))
	if info.IsDir() {
		header.Name += "/"
	}
	content, err := out.CreateHeader(header)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return archive.CopyExactly(content, file, info.Size())
	}
	children, err := file.Readdirnames(-1)
	for _, child := range children {
		if err := w.zip(out, filepath.Join(name, child), as+"/"+child); err != nil {
			return err
		}
	}
	return err
}

func handleCopy(mux *link.Mux, workspace string) {
	// Joining would drop a final slash or `/.`, which have a meaning here.
	absolute := func(path string) string {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			return wire.Home + "/" + rest
		}
		if filepath.IsAbs(path) {
			return path
		}
		return workspace + "/" + path
	}
	wire.FilesPack.Handle(mux, func(_ context.Context, request wire.PathRequest, s *link.Stream) error {
		return archive.Pack(s, absolute(request.Path), archive.TopName(request.Path))
	})
	wire.FilesUnpack.Handle(mux, func(_ context.Context, request wire.UnpackRequest, s *link.Stream) error {
		copied, err := archive.Unpack(s, absolute(request.Path), request.Name, archive.AllLinks)
		if err != nil {
			return err
		}
		return s.Send(copied)
	})
}
