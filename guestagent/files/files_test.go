package files

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/link/linktest"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type fixture struct {
	*testing.T
	dir    string
	client *link.Client
}

// setUp makes a workspace that is a link, as a computer's is, beside a file `canary`, and runs the script in it.
func setUp(t *testing.T, script string) fixture {
	f := fixture{T: t, dir: t.TempDir()}
	f.sh("mkdir real; ln -s real workspace; echo secret > canary; cd workspace; " + script)
	f.dir = filepath.Join(f.dir, "workspace")
	mux := link.NewMux()
	Handle(mux, f.dir)
	f.client = linktest.Dial(t, mux)
	return f
}

func (f fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func (f fixture) read(request wire.ReadRequest) (wire.Content, error) {
	return wire.FilesRead.Call(f.Context(), f.client, request)
}

func (f fixture) write(request wire.WriteRequest) error {
	_, err := wire.FilesWrite.Call(f.Context(), f.client, request)
	return err
}

func (f fixture) wantCode(what any, err error, code fault.Code) {
	f.Helper()
	if !fault.Is(err, code) || fault.From(err).Hint == "" {
		f.Errorf("%.80v: got %v, want %s with a hint", what, err, code)
	}
}

func TestNothingOutsideTheWorkspaceIsReached(t *testing.T) {
	f := setUp(t, `mkdir sub; echo in > sub/in; ln -s ../canary up; ln -s "$PWD/../canary" absolute; ln -s .. parent; ln -s / top; ln -s ../new dangling
		ln -s "$PWD/sub" inner; ln -s "$(pwd -P)/sub/in" physical`)
	canary := filepath.Join(filepath.Dir(f.dir), "canary")
	for _, path := range []string{"../canary", "sub/../../canary", canary, f.dir + "/../canary", f.dir + "x", "up", "absolute", "parent/canary", "top" + canary, "dangling", "~/x", "nosuch/../up"} {
		_, err := f.read(wire.ReadRequest{Path: path})
		f.wantCode(path, err, fault.Forbidden)
		f.wantCode(path, f.write(wire.WriteRequest{Path: path}), fault.Forbidden)
		_, err = wire.FilesList.Call(t.Context(), f.client, wire.ListRequest{Path: path})
		f.wantCode(path, err, fault.Forbidden)
	}
	_, err := wire.FilesDelete.Call(t.Context(), f.client, wire.PathRequest{Path: "parent/canary"})
	f.wantCode("delete", err, fault.Forbidden)
	if got := f.sh("cat ../canary; ls .."); got != "secret\ncanary\nreal\nworkspace\n" {
		t.Errorf("outside is now %q", got)
	}
	for _, path := range []string{"sub/in", "./sub//in", f.dir + "/sub/in", "sub/../sub/in", "inner/in", "physical"} {
		if got, err := f.read(wire.ReadRequest{Path: path}); err != nil || *got.Text != "in\n" {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestWhatCannotBeReadOrWrittenSaysWhy(t *testing.T) {
	f := setUp(t, `mkfifo pipe; mkdir sub; ln -s loop loop; echo x > file; printf 'a\0b' > binary; printf 'caf\351' > latin; printf '\211PNG\r\n\032\n' > cut.png; echo old > locked; chmod 444 locked`)
	for _, path := range []string{"pipe", "sub", "", "loop", "file/x", "nul\x00", strings.Repeat("n", 300)} {
		_, err := f.read(wire.ReadRequest{Path: path})
		f.wantCode(path, err, fault.InvalidArgument)
		f.wantCode(path, f.write(wire.WriteRequest{Path: path, Append: true}), fault.InvalidArgument)
	}
	for _, request := range []wire.ReadRequest{{Path: "binary"}, {Path: "latin"}, {Path: "cut.png"}, {Path: "file", Offset: 3}, {Path: "file", Encoding: "morse"}} {
		_, err := f.read(request)
		f.wantCode(request, err, fault.InvalidArgument)
	}
	_, err := f.read(wire.ReadRequest{Path: "nosuch"})
	f.wantCode("nosuch", err, fault.NotFound)
	f.wantCode("locked", f.write(wire.WriteRequest{Path: "locked"}), fault.Forbidden)
	f.wantCode("base64", f.write(wire.WriteRequest{Path: "file", Text: "no!", Encoding: "base64"}), fault.InvalidArgument)
	f.wantCode("latin1", f.write(wire.WriteRequest{Path: "file", Text: "测", Encoding: "latin1"}), fault.InvalidArgument)
	if got := f.sh("cat file locked"); got != "x\nold\n" {
		t.Errorf("a refused write left %q", got)
	}
}

func TestWritingKeepsModesAndLinks(t *testing.T) {
	f := setUp(t, "echo old > script; chmod 750 script; ln -s script link")
	for _, request := range []wire.WriteRequest{
		{Path: "link", Text: "new"}, {Path: "script", Text: "IG1v\ncmU=", Encoding: "base64", Append: true},
		{Path: "a/b/c", Text: "!", Append: true}, {Path: "empty"},
	} {
		if err := f.write(request); err != nil {
			t.Fatal(err)
		}
	}
	if got := f.sh("cat script a/b/c empty; stat -c ' %a' script; readlink link; ls -A"); got != "new more! 750\nscript\na\nempty\nlink\nscript\n" {
		t.Errorf("got %q", got)
	}
}

func TestPagesJoinToTheWholeFile(t *testing.T) {
	f := setUp(t, "")
	rapid.Check(t, func(t *rapid.T) {
		encoding := rapid.SampledFrom([]string{"", "UTF8", "utf-16le", "gb18030", "base64"}).Draw(t, "encoding")
		text := rapid.StringOf(rapid.SampledFrom([]rune("a\r\n\"é测😀\x1b\uFFFD"))).Draw(t, "text")
		limit := rapid.IntRange(0, 9).Draw(t, "limit")
		if limit == 0 {
			text = strings.Repeat(text, 2000)
		}
		data, _ := bytesOf(wire.WriteRequest{Text: text, Encoding: strings.TrimPrefix(encoding, "base64")})
		if err := os.WriteFile(filepath.Join(f.dir, "text"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		got := ""
		for page := (wire.Content{Truncated: true}); page.Truncated; {
			var err error
			offset := page.NextOffset
			if page, err = f.read(wire.ReadRequest{Path: "text", Offset: offset, Limit: limit, Encoding: encoding}); err != nil || len(*page.Text) > limits.TextBytes || page.Truncated && page.NextOffset <= offset {
				t.Fatalf("at %d: %+v, %v", offset, page, err)
			}
			if encoding == "base64" {
				raw, _ := base64.StdEncoding.DecodeString(*page.Text)
				*page.Text = string(raw)
			}
			got += *page.Text
		}
		if got != text {
			t.Fatalf("got %.200q", got)
		}
	})
}

func TestImagesFitAResult(t *testing.T) {
	f := setUp(t, "")
	noise := image.NewRGBA(image.Rect(0, 0, 1700, 1500))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for i := 3; i < len(noise.Pix); i += 4 {
		noise.Pix[i] = 255
	}
	for name, c := range map[string]struct {
		picture image.Image
		scaled  bool
	}{"noise.png": {noise, true}, "strip.png": {image.NewGray(image.Rect(0, 0, 9000, 2)), true}, "small.gif": {image.NewGray(image.Rect(0, 0, 9, 7)), false}} {
		var file bytes.Buffer
		if filepath.Ext(name) == ".gif" {
			_ = gif.Encode(&file, c.picture, nil)
		} else {
			_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, c.picture)
		}
		_ = os.WriteFile(filepath.Join(f.dir, name), file.Bytes(), 0o600)
		got, err := f.read(wire.ReadRequest{Path: name})
		if err != nil {
			t.Fatal(err)
		}
		config, _, err := image.DecodeConfig(bytes.NewReader(got.Data))
		if err != nil || len(got.Data) > limits.ImageBytes || config.Width > limits.ImageEdge || config.Width != got.Width || (got.Original != nil) != c.scaled {
			t.Errorf("%s: %d bytes, %+v, original %v, %v", name, len(got.Data), config, got.Original, err)
		}
	}
}

func TestAPhotographIsShownUpright(t *testing.T) {
	f := setUp(t, "")
	var lying bytes.Buffer
	_ = jpeg.Encode(&lying, image.NewGray(image.Rect(0, 0, 40, 20)), nil)
	const turnRight = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	_ = os.WriteFile(filepath.Join(f.dir, "photo.jpg"), []byte(lying.String()[:2]+turnRight+lying.String()[2:]), 0o600)
	got, err := f.read(wire.ReadRequest{Path: "photo.jpg"})
	if err != nil {
		t.Fatal(err)
	}
	if sent, err := jpeg.DecodeConfig(bytes.NewReader(got.Data)); err != nil || sent.Width != 20 || got.Height != 40 {
		t.Errorf("sent %+v as %dx%d, %v", sent, got.Width, got.Height, err)
	}
}

func TestALargeFolderIsListedInPages(t *testing.T) {
	f := setUp(t, "touch f{1000..1999}")
	next := 1000
	for offset, more := 0, true; more; more = offset > 0 {
		page, err := wire.FilesList.Call(t.Context(), f.client, wire.ListRequest{Offset: offset})
		if err != nil || page.Total != 1000 || len(page.Entries) > limits.TextBytes/leastEntryBytes {
			t.Fatalf("%d entries of %d, %v", len(page.Entries), page.Total, err)
		}
		for _, entry := range page.Entries {
			if entry.Name != fmt.Sprint("f", next) {
				t.Fatalf("got %s for f%d", entry.Name, next)
			}
			next++
		}
		offset = page.NextOffset
	}
	if next != 2000 {
		t.Errorf("the pages end before f%d", next)
	}
}

func TestRenamingAndDeletingLoseNothingElse(t *testing.T) {
	f := setUp(t, "echo a > a; echo b > b; mkdir d; touch d/kept; ln -s d link")
	for request, code := range map[wire.RenameRequest]fault.Code{
		{From: "a", To: "b"}: fault.AlreadyExists, {From: "a", To: "no/a"}: fault.NotFound, {From: "no", To: "c"}: fault.NotFound,
		{From: "d", To: "d/e"}: fault.InvalidArgument, {From: "a", To: "../a"}: fault.Forbidden,
	} {
		_, err := wire.FilesRename.Call(t.Context(), f.client, request)
		f.wantCode(request, err, code)
	}
	for _, path := range []string{"", ".", "/", "d/..", f.dir, f.dir + "/"} {
		_, err := wire.FilesDelete.Call(t.Context(), f.client, wire.PathRequest{Path: path})
		f.wantCode(path, err, fault.InvalidArgument)
	}
	_, renamed := wire.FilesRename.Call(t.Context(), f.client, wire.RenameRequest{From: "a", To: "d/c"})
	_, deleted := wire.FilesDelete.Call(t.Context(), f.client, wire.PathRequest{Path: "link/"})
	if got := f.sh("cat b d/c; ls . d"); renamed != nil || deleted != nil || got != "b\na\n.:\nb\nd\n\nd:\nc\nkept\n" {
		t.Errorf("got %q, %v, %v", got, renamed, deleted)
	}
}
