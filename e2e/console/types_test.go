package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/console/tab"
	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// schema is as much of JSON Schema as the API's values use.
type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	Items      *schema
	Properties map[string]schema
	Required   []string
}

func (s schema) typeScript() string {
	var parts []string
	switch {
	case s.Ref != "":
		return path.Base(s.Ref)
	case s.Enum != nil:
		for _, word := range s.Enum {
			parts = append(parts, tab.Quote(word))
		}
		return strings.Join(parts, " | ")
	case s.Items != nil:
		return "Array<" + s.Items.typeScript() + ">"
	case s.Properties != nil:
		for name, field := range s.Properties {
			mark := "?"
			if slices.Contains(s.Required, name) {
				mark = ""
			}
			parts = append(parts, tab.Quote(name)+mark+": "+field.typeScript())
		}
		return "{" + strings.Join(parts, "; ") + "}"
	case s.Type == "integer":
		return "number"
	case s.Type == "number", s.Type == "string", s.Type == "boolean":
		return fmt.Sprint(s.Type)
	}
	return "unknown"
}

// signIn runs the example of docs/api.md as it stands there, and returns the owner's token.
func signIn(t *testing.T, c *harness.Catalog) string {
	page, err := os.ReadFile(filepath.Join(harness.Root, "docs/api.md"))
	noError(t, err)
	_, example, _ := strings.Cut(string(page), "```sh\nlink=")
	example, _, _ = strings.Cut(example, "```")
	cmd := exec.Command("sh", "-c", "link="+example)
	cmd.Env = append(slices.Clone(c.Env), "PATH="+filepath.Dir(harness.Binary)+":"+os.Getenv("PATH"))
	var credential struct{ Token string }
	if out := harness.Finish(cmd); json.Unmarshal([]byte(out.Stdout), &credential) != nil || credential.Token == "" {
		t.Fatalf("the example gave no token: %v", out)
	}
	return credential.Token
}

func TestTheConsolesTypesFitTheAPI(t *testing.T) {
	m := harness.NewCatalog(t).Init(t, "typed")
	request, err := http.NewRequest(http.MethodGet, strings.TrimSuffix(m.ConsoleURL, "/c/typed/")+"/v1/openapi.json", nil)
	noError(t, err)
	request.Header.Set("Authorization", "Bearer "+signIn(t, m.Catalog))
	response, err := http.DefaultClient.Do(request)
	noError(t, err)
	defer response.Body.Close()
	var api struct {
		Components struct{ Schemas map[string]schema }
	}
	noError(t, json.NewDecoder(response.Body).Decode(&api))

	var module []byte
	for name, s := range api.Components.Schemas {
		module = fmt.Appendf(module, "export type %s = %s;\n", name, s.typeScript())
	}
	dir := t.TempDir()
	noError(t, os.WriteFile(filepath.Join(dir, "api.ts"), module, 0o600))
	config := fmt.Sprintf(`{"extends": %s, "compilerOptions": {"paths": {"api": ["./api.ts"]}}, "include": [], "files": [%s, %s]}`,
		tab.Quote(harness.Root+"/tsconfig.json"), tab.Quote(harness.Root+"/e2e/console/testdata/types.ts"), tab.Quote(harness.Root+"/host/console/src/css.d.ts"))
	noError(t, os.WriteFile(filepath.Join(dir, "tsconfig.json"), []byte(config), 0o600))
	if out, err := exec.Command(filepath.Join(harness.Root, "node_modules/.bin/tsc"), "--project", dir).CombinedOutput(); err != nil {
		t.Fatalf("tsc: %v\n%s", err, out)
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
