package screen

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestExamples(t *testing.T) {
	m, b, built := harness.Shared(t), tab.New(t), t.TempDir()
	b.Go(m.ConsoleURL)
	build := exec.Command("go", "build", "-trimpath", "-o", built, "./examples/go/...")
	build.Dir = harness.Root
	must(t, harness.Finish(build).Err())
	for language, command := range map[string]func(string) []string{
		"go": func(name string) []string { return []string{filepath.Join(built, name)} },
		"python": func(name string) []string {
			return []string{"python3", "-B", filepath.Join(harness.Root, "examples/python", name+".py")}
		},
	} {
		dir := t.TempDir()
		run := func(name string, args ...string) harness.Output {
			argv := append(command(name), args...)
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env = dir, append(slices.Clone(m.Catalog.Env), "PATH="+filepath.Dir(harness.Binary)+":"+os.Getenv("PATH"))
			return harness.Finish(cmd)
		}
		saved := func(name string) []byte {
			content, err := os.ReadFile(filepath.Join(dir, name))
			must(t, err)
			return content
		}

		must(t, run("screenshot").Err())
		picture, err := png.Decode(bytes.NewReader(saved("screenshot.png")))
		if must(t, err); picture.Bounds().Dx() != 1280 {
			t.Errorf("%s: the screenshot is %v", language, picture.Bounds())
		}

		name, content := language+" & ü.txt", strings.Repeat("测试 Привет\n", 20000)
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		if out := run("files", name); out.Stdout != content || m.Sh(t, "wc -c < '/workspace/"+name+"'") != fmt.Sprint(len(content)) {
			t.Errorf("%s: the file did not go there and back: %v", language, out)
		}
		if out := run("files", name); out.Status == 0 || !strings.Contains(out.Stderr, "exists") {
			t.Errorf("%s: a second upload should be refused: %v", language, out)
		}
		m.Sh(t, "rm '/workspace/"+name+"'")

		var seconds float64
		out := run("recording")
		if _, err := fmt.Sscanf(out.Stdout, "recording.webm %f s", &seconds); err != nil || out.Status != 0 || seconds < 2 {
			t.Fatalf("%s: no two seconds of video: %v", language, out)
		}
		play(t, b, saved("recording.webm"), seconds)
		m.Must(t, "record", "delete", latest(t, m).ID)
	}
}
