package script

import (
	"regexp"
	"testing"
)

// Each file passes tsc alone, but once they are joined a second function of one name silently replaces the first.
func TestNoNameIsDeclaredTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)^(?:async )?(?:function\*?|const|let|class) (\w+)`).FindAllStringSubmatch(Agent("c"), -1) {
		if seen[found[1]] {
			t.Errorf("%s is declared twice", found[1])
		}
		seen[found[1]] = true
	}
	if !seen["walk"] {
		t.Error("the declarations were not found")
	}
}
