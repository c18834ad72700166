// Package logs keeps a computer's output in size-bounded channels, one file each.
//
// A file only grows, and its old bytes are freed by punching a hole. So an offset is a cursor that
// stays valid for good, and writers and readers in different processes need no lock.
package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// Dir is a folder of channels.
type Dir string

// Default is where a computer's channels are. It belongs to the desktop user, and is emptied at each start.
const Default Dir = "/run/computer/logs"

const (
	// JobPrefix starts the name of every job's channel.
	JobPrefix = "job-"
	// Browser is the browser's channel. It is known, and empty, before the browser first starts.
	Browser = "browser"

	suffix = ".log"
	// slack is how much a writer adds between two trims.
	slack = 256 << 10
)

var unfit = regexp.MustCompile(`[^\pL\pN._+-]`)

// Name makes a channel's name from a program's name or path.
func Name(program string) string {
	name := []rune(unfit.ReplaceAllString(filepath.Base(program), "-"))
	return string(name[:min(len(name), 48)])
}

// Path is the channel's file.
func (d Dir) Path(channel string) string { return filepath.Join(string(d), Name(channel)+suffix) }

// Kept is how many of its latest bytes a channel keeps.
func Kept(channel string) int64 {
	if strings.HasPrefix(channel, JobPrefix) {
		return limits.JobLogBytes
	}
	return limits.LogBytes
}

// Writer appends to a channel. It is safe for concurrent use.
type Writer struct {
	file      *os.File
	keep      int64
	untrimmed atomic.Int64
}

// Open returns a writer for the channel, which may have others.
func (d Dir) Open(channel string) (*Writer, error) {
	if err := os.MkdirAll(string(d), 0o755); err != nil {
		return nil, fmt.Errorf("make the log folder: %w", err)
	}
	// Root writes here too, so a link that the desktop user left must not be followed.
	file, err := os.OpenFile(d.Path(channel), os.O_WRONLY|os.O_APPEND|os.O_CREATE|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, fmt.Errorf("open a log: %w", err)
	}
	if !strings.HasPrefix(channel, JobPrefix) {
		d.prune()
	}
	w := &Writer{file: file, keep: Kept(channel)}
	w.trim()
	return w, nil
}

// Write never fails: a full disk must lose log lines, not block or kill the program that prints them.
func (w *Writer) Write(p []byte) (int, error) {
	_, _ = w.file.Write(p)
	if w.untrimmed.Add(int64(len(p))) > slack {
		w.untrimmed.Store(0)
		w.trim()
	}
	return len(p), nil
}

func (w *Writer) trim() {
	info, err := w.file.Stat()
	if err != nil || info.Size() <= w.keep {
		return
	}
	if unix.Fallocate(int(w.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, info.Size()-w.keep) != nil {
		_ = w.file.Truncate(0) // The bound matters more than the text.
	}
}

// Close ends this writer. The channel stays.
func (w *Writer) Close() error { return w.file.Close() }

// files lists the channels' files, the least recently written first.
func (d Dir) files() []os.FileInfo {
	entries, _ := os.ReadDir(string(d)) // No folder means no channels.
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && strings.HasSuffix(info.Name(), suffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files
}

func (d Dir) prune() {
	applications := slices.DeleteFunc(d.files(), func(f os.FileInfo) bool {
		name := strings.TrimSuffix(f.Name(), suffix)
		return standing(name) || strings.HasPrefix(name, JobPrefix)
	})
	for _, f := range applications[:max(0, len(applications)-limits.LogChannels)] {
		_ = os.Remove(filepath.Join(string(d), f.Name()))
	}
}

// standing reports whether the channel exists even before anything is written to it.
func standing(channel string) bool {
	return channel == wire.DesktopLog || channel == Browser || channel == wire.NetworkLog
}
