package logs

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/computer-mcp/computer-mcp/guestagent/clip"
	"github.com/computer-mcp/computer-mcp/shared/fault"
	"github.com/computer-mcp/computer-mcp/shared/limits"
	"github.com/computer-mcp/computer-mcp/shared/wire"
)

// List returns the standing channels, then the others with the most recently written first.
func (d Dir) List() []wire.LogChannel {
	channels := []wire.LogChannel{{Name: wire.DesktopLog}, {Name: Browser}, {Name: wire.NetworkLog}}
	for _, f := range slices.Backward(d.files()) {
		c := wire.LogChannel{Name: strings.TrimSuffix(f.Name(), suffix), Bytes: f.Size()}
		if at := slices.IndexFunc(channels[:3], func(s wire.LogChannel) bool { return s.Name == c.Name }); at >= 0 {
			channels[at] = c
		} else {
			channels = append(channels, c)
		}
	}
	return channels
}

// Read returns a channel's last lines or, given a cursor, the lines after it. Zero lines means the default.
// Unless the channel is finished, a character that is only half written is left for the next read.
func (d Dir) Read(channel string, lines int, cursor string, finished bool) (wire.LogPage, error) {
	page := wire.LogPage{Channel: channel, Cursor: "0"}
	from, err := strconv.ParseInt(cmp.Or(cursor, "0"), 10, 64)
	if err != nil || from < 0 {
		return page, fault.New(fault.InvalidArgument, "%.40q is not a cursor", cursor).Try(`Pass the cursor of an earlier result, "0" for the start, or none for the last lines.`)
	}
	file, err := os.OpenFile(d.Path(channel), os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) && standing(channel) {
		return page, nil
	}
	if err != nil {
		return page, d.unknown(channel)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return page, d.unknown(channel)
	}
	size := info.Size()
	switch {
	case cursor == "":
		from = max(0, size-limits.TextBytes-1)
	case from > size: // The cursor is from before a restart.
		from = 0
	}
	text := make([]byte, limits.TextBytes+1)
	n, err := file.ReadAt(text, max(from, size-Kept(channel)))
	if err != nil && !errors.Is(err, io.EOF) {
		return page, err
	}
	start := max(from, size-Kept(channel))
	text = text[:min(int64(n), size-start)]
	// A fast writer may have freed what was being read.
	if after, err := file.Stat(); err == nil {
		freed := min(max(0, after.Size()-Kept(channel)-start), int64(len(text)))
		start, text = start+freed, text[freed:]
	}
	if start > from {
		whole := clip.Resume(text)
		start, text = start+int64(len(text)-len(whole)), whole
	}
	reachesEnd := start+int64(len(text)) == size
	if !finished || !reachesEnd {
		text = clip.Whole(text)
	}
	end := start + int64(len(text))
	if cursor == "" {
		text, page.Truncated = lastLines(text, cmp.Or(lines, limits.LogLines), start == 0)
	} else {
		taken := firstLines(text, lines)
		page.More = !reachesEnd || len(taken) < len(text)
		text, end, page.DroppedBytes = taken, start+int64(len(taken)), start-from
	}
	page.Text, page.Cursor = string(text), strconv.FormatInt(end, 10)
	return page, nil
}

// lastLines also reports whether the budget left out some of the lines.
func lastLines(text []byte, lines int, fromStart bool) ([]byte, bool) {
	at := len(bytes.TrimSuffix(text, []byte("\n")))
	for ; lines > 0 && at >= 0; lines-- {
		at = bytes.LastIndexByte(text[:at], '\n')
	}
	wanted := text[at+1:]
	fits := clip.Tail(wanted, limits.TextBytes)
	if len(fits) == len(wanted) && (at >= 0 || fromStart) {
		return wanted, false
	}
	return clip.FromLineStart(clip.Resume(fits)), true
}

func firstLines(text []byte, lines int) []byte {
	if fits := clip.Head(text, limits.TextBytes); len(fits) < len(text) {
		text = clip.ToLineEnd(fits)
	}
	end := 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if lines--; lines == 0 {
			break
		}
	}
	return text[:end]
}

func (d Dir) unknown(channel string) error {
	var names []string
	for _, c := range d.List() {
		names = append(names, c.Name)
	}
	hint := "The channels are: " + strings.Join(names[:min(len(names), 40)], ", ") + "."
	if strings.HasPrefix(channel, JobPrefix) {
		hint += " Jobs end when the computer stops, and only the latest finished ones are kept."
	}
	return fault.New(fault.NotFound, "there is no log channel %.80q", channel).Try("%s", hint)
}
