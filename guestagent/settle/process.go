package settle

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// process is what /proc says of a process or thread.
type process struct {
	state            byte
	parent, terminal int
}

func readProcess(dir string) (process, bool) {
	// os.ReadFile costs twice the system calls, and a browser has a hundred threads.
	fd, err := unix.Open(dir+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer unix.Close(fd)
	var buffer [160]byte
	n, err := unix.Read(fd, buffer[:])
	if err != nil {
		return process{}, false
	}
	// After the name in brackets come state, parent, group, session and terminal.
	fields := bytes.Fields(buffer[bytes.LastIndexByte(buffer[:n], ')')+1 : n])
	if len(fields) < 5 {
		return process{}, false
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	terminal, _ := strconv.Atoi(string(fields[4]))
	return process{state: fields[0][0], parent: parent, terminal: terminal}, true
}

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// entries lists the process or thread ids in a directory of /proc.
func entries(dir string) []int {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(-1) // A process that ends meanwhile leaves a shorter list.
	ids := make([]int, 0, len(names))
	for _, name := range names {
		if name[0] <= '9' {
			if id, err := strconv.Atoi(name); err == nil {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// cpuTime reads a process's CPU clock, which needs no privilege. It is zero once the process has ended.
func cpuTime(pid int) time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|schedulerClock), &t) != nil {
		return 0
	}
	return time.Duration(t.Nano())
}

// runnable reports whether any thread of a process is running, or waiting for a processor or a disk.
// On a loaded machine such a thread has work to do although it uses no CPU.
func runnable(pid int) bool {
	tasks := procDir(pid) + "/task/"
	for _, id := range entries(tasks) {
		if thread, _ := readProcess(tasks + strconv.Itoa(id)); thread.state == 'R' || thread.state == 'D' {
			return true
		}
	}
	return false
}

// Asleep reports whether there was a moment at which all the processes slept. Looking at each in turn
// would not show that, since one may wake another; so none may have used any CPU meanwhile.
func Asleep(pids ...int) bool {
	used := func() (sum time.Duration) {
		for _, pid := range pids {
			sum += cpuTime(pid)
		}
		return sum
	}
	before := used()
	for range 2 { // The second look catches one that has been woken but has not run yet.
		if slices.ContainsFunc(pids, runnable) {
			return false
		}
	}
	return used() == before
}

// family is each process's parent. It is never changed once it has been made.
type family map[int]int

// rescan returns the family as it is now, reading only the processes that are new.
func (f family) rescan() family {
	now := make(family, len(f))
	for _, pid := range entries("/proc") {
		parent, known := f[pid]
		if !known {
			p, _ := readProcess(procDir(pid))
			parent = p.parent
		}
		now[pid] = parent
	}
	return now
}

func (f family) children() map[int][]int {
	children := map[int][]int{}
	for pid, parent := range f {
		children[parent] = append(children[parent], pid)
	}
	return children
}

// tree returns a process and its descendants, without those on a terminal of their own:
// a build that runs in a terminal window is no part of that window's answer to a click.
func tree(children map[int][]int, root int) []int {
	top, ok := readProcess(procDir(root))
	if !ok {
		return nil
	}
	members := []int{root}
	for i := 0; i < len(members); i++ {
		for _, child := range children[members[i]] {
			if p, ok := readProcess(procDir(child)); ok && p.parent == members[i] && (p.terminal == 0 || p.terminal == top.terminal) {
				members = append(members, child)
			}
		}
	}
	return members
}
