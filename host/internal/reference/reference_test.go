// Package reference keeps docs/reference equal to what the code declares. `make reference` rewrites the pages.
package reference

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docker/go-units"
	"github.com/spf13/cobra"

	"github.com/computer-mcp/computer-mcp/host/internal/cli"
	"github.com/computer-mcp/computer-mcp/host/internal/schema"
	"github.com/computer-mcp/computer-mcp/host/internal/tools"
)

var update = flag.Bool("update", false, "rewrite the pages")

const root = "../../.."

func TestThePagesAreCurrent(t *testing.T) {
	for name, write := range map[string]func(*testing.T, *page){"tools": toolsPage, "commands": commandsPage, "limits": limitsPage} {
		p := new(page)
		p.line("<!-- Written by `make reference`. -->\n")
		write(t, p)
		path, want := filepath.Join(root, "docs/reference", name+".md"), strings.TrimSpace(p.String())+"\n"
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("docs/reference/%s.md is out of date; run `make reference`", name)
		}
	}
}

type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		p.WriteString("| " + strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace(strings.TrimSpace(cell)) + " ")
	}
	p.line("|")
}

func (p *page) head(cells ...string) {
	p.row(cells...)
	p.line("%s|", strings.Repeat("|---", len(cells)))
}

func toolsPage(_ *testing.T, p *page) {
	p.line("# Tools\n\nA result's first block is text: a JSON object, or an outline. A failure has `isError` and the text\n" +
		"`{\"error\": CODE, \"message\": …, \"hint\": …}`. [Connecting agents](../connecting.md) explains the codes and the lease.\n")
	for _, t := range tools.All() {
		needs := "Needs " + string(t.Access) + " access"
		if t.Fleet {
			needs += " to a fleet"
		}
		if t.Effect >= tools.Runs {
			needs += ", the lease and consent"
		}
		p.line("## %s\n\n%s\n\n%s.\n", t.Name, t.Description, needs)
		if s := t.Schema(); len(s.Properties) > 0 {
			p.head("Argument", "Takes", "Meaning")
			arguments(p, "", s)
			p.line("")
		}
	}
}

func arguments(p *page, prefix string, s *schema.Schema) {
	for _, a := range s.Properties {
		name := "`" + prefix + a.Name + "`"
		if slices.Contains(s.Required, a.Name) {
			name += " (required)"
		}
		p.row(name, a.Wanted(), a.Description)
		if a.Items != nil && len(a.Items.Properties) < 8 {
			arguments(p, prefix+a.Name+"[].", a.Items)
		}
	}
}

func commandsPage(_ *testing.T, p *page) {
	root := cli.Root()
	p.line("# Commands\n\nExit status is 0, 1 for a failure, or 2 for wrong usage. Progress goes to standard error. Every command takes:\n")
	p.line("```\n%s```\n", root.PersistentFlags().FlagUsages())
	var walk func(*cobra.Command)
	walk = func(parent *cobra.Command) {
		for _, c := range parent.Commands() {
			if c.Hidden {
				continue
			}
			if c.HasSubCommands() {
				walk(c)
				continue
			}
			p.line("## %s\n\n%s.\n", strings.TrimPrefix(c.CommandPath(), "computer-mcp "), strings.TrimSuffix(cmp.Or(c.Long, c.Short), "."))
			p.line("```\n%s %s\n%s```\n", parent.CommandPath(), c.Use, c.LocalNonPersistentFlags().FlagUsages())
		}
	}
	walk(root)
}

func limitsPage(t *testing.T, p *page) {
	fset := token.NewFileSet()
	paths, _ := filepath.Glob(filepath.Join(root, "shared/limits/*.go"))
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(fset, path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	pkg, err := (&types.Config{Importer: importer.ForCompiler(fset, "gc", exportData)}).Check("limits", fset, files, nil)
	if err != nil {
		t.Fatal(err)
	}
	p.line("# Limits\n")
	p.head("Limit", "Value")
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok {
				name := spec.Names[0].Name
				sentence, documented := strings.CutPrefix(spec.Doc.Text(), name+" is ")
				if !documented {
					t.Errorf("the comment on limits.%s must begin %q", name, name+" is ")
					continue
				}
				p.row(strings.ToUpper(sentence[:1])+sentence[1:], spell(pkg.Scope().Lookup(name).(*types.Const)))
			}
		}
	}
}

// exportData asks the go command, because a test built with -trimpath does not know where the standard library is.
func exportData(pkg string) (io.ReadCloser, error) {
	path, err := exec.Command("go", "list", "-trimpath", "-export", "-f", "{{.Export}}", pkg).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(path)))
}

func spell(c *types.Const) string {
	n, whole := constant.Int64Val(constant.ToInt(c.Val()))
	switch {
	case !whole:
		return c.Val().String()
	case c.Type().String() == "time.Duration":
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(n).String())
	case strings.HasSuffix(c.Name(), "Bytes") && n%1024 == 0:
		return units.BytesSize(float64(n))
	case strings.HasSuffix(c.Name(), "Bytes"):
		return fmt.Sprint(n, " bytes")
	}
	return fmt.Sprint(n)
}
