package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/computer-mcp/computer-mcp/e2e/harness"
)

// BenchmarkCopies brings up 20 worktrees of one web app, or $BENCH_COPIES, and reads what they cost while idle.
func BenchmarkCopies(b *testing.B) {
	n, err := strconv.Atoi(cmp.Or(os.Getenv("BENCH_COPIES"), "20"))
	if err != nil {
		b.Fatal(err)
	}
	repo, catalog := harness.NewRepository(b), harness.NewCatalog(b)
	catalog.Up(b, repo.Dir, "--context", "embedded")
	catalog.Must(b, "down", repo.Dir)
	var first, again, page, down times
	var all []*harness.Copy
	for i := range n {
		branch := fmt.Sprint("branch", i)
		dir := repo.Worktree(b, branch)
		first.add(func() { all = append(all, catalog.Up(b, dir, "--context", "embedded")) })
		page.add(func() {
			if got := all[i].Page(b); got != branch {
				b.Fatalf("%s served %q", branch, got)
			}
		})
		again.add(func() { catalog.Up(b, dir) })
	}
	var daemon struct{ PID int }
	catalog.JSON(b, &daemon, "daemon", "status")
	spaces := map[string]bool{}
	for _, m := range all {
		spaces[m.Sh(b, "readlink /proc/self/ns/pid")] = true
	}
	var guests []string
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if space, _ := os.Readlink(process + "/ns/pid"); spaces[space] {
			guests = append(guests, process)
		}
	}
	if len(guests) < n {
		b.Fatalf("only %d processes of %d copies can be seen; run this as root", len(guests), n)
	}
	own := []string{fmt.Sprint("/proc/", daemon.PID)}
	const quiet = 5 * time.Second
	time.Sleep(2 * time.Second)
	guestsBefore, ownBefore := sum(guests, "task/*/schedstat", ""), sum(own, "task/*/schedstat", "")
	time.Sleep(quiet)
	cost := func(processes []string, before float64) string {
		cpu := 100 * (sum(processes, "task/*/schedstat", "") - before) / float64(quiet)
		return fmt.Sprintf("%.0f MB and %.2f%% of a core", sum(processes, "smaps_rollup", "\nPss:")/1024, cpu)
	}
	idle := fmt.Sprintf("%d idle copies with their servers: %s, shared pages counted once; the daemon: %s", n, cost(guests, guestsBefore), cost(own, ownBefore))
	for _, m := range all {
		down.add(func() { catalog.Must(b, "down", m.ID) })
	}
	report(
		row{name: "`up` of a new worktree, until its app answers", ours: first, note: idle},
		row{name: "`up` of a running copy", ours: again},
		row{name: "A copy's first page through its host port", ours: page, note: "each served its own branch"},
		row{name: "`down`", ours: down})
}

// sum adds up the number that follows a label in the files that match a pattern in each process's folder.
func sum(processes []string, pattern, label string) (total float64) {
	for _, process := range processes {
		paths, _ := filepath.Glob(process + "/" + pattern)
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			_, after, _ := strings.Cut(string(text), label)
			var value float64
			_, _ = fmt.Sscan(after, &value) // A thread may have ended.
			total += value
		}
	}
	return total
}
