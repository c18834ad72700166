package volume

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

type failer interface{ Fatal(...any) }

func must(t failer, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, files map[string]string) *os.Root {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { _ = root.Close() })
	for name, content := range files {
		must(t, root.MkdirAll(filepath.Dir(name), 0o755))
		must(t, root.WriteFile(name, []byte(content), 0o644))
	}
	return root
}

// describe lists what a copy must keep, or only the files' contents.
func describe(t failer, root *os.Root, fully bool) string {
	var lines []string
	must(t, filepath.Walk(root.Name(), func(path string, info fs.FileInfo, err error) error {
		if err != nil || !fully && info.IsDir() {
			return err
		}
		line := strings.TrimPrefix(path, root.Name())
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			line += "=" + string(content)
		}
		if target, _ := os.Readlink(path); fully {
			line += fmt.Sprint(info.Mode(), info.ModTime().UnixNano(), target, info.Sys().(*syscall.Stat_t).Nlink)
		}
		lines = append(lines, line)
		return nil
	}))
	return strings.Join(lines, " ")
}

func TestACopyAndAnUnpackedPackEqualTheirSource(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		source, folders, last := folder(t, nil), []string{"."}, ""
		for i := range rapid.IntRange(0, 12).Draw(r, "entries") {
			name := filepath.Join(rapid.SampledFrom(folders).Draw(r, "in"), fmt.Sprint(i, rapid.SampledFrom([]string{"", " é\n", "\xff", strings.Repeat("x", 150)}).Draw(r, "name")))
			switch kind := rapid.IntRange(0, 4).Draw(r, "kind"); {
			case kind == 0:
				must(t, source.Mkdir(name, 0o750))
				folders = append(folders, name)
			case kind == 1:
				must(t, source.Symlink("/etc/../nowhere", name))
			case kind == 2 && last != "":
				must(t, source.Link(last, name))
			default:
				file, err := source.OpenFile(name, os.O_CREATE|os.O_WRONLY, fs.FileMode(rapid.IntRange(0, 0o377).Draw(r, "mode"))|0o400)
				must(t, err)
				for _, at := range rapid.SliceOfN(rapid.Int64Range(0, 100_000), 0, 4).Draw(r, "writes") {
					_, err = file.WriteAt([]byte("data"), at)
					must(t, err)
				}
				must(t, file.Truncate(rapid.Int64Range(0, 120_000).Draw(r, "size")))
				must(t, file.Close())
				must(t, source.Chtimes(name, time.Time{}, time.Unix(0, rapid.Int64Range(1, 1<<60).Draw(r, "time"))))
				last = name
			}
		}
		copied, unpacked := folder(t, nil), folder(t, nil)
		usage, err := Copy(t.Context(), source.Name(), "", copied)
		must(r, err)
		var packed bytes.Buffer
		must(r, Pack(t.Context(), source.Name(), &packed))
		must(r, Unpack(t.Context(), &packed, usage, unpacked))
		if want := describe(t, source, true); describe(t, copied, true) != want || describe(t, unpacked, true) != want {
			r.Fatal("a copy differs from its source")
		}
	})
}

func TestAReplacementCutOffAtAnyStepSettlesToTheOldFilesOrTheNew(t *testing.T) {
	const before, after = "/a=old /b=old", "/a=new /c=new"
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"a": "old", "b": "old", partial + "/a": "ne"}, before},
		{map[string]string{"a": "old", "b": "old", whole + "/a": "new", whole + "/c": "new"}, after},
		{map[string]string{old + "/a": "old", "b": "old", whole + "/a": "new", whole + "/c": "new"}, after},
		{map[string]string{old + "/a": "old", old + "/b": "old", arriving + "/a": "new", arriving + "/c": "new"}, after},
		{map[string]string{old + "/a": "old", old + "/b": "old", "a": "new", arriving + "/c": "new"}, after},
		{map[string]string{old + "/b": "old", "a": "new", "c": "new"}, after},
	} {
		home := folder(t, c.files)
		must(t, home.MkdirAll(old, 0o700))
		must(t, Settle(home))
		if got := describe(t, home, false); got != c.want {
			t.Errorf("%v settled to %s, want %s", c.files, got, c.want)
		}
	}
}

func TestTheRefCounterNeverGoesBack(t *testing.T) {
	for _, counts := range [][2]string{{"2000", "1000"}, {"1000", "2000"}} {
		home := folder(t, map[string]string{wire.RefCounter: counts[0]})
		_, err := Replace(t.Context(), folder(t, map[string]string{wire.RefCounter: counts[1]}).Name(), home)
		must(t, err)
		if got := readRefs(home); got != 2000 {
			t.Errorf("from %v the counter became %d", counts, got)
		}
	}
}

func TestAWorktreeBecomesTheWorkspaceWithoutItsRepository(t *testing.T) {
	source := folder(t, map[string]string{"profile": "mine", "workspace/hidden": "under the mount"})
	worktree := folder(t, map[string]string{"app.js": "code", ".git/config": "password", "module/.git": "gitdir: /host"})
	target := folder(t, nil)
	_, err := Copy(t.Context(), source.Name(), worktree.Name(), target)
	must(t, err)
	if got := describe(t, target, false); got != "/profile=mine /workspace/app.js=code" {
		t.Error(got)
	}
}
