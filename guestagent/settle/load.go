package settle

import (
	"os"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/computer-mcp/computer-mcp/guestagent/window"
)

// load measures the processes that can still change the screen in answer to an action:
// the X server, the window manager, and the process trees that own windows.
type load struct {
	// elders are the processes that ran before the action. Any other may be a program that it started.
	elders  family
	members map[int]*member
	// targets are the owners of the windows that had the keyboard at some time during the action.
	targets map[int]bool
}

type member struct {
	used   time.Duration
	target bool
}

// survey finds the processes to measure. Those already known keep their clocks.
func (s *Settler) survey(l *load) {
	x := s.x
	list, focus, check := x.Property(x.Root, "_NET_CLIENT_LIST"), x.Property(x.Root, "_NET_ACTIVE_WINDOW"), x.Property(x.Root, "_NET_SUPPORTING_WM_CHECK")
	server := window.OwnerOf(x, x.Root)
	active, owners := focus.Word(), map[uint32]window.Owner{}
	for _, id := range append(list.Words(), check.Word()) {
		if id != 0 {
			owners[id] = window.OwnerOf(x, xproto.Window(id))
		}
	}
	// A new process is read afresh each time, since a launcher leaves it to be adopted.
	everyone, roots := l.elders.rescan(), map[int]bool{server.PID(): true}
	for pid, parent := range everyone {
		// It has no window yet. The agent itself starts the browser.
		if _, old := l.elders[pid]; !old && (parent == 1 || parent == os.Getpid()) {
			roots[pid] = true
		}
	}
	for id, owner := range owners {
		pid := owner.PID()
		roots[pid] = true
		l.targets[pid] = l.targets[pid] || id == active
	}
	// The agent's own descendants are jobs, unless they own a window themselves.
	delete(roots, os.Getpid())
	delete(roots, 0)
	// On the owner's own desktop, the agent and its daemon may descend from the window that first called them.
	delete(everyone, os.Getpid())
	delete(everyone, os.Getppid())
	children := everyone.children()
	for root := range roots {
		for _, pid := range tree(children, root) {
			if _, old := l.elders[pid]; l.members[pid] == nil && old {
				l.members[pid] = &member{used: cpuTime(pid)}
			} else if l.members[pid] == nil {
				l.members[pid] = &member{target: true}
			}
			l.members[pid].target = l.members[pid].target || l.targets[root]
		}
	}
}

// sample returns the CPU time used since the last sample, by the targets and by everything.
func (l *load) sample() (targets, all time.Duration) {
	for pid, m := range l.members {
		now := cpuTime(pid)
		used := max(0, now-m.used)
		m.used = now
		all += used
		if m.target {
			targets += used
		}
	}
	return targets, all
}

// runnable reports whether a target, or anything, has a thread that wants to run.
func (l *load) runnable() (targets, all bool) {
	for pid, m := range l.members {
		if (m.target || !all) && runnable(pid) {
			if m.target {
				return true, true
			}
			all = true
		}
	}
	return false, all
}
