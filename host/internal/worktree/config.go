package worktree

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
)

// git runs a command that only reads records: it starts no hook, filter or monitor, and never looks at the worktree.
func git(gitDir string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "--git-dir", gitDir}, args...)...)
	cmd.Dir = gitDir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %.300s", err, strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		return "", fault.New(fault.Unavailable, "git cannot read %q: %v", gitDir, err).Try("Check that git is installed, and that `git status` works there.")
	}
	return string(out), nil
}

// setting is one line of git's configuration, and the file that it stands in.
type setting struct{ file, key, value string }

type config []setting

func readConfig(gitDir string, args ...string) (c config, err error) {
	out, err := git(gitDir, append([]string{"config", "--list", "--null", "--show-origin"}, args...)...)
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		key, value, hasValue := strings.Cut(fields[1], "\n")
		if !hasValue {
			value = "true"
		}
		c = append(c, setting{against(gitDir, filepath.FromSlash(strings.TrimPrefix(fields[0], "file:"))), key, value})
	}
	return c, err
}

func (c config) get(key string) string {
	for _, s := range slices.Backward(c) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// shown are the settings that status, diff and log depend on. Any other may hold a credential or a command.
const shown = ` core.repositoryformatversion core.filemode core.symlinks core.ignorecase core.precomposeunicode core.autocrlf core.eol
 core.sparsecheckout core.sparsecheckoutcone index.sparse extensions.objectformat extensions.refstorage
 remote.*.url remote.*.fetch remote.*.promisor branch.*.remote branch.*.merge submodule.active submodule.*.url submodule.*.active submodule.*.ignore `

// masked is the configuration that a guest reads.
func (c config) masked() []byte {
	// Owners and inodes may look different inside, which must not make every file look changed.
	text := []byte("[core]\n\tbare = false\n\tcheckStat = minimal\n")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	for _, s := range c {
		first, last := strings.Index(s.key, "."), strings.LastIndex(s.key, ".")
		if first < 0 {
			continue
		}
		header, name, kind := s.key[:first], s.key[last+1:], s.key
		if first != last {
			subsection := s.key[first+1 : last]
			if subsection != maskURL(subsection) {
				continue
			}
			header, kind = header+` "`+quote(subsection)+`"`, header+".*."+name
		}
		if name == "url" || name == "remote" {
			s.value = maskURL(s.value)
		}
		if slices.Contains(strings.Fields(shown), kind) {
			text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", header, name, quote(s.value))
		}
	}
	return text
}

// maskURL drops the user, password and query of a remote's address. A token may stand in any of them.
func maskURL(address string) string {
	if strings.HasPrefix(address, "ext::") {
		return "ext::" // The rest is a command line.
	}
	scheme := regexp.MustCompile(`^([a-z]+::)?[a-z+]+://`).FindString(address)
	rest := address[len(scheme):]
	// Either mark may also be part of a password or a token, so only what lies after every @ and before every ? is safe.
	begin, end := strings.LastIndex(rest, "@")+1, strings.Index(rest+"?", "?")
	return scheme + rest[min(begin, end):end]
}
