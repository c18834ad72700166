//go:build unix

package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// snapshot describes everything under dir.
func snapshot(dir string) map[string]string {
	all := map[string]string{}
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if name, _ := filepath.Rel(dir, path); err == nil && name != "." {
			all[name], _ = os.Readlink(path)
			if info.Mode().IsRegular() {
				content, _ := os.ReadFile(path)
				all[name] = fmt.Sprint(info.Mode()&0o700, info.ModTime().Unix(), string(content))
			}
		}
		return err
	})
	return all
}

func sh(t *testing.T, dir, script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestCopiesLandWhereDockerPutsThem(t *testing.T) {
	const untouched = "./dir/sub/old ./file"
	for _, c := range []struct {
		source, destination, files string
		code                       fault.Code
	}{
		{"a", "new", "./dir/sub/old ./file ./new", ""},
		{"a", "file", untouched, ""},
		{"a", "dir", "./dir/a ./dir/sub/old ./file", ""},
		{"link", "dirlink", "./dir/link ./dir/sub/old ./file", ""},
		{"sub", "new", "./dir/sub/old ./file ./new/b", ""},
		{"sub/", "new/", "./dir/sub/old ./file ./new/b", ""},
		{"sub", "dir", "./dir/sub/b ./dir/sub/old ./file", ""},
		{"sub/.", "dirlink", "./dir/b ./dir/sub/old ./file", ""},
		{"sub/.", "new", "./dir/sub/old ./file ./new/b", ""},
		{"a", "new/", untouched, fault.NotFound},
		{"a", "no/new", untouched, fault.NotFound},
		{"nosuch", "new", untouched, fault.NotFound},
		{"sub", "file", untouched, fault.Conflict},
		{".", "dir/sub/..", "./dir/a ./dir/sub/b ./dir/sub/old ./file", ""},
		{"pipe", "new", untouched, fault.InvalidArgument},
	} {
		from, to := t.TempDir(), t.TempDir()
		sh(t, from, "echo a > a; mkdir sub; touch sub/b; ln -s a link; mkfifo pipe")
		sh(t, to, "touch file; mkdir -p dir/sub; touch dir/sub/old; ln -s dir dirlink")
		var packed bytes.Buffer
		err := Pack(&packed, from+"/"+c.source, TopName(c.source))
		if err == nil {
			_, err = Unpack(&packed, to+"/"+c.destination, TopName(c.source), InnerLinks)
		}
		if got := sh(t, to, "find . -type f -o -name '.comp*' | sort"); got != c.files || (err != nil || c.code != "") && !fault.Is(err, c.code) {
			t.Errorf("%s to %s: got %s, %v", c.source, c.destination, got, err)
		}
	}
}

func TestATreeArrivesWholeOrNotAtAll(t *testing.T) {
	base := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		from, _ := os.MkdirTemp(base, "")
		to, _ := os.MkdirTemp(base, "")
		part := rapid.SampledFrom([]string{"a", "b c", "测", "-x\n", "caf\xe9", `d\e`, strings.Repeat("long", 50)})
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(part, 1, 3), 1, 8).Draw(t, "paths") {
			// A path that clashes with an earlier one is simply not made.
			path := filepath.Join(from, filepath.Join(parts...))
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			if rapid.Bool().Draw(t, "link") {
				_ = os.Symlink("nosuch/target", path)
			} else {
				_ = os.WriteFile(path, rapid.SliceOf(rapid.Byte()).Draw(t, "content"), rapid.SampledFrom([]fs.FileMode{0o400, 0o644, 0o755}).Draw(t, "mode"))
			}
		}
		var packed bytes.Buffer
		if err := Pack(&packed, from, "top"); err != nil {
			t.Fatal(err)
		}
		cut := io.MultiReader(bytes.NewReader(packed.Bytes()[:rapid.IntRange(0, packed.Len()).Draw(t, "cut")]), iotest.ErrReader(errors.New("lost")))
		if _, err := Unpack(cut, to, "top", InnerLinks); err == nil || len(snapshot(to)) > 0 {
			t.Fatalf("a lost connection gave %v and left %q", err, snapshot(to))
		}
		if _, err := Unpack(&packed, to, "top", InnerLinks); err != nil || !maps.Equal(snapshot(from), snapshot(to+"/top")) {
			t.Fatalf("%v: got %q, want %q", err, snapshot(to+"/top"), snapshot(from))
		}
	})
}

func TestNoArchiveReachesOutsideItsCopy(t *testing.T) {
	base, _ := filepath.EvalSymlinks(t.TempDir())
	sh(t, base, "mkdir to; echo secret > canary; echo mine > to/canary")
	before, top := snapshot(base), filepath.Join(base, "to", "top")
	accepted := 0
	path := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a", "b", "b", "..", ".", "canary"}), 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	rapid.Check(t, func(t *rapid.T) {
		defer os.RemoveAll(top)
		// A second copy meets whatever the first one left.
		for range 2 {
			var packed bytes.Buffer
			out := tar.NewWriter(&packed)
			for range rapid.IntRange(1, 4).Draw(t, "entries") {
				prefix := rapid.SampledFrom([]string{"top/", "top/", "top/", "top/a/", "top/b/", "", base + "/"})
				_ = out.WriteHeader(&tar.Header{
					Name: prefix.Draw(t, "prefix") + path.Draw(t, "name"), Mode: 0o6777,
					Linkname: rapid.SampledFrom([]string{"", "", "../", "top/", base + "/"}).Draw(t, "from") + path.Draw(t, "target"),
					Typeflag: rapid.SampledFrom([]byte{tar.TypeSymlink, tar.TypeReg, tar.TypeDir, tar.TypeLink, tar.TypeChar}).Draw(t, "type"),
				})
			}
			_ = out.Close()
			if _, err := Unpack(&packed, filepath.Dir(top), "top", InnerLinks); err == nil {
				accepted++
			}
		}
		after := snapshot(base)
		for name := range snapshot(top) {
			info, _ := os.Lstat(filepath.Join(top, name))
			real, err := filepath.EvalSymlinks(filepath.Join(top, name))
			if err == nil && !strings.HasPrefix(real+"/", top+"/") || info.Mode()&(fs.ModeSetuid|fs.ModeSetgid|fs.ModeDevice) != 0 {
				t.Fatalf("%s is %v and leads to %s", name, info.Mode(), real)
			}
			delete(after, "to/top/"+name)
		}
		if delete(after, "to/top"); !maps.Equal(before, after) {
			t.Fatalf("outside changed to %q", after)
		}
	})
	if accepted == 0 {
		t.Error("every archive was refused")
	}
}

func TestLinksThatLeaveTheCopyAreReported(t *testing.T) {
	from, to := t.TempDir(), t.TempDir()
	sh(t, from, "mkdir d; touch f; ln -s ../f d/in; ln -s .. d/top; ln -s d/top/.. chained; ln -s ../../f d/out; ln -s /etc absolute; mkfifo pipe")
	var packed bytes.Buffer
	if err := Pack(&packed, from, "x"); err != nil {
		t.Fatal(err)
	}
	copied, err := Unpack(&packed, to, "x", InnerLinks)
	if got := sh(t, to, "find . -type l | sort"); err != nil || got != "./x/d/in ./x/d/top" || strings.Join(copied.SkippedNames, " ") != "x/absolute x/chained x/d/out x/pipe" {
		t.Errorf("made %s; %+v, %v", got, copied, err)
	}
}
