package supervisor

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/computer-mcp/computer-mcp/guestagent/logs"
	"github.com/computer-mcp/computer-mcp/guestagent/volume"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

const userName = "user"

func runtimeDir(s wire.Settings) string { return fmt.Sprintf("/run/user/%d", s.UID) }
func busAddress(s wire.Settings) string { return "unix:path=" + runtimeDir(s) + "/bus" }

// sessionEnv is the image's environment with the desktop's on top.
func sessionEnv(s wire.Settings) []string {
	session := []string{
		"HOME=" + wire.Home, "USER=" + userName, "LOGNAME=" + userName, "SHELL=/bin/bash", "LANG=" + s.Locale,
		"DISPLAY=" + display, "XAUTHORITY=" + authority, "XENVIRONMENT=/etc/X11/Xdefaults",
		"XDG_RUNTIME_DIR=" + runtimeDir(s), "XDG_SESSION_TYPE=x11", "DBUS_SESSION_BUS_ADDRESS=" + busAddress(s),
		"BROWSER=chromium", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1",
		"GSK_RENDERER=cairo", // Without GLX, GTK 4 draws black windows.
		// The X server has no GLX, and GTK would otherwise load the GL libraries to find that out.
		"GDK_GL=disable",
	}
	session = append(session, networkEnv()...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return value == "" || slices.ContainsFunc(session, func(own string) bool { return strings.HasPrefix(own, name+"=") })
	})
	return append(inherited, session...)
}

// resetRunFiles replaces what the last run left, and makes a new X cookie.
func resetRunFiles(s wire.Settings) error {
	return errors.Join(
		os.RemoveAll(runDir), os.RemoveAll("/run/user"), os.RemoveAll("/tmp/.X11-unix"),
		os.MkdirAll(string(logs.Default), 0o755), os.Chown(string(logs.Default), s.UID, s.GID),
		os.MkdirAll("/tmp/.X11-unix", 0o755), os.Chmod("/tmp/.X11-unix", 0o777|fs.ModeSticky),
		os.Mkdir("/run/user", 0o755), os.Mkdir(runtimeDir(s), 0o700), os.Chown(runtimeDir(s), s.UID, s.GID),
		os.Mkdir(authorityDir, 0o700), os.Chown(authorityDir, s.UID, s.GID),
		os.WriteFile(authority, newAuthority(), 0o600), os.Chown(authority, s.UID, s.GID),
	)
}

func clearDisplayLocks() {
	_ = os.RemoveAll("/tmp/.X0-lock")
	_ = os.RemoveAll("/tmp/.X11-unix/X0")
}

// newAuthority is an Xauthority file with one random cookie for this host's display 0.
func newAuthority() []byte {
	const familyLocal = 256
	host, _ := os.Hostname()
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie)
	entry := binary.BigEndian.AppendUint16(nil, familyLocal)
	for _, field := range []string{host, display[1:], "MIT-MAGIC-COOKIE-1", string(cookie)} {
		entry = append(binary.BigEndian.AppendUint16(entry, uint16(len(field))), field...)
	}
	return entry
}

// writeAccount gives the desktop user's ids a name, in place of any that the image or the engine gave them.
func writeAccount(s wire.Settings) error {
	return errors.Join(
		setEntry("/etc/passwd", fmt.Sprintf("%s:*:%d:%d::%s:/bin/bash\n", userName, s.UID, s.GID, wire.Home)),
		setEntry("/etc/group", fmt.Sprintf("%s:*:%d:\n", userName, s.GID)),
	)
}

// setEntry puts the entry first, where a look-up by id finds it. Others with that id stay, since packages name them.
func setEntry(path, entry string) error {
	old, err := os.ReadFile(path)
	if err != nil || strings.HasPrefix(string(old), entry) {
		return err
	}
	for line := range strings.Lines(string(old)) {
		if !strings.HasPrefix(line, userName+":") {
			entry += line
		}
	}
	return os.WriteFile(path, []byte(entry), 0o644)
}

// writeHosts replaces the engine's files, which are filled with the host's own names and name servers.
func writeHosts() error {
	host, _ := os.Hostname()
	return errors.Join(
		os.WriteFile("/etc/hosts", fmt.Appendf(nil, "127.0.0.1 localhost\n::1 localhost ip6-localhost\n127.0.1.1 %s\n", host), 0o644),
		os.WriteFile("/etc/resolv.conf", nil, 0o644),
	)
}

// prepareHome runs before any program of the desktop user, so nothing changes under it.
func prepareHome(s wire.Settings) error {
	home, err := os.OpenRoot(wire.Home)
	if err != nil {
		return err
	}
	defer home.Close()
	if err := volume.Settle(home); err != nil {
		return fmt.Errorf("finish an interrupted restore: %w", err)
	}
	info, err := home.Stat(".")
	if err != nil {
		return err
	}
	if owner := info.Sys().(*syscall.Stat_t); int(owner.Uid) != s.UID || int(owner.Gid) != s.GID {
		if err := adoptHome(home, s); err != nil {
			return fmt.Errorf("give %s to the desktop user: %w", wire.Home, err)
		}
	}
	if home.Mkdir("workspace", 0o755) == nil {
		_ = home.Lchown("workspace", s.UID, s.GID)
	}
	if err := os.Symlink(wire.Home+"/workspace", wire.Workspace); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// After a hard stop, Chromium's lock names a process id that another program may have by now.
	locks, _ := fs.Glob(home.FS(), ".config/*/Singleton*")
	for _, lock := range locks {
		_ = home.Remove(lock)
	}
	return nil
}

// adoptHome furnishes a new volume, or takes over one that came from another user.
func adoptHome(home *os.Root, s wire.Settings) error {
	if entries, _ := fs.ReadDir(home.FS(), "."); len(entries) == 0 {
		_ = os.CopyFS(wire.Home, os.DirFS("/etc/skel")) // An image need not have one.
	}
	err := filepath.WalkDir(wire.Home, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == wire.Home {
			return err
		}
		return os.Lchown(path, s.UID, s.GID)
	})
	if err != nil {
		return err
	}
	// The folder itself comes last, so that an interrupted walk is repeated.
	return os.Chown(wire.Home, s.UID, s.GID)
}
