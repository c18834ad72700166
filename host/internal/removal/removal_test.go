package removal

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for command, want := range map[string]string{
		`rm -rf a "b c" d\ e -- -f`:                             "a|b c|d e|-f",
		`echo rm x; grep rm y # rm z`:                           "",
		"cat <<E\nrm x\nE":                                      "",
		`git rm --cached x; git commit -m "rm y"; find .`:       "",
		`cd /tmp && (sudo -u me /bin/rm x) | tee $(unlink y)`:   "x|y",
		`for f in *; do rm "$f.bak" "$(echo token)"; done`:      "….bak|…",
		`A=b env C=d timeout 5 bash -lc 'rmdir x; eval "rm y"'`: "x|y",
		`find logs -name '*.old' -delete; find -exec rm {} +`:   "logs|.",
		`ls | xargs -n 1 rm -f; git -C r clean -fdx`:            "…|.",
		`shred -n 3 -u key; gio trash old`:                      "key|old",
	} {
		found, understood := Find(command)
		var paths []string
		for _, r := range found {
			paths = append(paths, r.Path)
		}
		if got := strings.Join(paths, "|"); got != want || !understood {
			t.Errorf("%s: got %q (understood: %t), want %q", command, got, understood, want)
		}
	}
}

func TestLinesBeforeBadSyntaxCount(t *testing.T) {
	if found, understood := Find("rm x\nif then ("); understood || len(found) != 1 {
		t.Errorf("got %v, understood: %t", found, understood)
	}
}
