package runtime

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
)

func TestCheckPackages(t *testing.T) {
	if err := CheckPackages([]string{"jq", "g++", "python3.13-venv", "0ad", "hello=2.10-5", "vim=2:9.1~rc1+b1"}); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"", "-y", "git-", "git=1-", "git=", "Git", "a b", "git;id", "$(id)", "lib*", "./x.deb", "~i", "git\n"} {
		if err := CheckPackages([]string{name}); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%q gives %v", name, err)
		}
	}
	if err := CheckPackages(slices.Repeat([]string{"jq"}, limits.Packages+1)); !fault.Is(err, fault.TooLarge) {
		t.Errorf("too many give %v", err)
	}
}

func TestNoPackageHoldsShellSyntax(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`[a-z]{2,5}(=[0-9.]{1,4})?`).Draw(t, "name")
		at := rapid.IntRange(0, len(name)).Draw(t, "at")
		syntax := rapid.SampledFrom(strings.Split(" \t\n;&|$`'\"\\*?[](){}<>!#/", "")).Draw(t, "syntax")
		if bad := name[:at] + syntax + name[at:]; CheckPackages([]string{bad}) == nil {
			t.Fatalf("%q passes", bad)
		}
	})
}
