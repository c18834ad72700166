// Package rules holds the repository to the layout that docs/architecture.md describes.
package rules

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/computer-mcp/computer-mcp/"

type goPackage struct {
	ImportPath, Doc  string
	Imports, GoFiles []string
}

func packages(t *testing.T) (all []goPackage) {
	out, err := exec.Command("go", "list", "-json=ImportPath,Doc,Imports,GoFiles", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p goPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		p.ImportPath = strings.TrimPrefix(p.ImportPath, module)
		all = append(all, p)
	}
	return all
}

func TestEveryPackageSaysWhatItProvides(t *testing.T) {
	for _, p := range packages(t) {
		if p.Doc == "" && len(p.GoFiles) > 0 {
			t.Errorf("%s has no doc comment", p.ImportPath)
		}
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEachPromiseNamesTestsThatExist(t *testing.T) {
	var tests strings.Builder
	if err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, "_test.go") {
			tests.WriteString(read(t, path))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for _, name := range regexp.MustCompile("`((?:Test|Fuzz)\\w+)`").FindAllStringSubmatch(read(t, "docs/security.md"), -1) {
		if !strings.Contains(tests.String(), "func "+name[1]+"(") {
			t.Errorf("docs/security.md names %s, which is no test", name[1])
		}
	}
}

func TestTheDocsLinkToPagesThatExist(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range append(pages, "README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s", page, link[1])
			}
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	within := func(path string, trees ...string) bool {
		return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(path+"/", tree+"/") })
	}
	rules := []struct {
		imported string
		only     []string
		why      string
	}{
		{"host", []string{"host", "examples"}, "the guest and the wire know nothing of the host"},
		{"guestagent", []string{"guestagent"}, "the host knows a guest only by the wire"},
		{"host/internal/cli", []string{"host/cmd"}, "the command line is an edge"},
		{"host/internal/api", []string{"host/internal/daemon"}, "the API is an edge"},
		{"host/internal/daemon", []string{"host/internal/cli"}, "only the command line runs a daemon"},
		{"host/internal/runtime/container", []string{"host/internal/daemon", "host/internal/cli", "host/internal/runtime"}, "everything else works with any runtime"},
	}
	for _, p := range packages(t) {
		for _, imported := range p.Imports {
			imported, ours := strings.CutPrefix(imported, module)
			for _, rule := range rules {
				if ours && within(imported, rule.imported) && !within(p.ImportPath, rule.only...) {
					t.Errorf("%s imports %s, but %s", p.ImportPath, imported, rule.why)
				}
			}
		}
	}
}
