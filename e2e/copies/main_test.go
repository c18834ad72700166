package copies

import (
	"strings"
	"testing"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = map[string]string

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fails runs scripts in the guest that must each fail.
func fails(t *testing.T, m *harness.Copy, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if out := m.Sh(t, "if ("+script+") >/dev/null 2>&1; then echo worked; fi"); out != "" {
			t.Errorf("`%s` worked in %s", script, m.Name)
		}
	}
}

func servesAgain(t *testing.T, m *harness.Copy, page string) {
	t.Helper()
	harness.Eventually(t, m.Name+" to serve "+page, func() bool {
		got, _ := m.Fetch()
		return got == page
	})
}
