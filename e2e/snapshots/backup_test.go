package snapshots

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/computer-mcp/computer-mcp/e2e/engines"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

const opening = "computer-mcp backup 1\n"

// entries returns what a backup holds, by name.
func entries(t *testing.T, backup []byte) map[string][]byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(backup), int64(len(backup)))
	must(t, err)
	all := map[string][]byte{}
	for _, entry := range archive.File {
		content, err := entry.Open()
		must(t, err)
		all[entry.Name], err = io.ReadAll(content)
		must(t, err)
	}
	return all
}

// forge returns a backup with a right checksum, in which one entry is added or replaced.
func forge(t *testing.T, backup []byte, name string, content []byte) []byte {
	t.Helper()
	all, out := entries(t, backup), bytes.NewBufferString(opening)
	all[name] = content
	archive := zip.NewWriter(out)
	archive.SetOffset(int64(len(opening)))
	for name, content := range all {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = w.Write(content)
		must(t, err)
	}
	must(t, archive.Close())
	return fmt.Appendf(out.Bytes(), "\nsha256 %x\n", sha256.Sum256(out.Bytes()))
}

func home(t *testing.T, headers ...tar.Header) []byte {
	t.Helper()
	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	for _, h := range headers {
		must(t, w.WriteHeader(&h))
		_, err := w.Write(make([]byte, h.Size))
		must(t, err)
	}
	must(t, w.Close())
	return zstd.EncodeTo(nil, plain.Bytes())
}

func backUp(t *testing.T, m *harness.Computer) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "my computer.backup")
	m.Must(t, "backup", path)
	content, err := os.ReadFile(path)
	must(t, err)
	return path, content
}

func TestABackupOnPodmanIsRestoredOnDocker(t *testing.T) {
	const canary = "c4n4ry-of-the-shell"
	m := harness.NewCatalog(t, "NO_PROXY="+canary).Start(t, "moving", append(embedded, "--host-port", "9", "--screen", "1024x640")...)
	m.Sh(t, oddFiles)
	skill, grant := teach(t, m, greeting), m.Grant(t, "work")
	var draft struct{ Revision string }
	m.JSON(t, &draft, "teach", "show", skill)
	m.Must(t, "teach", "confirm", skill, "--revision", draft.Revision)
	rows := filepath.Join(t.TempDir(), "rows.csv")
	must(t, os.WriteFile(rows, []byte("who\nAda\n"), 0o600))
	m.Must(t, "teach", "run", skill, "--inputs", rows)
	m.Must(t, "task", "assign", "--goal", "Water the plants", "--connection", grant.ConnectionID)
	video := filepath.Join("workflows", skill+".webm")
	must(t, os.MkdirAll(filepath.Join(m.Catalog.Home, "media", m.ComputerID, "workflows"), 0o700))
	must(t, os.WriteFile(filepath.Join(m.Catalog.Home, "media", m.ComputerID, video), []byte("frames"), 0o600))

	store := m.Catalog.Command(m.Args("secret", "set", "login", "--site", "example.test")...)
	store.Stdin = strings.NewReader(canary)
	must(t, harness.Finish(store).Err())

	path, backup := backUp(t, m)
	equal(t, "the file's mode", run(t, "stat", "-c", "%a", path), "600")
	m.Refused(t, "already_exists", "backup", path)
	for name, content := range entries(t, backup) {
		if bytes.Contains(content, []byte(canary)) || bytes.Contains(content, []byte(grant.Token(t))) {
			t.Errorf("%s holds a token, a secret or a variable of the shell", name)
		}
	}

	there := harness.NewCatalog(t, engines.Docker(t).Env...)
	want(t, there.Must(t, "restore", path), "network is offline", "localhost:9")
	moved := &harness.Computer{Catalog: there, Name: m.Name}
	moved.JSON(t, moved, "start")
	want(t, moved.Must(t, "status"), "docker.sock", "1024x640")
	equal(t, "the files", moved.Sh(t, inventory), m.Sh(t, inventory))
	want(t, moved.Must(t, "task", "list"), "Water the plants", "interrupted")
	want(t, moved.Must(t, "activity"), "teach_batch", "restore")
	equal(t, "the secrets", moved.Must(t, "--json", "secret", "list"), "[]\n")
	there.Must(t, "activity", "--verify")
	equal(t, "the video", run(t, "cat", filepath.Join(there.Home, "media", moved.ComputerID, video)), "frames")
	want(t, moved.Refused(t, "conflict", "teach", "run", skill, "--inputs", rows).Message, "have run before")
	equal(t, "a fork on Docker", forkOf(t, moved, "twin").Sh(t, "cat /workspace/hard"), "one")

	// Beside the original, the skills need new ids, and must still know which rows have run.
	m.Catalog.Refused(t, "already_exists", "restore", path)
	want(t, m.Catalog.Must(t, append([]string{"restore", path, "--name", "again", "--trust"}, embedded...)...), "only the host's localhost:9")
	again := &harness.Computer{Catalog: m.Catalog, Name: "again"}
	var skills []struct{ ID string }
	again.JSON(t, &skills, "teach", "list")
	want(t, again.Refused(t, "conflict", "teach", "run", skills[0].ID, "--inputs", rows).Message, "have run before")
	m.Catalog.Must(t, "activity", "--verify")
}

