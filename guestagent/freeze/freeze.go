// Package freeze stops the desktop user's programs while their files are copied. It uses signals, not the engine's
// pause: that needs a cgroup which rootless Podman may lack, and would last for ever if the daemon died.
package freeze

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/link"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// stopPatience bounds the wait for processes that are busy in the kernel. They run none of their own code meanwhile.
const stopPatience = 2 * time.Second

// Handle serves wire.Freeze, calling save first. The frozen are listed in the file at note,
// so that a worker which follows one that died thaws them.
func Handle(mux *link.Mux, note string, save func(context.Context)) {
	var left []int
	if text, err := os.ReadFile(note); err == nil && json.Unmarshal(text, &left) == nil {
		thaw(note, left)
	}
	var one sync.Mutex
	wire.Freeze.Handle(mux, func(ctx context.Context, none link.None, s *link.Stream) error {
		one.Lock()
		defer one.Unlock()
		save(ctx)
		defer thaw(note, stopAll(note))
		silence := time.AfterFunc(limits.FreezeSilence, func() { _ = s.Close() })
		defer silence.Stop()
		err := s.Send(none)
		for err == nil && silence.Reset(limits.FreezeSilence) {
			err = s.Recv(&none)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return fault.New(fault.Timeout, "the daemon fell silent, so the programs were thawed").Try("Try again.")
	})
}

// stopAll stops parents before their children, and thaw goes the other way, so that no shell sees its job stop.
func stopAll(note string) (frozen []int) {
	seen := map[int]bool{os.Getpid(): true}
	deadline := time.Now().Add(stopPatience)
	await := func(pid int) {
		for p, ok := inspect(pid); ok && !strings.Contains("TtZ", p.state) && time.Now().Before(deadline); p, ok = inspect(pid) {
			time.Sleep(100 * time.Microsecond)
		}
	}
	for {
		// Each round finds those that were forked during the last.
		round := slices.DeleteFunc(running(), func(p process) bool { return seen[p.pid] })
		if len(round) == 0 {
			return frozen
		}
		for _, p := range round {
			frozen, seen[p.pid] = append(frozen, p.pid), true
		}
		text, _ := json.Marshal(frozen)
		_ = os.WriteFile(note, text, 0o600) // A full disk must not prevent the copy.
		for _, p := range round {
			if slices.Contains(frozen, p.parent) {
				await(p.parent)
			}
			_ = syscall.Kill(p.pid, syscall.SIGSTOP)
		}
		for _, p := range round {
			await(p.pid)
		}
	}
}

func thaw(note string, frozen []int) {
	for _, pid := range slices.Backward(frozen) {
		_ = syscall.Kill(pid, syscall.SIGCONT)
	}
	_ = os.Remove(note)
}

type process struct {
	pid, parent, began int
	name, state        string
}

func inspect(pid int) (p process, ok bool) {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	_, rest, _ := strings.Cut(string(text), "(")
	end := strings.LastIndexByte(rest, ')')
	fields := strings.Fields(rest[end+1:])
	if len(fields) < 20 {
		return p, false
	}
	p = process{pid: pid, name: rest[:end], state: fields[0]}
	p.parent, _ = strconv.Atoi(fields[1])
	p.began, _ = strconv.Atoi(fields[19])
	return p, true
}

// running lists the processes that are this user's to stop, oldest first. One that somebody else stopped stays so.
func running() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, _ := strconv.Atoi(e.Name())
		p, ok := inspect(pid)
		// PID 1 would wake its own at once. They write nothing to the home, and keep the screen alive.
		supervised := p.parent == 1 && slices.Contains([]string{"Xvfb", "openbox", "tint2", "dbus-daemon"}, p.name)
		if ok && !supervised && !strings.Contains("Tt", p.state) && syscall.Kill(pid, 0) == nil {
			all = append(all, p)
		}
	}
	slices.SortFunc(all, func(a, b process) int { return cmp.Or(a.began-b.began, a.pid-b.pid) })
	return all
}
