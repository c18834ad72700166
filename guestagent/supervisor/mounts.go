package supervisor

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// guardMounts runs before any program of a copy.
func guardMounts(s wire.Settings) error {
	for target, inode := range s.Mounts {
		var found unix.Stat_t
		if err := unix.Lstat(target, &found); err != nil || inode != 0 && found.Ino != inode {
			return fmt.Errorf("%s is not the folder that the host checked: it was replaced just now, or the engine runs on another machine", target)
		}
	}
	if len(s.Mounts) == 0 {
		return nil
	}
	return forbidUnmounting()
}

// forbidUnmounting denies every program the two calls that drop mounts from a namespace of its own. Only a mount
// keeps .git from being renamed, and only for those whose namespace has it. Podman's profile allows both.
func forbidUnmounting() error {
	const (
		load, mask, equal, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		numberAt, architectureAt  = 0, 4
		x32                       = 0x40000000
	)
	native := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	// 32-bit programs number their calls otherwise: umount, umount2 and pivot_root.
	compat := map[string][3]uint32{"amd64": {22, 52, 217}, "arm64": {22, 52, 218}}[runtime.GOARCH]
	filter := []unix.SockFilter{
		{Code: load, K: architectureAt}, {Code: equal, K: native, Jf: 4},
		{Code: load, K: numberAt}, {Code: mask, K: ^uint32(x32)},
		{Code: equal, K: unix.SYS_UMOUNT2, Jt: 6}, {Code: equal, K: unix.SYS_PIVOT_ROOT, Jt: 5, Jf: 4},
		{Code: load, K: numberAt}, {Code: equal, K: compat[0], Jt: 3}, {Code: equal, K: compat[1], Jt: 2}, {Code: equal, K: compat[2], Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 || thread != 0 {
		return errors.Join(errors.New("the worktree's mounts cannot be guarded"), errno)
	}
	return nil
}
