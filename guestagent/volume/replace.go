package volume

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// A container's volume cannot be exchanged, so a replacement is built inside it, in a folder of root's.
// The name that the new files have there says how far it has come.
const (
	stage = ".computer-restore"
	// partial files are thrown away, and the home is as it was.
	partial = stage + "/partial"
	// whole files will take the home's place, whatever happens. The old ones are being moved out.
	whole = stage + "/whole"
	// arriving files are being moved in.
	arriving = stage + "/arriving"
	old      = stage + "/old"
)

// Replace gives the home the source's files in place of its own. No program may be running in it.
func Replace(ctx context.Context, source string, home *os.Root) (usage wire.Usage, err error) {
	lock, err := lock(home)
	if err != nil {
		return usage, err
	}
	defer lock.Close()
	if err := settle(home); err != nil {
		return usage, err
	}
	defer func() { err = errors.Join(err, settle(home)) }()
	if err := errors.Join(home.RemoveAll(stage), home.MkdirAll(partial, 0o700), home.Mkdir(old, 0o700)); err != nil {
		return usage, err
	}
	staged, err := home.OpenRoot(partial)
	if err != nil {
		return usage, err
	}
	defer staged.Close()
	if usage, err = Copy(ctx, source, "", staged); err != nil {
		return usage, err
	}
	if err := errors.Join(keepRefs(home, staged), unix.Syncfs(int(lock.Fd())), ctx.Err()); err != nil {
		return usage, err
	}
	return usage, home.Rename(partial, whole)
}

// Settle ends a replacement that was interrupted, one way or the other. It runs before a computer's programs do.
func Settle(home *os.Root) error {
	lock, err := lock(home)
	if err != nil {
		return err
	}
	defer lock.Close()
	return settle(home)
}

func lock(home *os.Root) (*os.File, error) {
	folder, err := home.Open(".")
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

func settle(home *os.Root) error {
	info, err := home.Lstat(stage)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// The desktop user can make a folder of this name, but not one of root's.
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return err
	}
	if _, err := home.Lstat(whole); err == nil {
		if err := moveAll(home, ".", old); err != nil {
			return err
		}
		if err := home.Rename(whole, arriving); err != nil {
			return err
		}
	}
	if _, err := home.Lstat(arriving); err == nil {
		if err := moveAll(home, arriving, "."); err != nil {
			return err
		}
	}
	return home.RemoveAll(stage)
}

func moveAll(home *os.Root, from, to string) error {
	all, err := names(home, from)
	for _, name := range all {
		if err == nil && name != stage {
			err = home.Rename(path.Join(from, name), path.Join(to, name))
		}
	}
	return err
}

// keepRefs carries the ref counter over, so that a ref which an agent still holds never comes to mean another element.
func keepRefs(home, staged *os.Root) error {
	count := readRefs(home)
	if count <= readRefs(staged) {
		return nil
	}
	info, err := home.Stat(".")
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if err := errors.Join(staged.MkdirAll(path.Dir(wire.RefCounter), 0o700), staged.RemoveAll(wire.RefCounter),
		staged.WriteFile(wire.RefCounter, []byte(strconv.Itoa(count)), 0o600)); err != nil {
		return err
	}
	for name := wire.RefCounter; name != "." && err == nil; name = path.Dir(name) {
		err = staged.Lchown(name, int(owner.Uid), int(owner.Gid))
	}
	return err
}

func readRefs(home *os.Root) int {
	if info, err := home.Lstat(wire.RefCounter); err != nil || !info.Mode().IsRegular() {
		return 0
	}
	file, err := home.Open(wire.RefCounter)
	if err != nil {
		return 0
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, 20))
	count, _ := strconv.Atoi(string(text))
	return count
}