func TestADamagedOrHostileBackupIsRefusedAndLosesNothing(t *testing.T) {
	m := start(t)
	m.Sh(t, "echo kept > /workspace/note")
	skill := teach(t, m, greeting)
	m.Must(t, "stop")
	_, good := backUp(t, m)
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	edited := func(old, replacement string) []byte {
		manifest := entries(t, good)["computer.json"]
		if !bytes.Contains(manifest, []byte(old)) {
			t.Fatalf("there is no %s in %s", old, manifest)
		}
		return forge(t, good, "computer.json", bytes.Replace(manifest, []byte(old), []byte(replacement), 1))
	}
	withHome := func(headers ...tar.Header) []byte { return forge(t, good, "home.tar.zst", home(t, headers...)) }
	file := filepath.Join(t.TempDir(), "bad.backup")
	for _, c := range []struct {
		code, cause string
		backup      []byte
	}{
		{"invalid_argument", "not a computer-mcp backup", nil},
		{"invalid_argument", "not a computer-mcp backup", make([]byte, 8<<20)},
		{"invalid_argument", "cut short", good[:len(good)-100]},
		{"invalid_argument", "damaged", flipped},
		{"conflict", "newer", bytes.Replace(good, []byte("backup 1"), []byte("backup 2"), 1)},
		{"invalid_argument", "does not belong", forge(t, good, "media/../../escaped", []byte("x"))},
		{"invalid_argument", "not an id", edited(skill, "../../../escaped")},
		{"invalid_argument", "settings are not valid", edited(`"apt":[]`, `"apt":["x;reboot"]`)},
		{"invalid_argument", "not valid", forge(t, good, "history.jsonl", []byte("{"))},
		{"invalid_argument", "outside the home", withHome(tar.Header{Name: "../escaped", Size: 1})},
		{"invalid_argument", "escapes", withHome(tar.Header{Name: "up", Typeflag: tar.TypeSymlink, Linkname: "/etc"}, tar.Header{Name: "up/escaped", Size: 1})},
		{"invalid_argument", "a device", withHome(tar.Header{Name: "disk", Typeflag: tar.TypeBlock})},
		{"invalid_argument", "announces", withHome(tar.Header{Name: "bomb", Size: 64 << 20})},
		{"too_large", "has room for", edited(`"bytes":`, `"bytes":9999999999`)},
	} {
		must(t, os.WriteFile(file, c.backup, 0o600))
		want(t, m.Catalog.Refused(t, c.code, append([]string{"restore", file, "--name", m.Name + "-bad"}, embedded...)...).Message, c.cause)
	}
	equal(t, "what is left in the catalog", run(t, "find", filepath.Dir(m.Catalog.Home), "-name", "escaped*", "-o", "-path", "*/incoming/*"), "")
	if listed := m.Catalog.Must(t, "list"); strings.Contains(listed, "-bad") {
		t.Errorf("a refused backup became a computer:\n%s", listed)
	}
	awaitClean(t, m)

	must(t, os.WriteFile(file, edited(`"network":"offline"`, `"network":"lan","display":{},"copy":{"worktree":"/"}`), 0o600))
	want(t, m.Catalog.Must(t, append([]string{"restore", file, "--name", "wide"}, embedded...)...), "network is offline", "Left out", "lan")
	m.Must(t, "start")
	equal(t, "the original", m.Sh(t, "cat /workspace/note"), "kept")
}
