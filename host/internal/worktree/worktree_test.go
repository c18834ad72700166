//go:build unix

package worktree

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/computer-mcp/computer-mcp/host/internal/runtime"
	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// fixture runs a script beside the repositories shop, with its worktree fix, and other, and returns their folder.
func fixture(t *testing.T, script string) string {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", dir)
	cmd := exec.Command("sh", "-ec", `umask 022; git config --global user.name a; git config --global user.email a@example.com
		for r in shop other; do git init -q -b main $r; git -C $r commit -q --allow-empty -m a; done
		git -C shop worktree add -q ../fix; git -C other worktree add -q ../theirs
		`+script+"\nchmod 777 shop fix")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

func view(t *testing.T, dir string) *View {
	t.Helper()
	w, err := Find(dir)
	v, failed := w.View(t.TempDir())
	if err = errors.Join(err, failed); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestOnlyARepositorysOwnRecordsCount(t *testing.T) {
	dir := fixture(t, `git clone -q --bare shop bare.git; git -C bare.git worktree add -q ../lean
		cd fix; mkdir below file own link common; ln -s ../../other/.git link/.git; ln -s ../other out
		cp ../theirs/.git file; cp .git own; git init -q nested; git init -q common; echo ../../../other/.git > common/.git/commondir; cd ..`)
	for folder, want := range map[string]string{
		"shop": "shop", "fix": "shop", "fix/below": "shop", "lean": "bare.git", "fix/nested": "fix/nested", "fix/out": "other",
		"fix/file": "", "fix/own": "", "fix/link": "", "fix/common": "",
	} {
		w, err := Find(filepath.Join(dir, folder))
		if want == "" && !fault.Is(err, fault.InvalidArgument) || want != "" && w.Repository != filepath.Join(dir, want) {
			t.Errorf("%s gave %+v, %v; want %q", folder, w, err, want)
		}
	}
}

func TestAWorktreeThatBecameALinkIsNotMounted(t *testing.T) {
	dir := fixture(t, "cp fix/.git theirs/.git")
	w, err := Find(dir + "/fix")
	if err = errors.Join(err, os.RemoveAll(w.Path), os.Symlink("theirs", w.Path)); err != nil {
		t.Fatal(err)
	}
	if _, err := w.View(t.TempDir()); !fault.Is(err, fault.NotFound) {
		t.Error(err)
	}
	if found, err := Find(w.Path); err == nil {
		t.Errorf("found %+v", found)
	}
}

func TestWhatAGuestPlantedMountsAndRunsNothing(t *testing.T) {
	dir := fixture(t, `cd fix; ln -s ../other link; git init -q own; rm -r own/.git/objects; ln -s ../../../other/.git/objects own/.git/objects
		echo canary > ../private; ln -s ../../../private own/.git/index
		for key in core.fsmonitor core.pager pager.config; do git config -f own/.git/config $key "touch $HOME/ran"; done
		for path in link ../other own .git .; do git config -f .gitmodules "submodule.a$path.path" $path; done; cd ..`)
	for _, m := range view(t, dir+"/fix").Mounts {
		source, _ := filepath.EvalSymlinks(m.Source)
		if index, _ := os.ReadFile(source + "/index"); Within(dir+"/other", source) || strings.Contains(string(index), "canary") {
			t.Errorf("mounted %+v", m)
		}
	}
	if _, err := os.Stat(dir + "/ran"); err == nil {
		t.Error("git ran the guest's command")
	}
}

func TestWhereGitFindsCodeIsReadOnly(t *testing.T) {
	for script, target := range map[string]string{
		"git config core.hooksPath hooks":                                       "hooks",
		"git config --global core.hooksPath .husky/_":                           ".husky",
		"touch check; ln -s ../../check .git/hooks/pre-commit":                  "check",
		"touch team.config; git config include.path ../team.config":             "team.config",
		"mkdir lib; git config -f .gitmodules submodule.lib.path lib":           "lib",
		"git worktree add -q trees/a":                                           "trees/a",
		"git init -q old; git config -f .gitmodules submodule.old.path old":     "old/.git",
		"mkdir real; ln -s real hooks; git config core.hooksPath hooks # warns": "",
	} {
		v := view(t, fixture(t, "cd shop; "+script+"\ncd ..")+"/shop")
		closed := slices.ContainsFunc(v.Mounts, func(m runtime.Mount) bool { return m.Target == "/workspace/"+target && !m.Writable })
		if closed != (target != "") || closed != (len(v.Warnings) == 0) {
			t.Errorf("after %s: %+v, warnings %q", script, v.Mounts, v.Warnings)
		}
	}
}

func TestNoCredentialSurvivesMasking(t *testing.T) {
	forms := []string{"https://me:%@example.com/a.git", "https://%@example.com/a.git", "https://example.com/a.git?token=%", "%@example.com:a.git", "gcrypt::https://a:%@example.com", "ext::sh -c %"}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-z@:/?#%"\\ \n]{0,4}CANARY[a-z@:/?#%"\\ \n]{0,4}CANARY`).Draw(t, "secret")
		address := strings.Replace(rapid.SampledFrom(forms).Draw(t, "form"), "%", secret, 1)
		text := string(config{
			{key: "remote.origin.url", value: address}, {key: "remote.origin.pushurl", value: address}, {key: "branch.main.remote", value: address},
			{key: "submodule.a.url", value: address}, {key: "remote." + address + ".promisor", value: "true"}, {key: "url." + address + ".insteadof", value: "x"},
			{key: "http.extraheader", value: secret}, {key: "credential.helper", value: secret}, {key: "core.filemode", value: "false"},
		}.masked())
		if strings.Contains(text, "CANARY") || !strings.Contains(text, `filemode = "false"`) {
			t.Fatal(text)
		}
	})
}
